-- Besides the hashed lanes and those of the rules, lane 100 holds what waits for its next attempt,
-- and lane 101 what is parked behind a refusing destination.

-- When an occurrence would have lapsed, while a pause or a rate limit keeps it from doing so.
alter table timer add lapses_at bigint;

-- Finds a destination's first timers behind a backlog of others. As one expression, it keeps those
-- statements off timer_by_due, and all others off this index.
create function embargo_line(lane integer, destination integer) returns bigint language sql immutable
  return (lane::bigint << 32) | destination;
create index timer_by_destination on timer (embargo_line(lane, destination), due_at, turn);

-- A destination whose queue refuses messages or does not confirm them. Its timers are parked as they
-- fall due, and its hashed lane lets them through a few at a time.
create table refusing_destination (
  routing_key    text collate "C",
  exchange       text collate "C",
  destination    integer not null,
  lane           integer not null,
  refusals       integer not null,  -- in a row; 0 once it has taken a message again
  stride         integer not null,  -- how many to let through next
  through_due_at bigint,            -- timers up to this position have been let through
  through_turn   bigint,
  probe_at       bigint not null,   -- none is let through before
  look_at        bigint not null,   -- later than that if none is due by then
  words          text not null,
  primary key (routing_key, exchange)
) with (vacuum_truncate = false);
create index refusing_destination_by_look on refusing_destination (lane, look_at);

-- Changes with the rules, so that a round need not read them.
create table rule_version (version uuid primary key);
insert into rule_version values (gen_random_uuid());

-- Being volatile, it sees what was committed before its caller got the lock in the same statement.
create function embargo_rule_version() returns text language plpgsql volatile as $$
begin
  return (select version from rule_version);
end $$;

create function rules_changed() returns trigger language plpgsql as $$
begin
  update rule_version set version = gen_random_uuid();
  return null;
end $$;
create trigger changed after insert or delete or update of paused, per_second, unroutable_ok, holding
  on destination_rule execute function rules_changed();

-- No claim waits for a row any more, so none can step too far.
drop trigger moved on timer;
drop function timers_moved;

alter table timer_notice rename to timer_change;
alter table timer_change rename noticed_at to changed_at;
alter table timer_change rename id to turn;
alter table timer_change replica identity full;
alter index timer_notice_by_xid rename to timer_change_by_xid;

create or replace function timers_added() returns trigger language plpgsql as $$
begin
  with grouped as (
    select tenant, due_at / 60000 as minute, lane, count(*) as n, min(due_at) as due_at, min(turn) as turn
    from added group by 1, 2, 3
  ), counted as (
    insert into count_change (n, tenant, state, minutes, counts)
    select sum(n), tenant, 'scheduled', array_agg(minute), array_agg(n) from grouped group by tenant
  )
  -- What is due later than this (Timeouts.CHANGE_HORIZON) is found by the lane's own regular look.
  insert into timer_change (due_at, turn, lane)
  select min(due_at), min(turn), lane from grouped group by lane
  having min(due_at) < embargo_now() + 60000;
  return null;
end $$;
