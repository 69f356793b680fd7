-- Each host has lanes of its own, numbered from first_lane. Those of the rules begin at 1000.
create sequence host_lanes increment by -256 start with -256 as integer;
create table virtual_host (
  vhost      text collate "C" primary key,
  first_lane integer not null default nextval('host_lanes')
);
insert into virtual_host values (convert_from(decode('${vhost}', 'hex'), 'UTF8'), 0);

update intake_receipt set origin = origin || E'\t' || (select vhost from virtual_host);
alter table timer disable trigger user;
update timer set waits_for = waits_for || E'\t' || vhost where waits_for is not null;
alter table timer enable trigger user;

drop index message_by_fingerprint;
create unique index message_by_fingerprint on scheduled_message (fingerprint_high, fingerprint_low, vhost);
alter table key_version drop constraint key_version_pkey, add primary key (key, tenant, vhost);
alter table recurring_schedule drop constraint recurring_schedule_pkey, add primary key (tenant, name, vhost);
alter table destination_rule drop constraint destination_rule_exchange_routing_key_key,
  add unique nulls not distinct (vhost, exchange, routing_key);
alter table refusing_destination add vhost text collate "C" not null,
  drop constraint refusing_destination_pkey, add primary key (routing_key, exchange, vhost);
alter table state_count drop constraint state_count_pkey, add primary key (tenant, state, vhost);
alter table due_count drop constraint due_count_pkey, add primary key (minute, tenant, vhost);

create or replace function timers_added() returns trigger language plpgsql as $$
begin
  with grouped as (
    select vhost, tenant, due_at / 60000 as minute, lane, count(*) as n, min(due_at) as due_at, min(turn) as turn
    from added group by 1, 2, 3, 4
  ), counted as (
    insert into count_change (n, vhost, tenant, state, minutes, counts)
    select sum(n), vhost, tenant, 'scheduled', array_agg(minute), array_agg(n) from grouped group by vhost, tenant
  )
  -- What is due later than this (Timeouts.CHANGE_HORIZON) is found by the lane's own regular look.
  insert into timer_change (due_at, turn, lane)
  select min(due_at), min(turn), lane from grouped group by lane
  having min(due_at) < embargo_now() + 60000;
  return null;
end $$;

create or replace function timers_removed() returns trigger language plpgsql as $$
begin
  insert into count_change (n, vhost, tenant, state, minutes, counts)
  select -sum(n), vhost, tenant, 'scheduled', array_agg(minute), array_agg(-n)
  from (select vhost, tenant, due_at / 60000 as minute, count(*) as n from removed group by 1, 2, 3) grouped
  group by vhost, tenant;
  return null;
end $$;

create or replace function outcomes_added() returns trigger language plpgsql as $$
begin
  insert into count_change (n, vhost, tenant, state)
  select count(*), vhost, tenant, state from added group by vhost, tenant, state;
  return null;
end $$;

create or replace function outcomes_removed() returns trigger language plpgsql as $$
begin
  insert into count_change (n, vhost, tenant, state)
  select -count(*), vhost, tenant, state from removed group by vhost, tenant, state;
  return null;
end $$;

-- Whether a request about these hosts and this tenant (null for all) is about a row.
create function embargo_covers(hosts text, wanted text, vhost text, tenant text) returns boolean language sql immutable
  return starts_with(vhost, hosts) and (wanted is null or tenant = wanted);
