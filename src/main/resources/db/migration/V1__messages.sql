-- Times are epoch milliseconds by this server's clock. A tenant is '' when there is none.

create function embargo_now() returns bigint language sql volatile
  return floor(date_part('epoch', clock_timestamp()) * 1000)::bigint;

-- Fixed for the life of a database: a destination must stay in one lane to keep its order.
-- As a power of two it makes the lane depend on the routing key alone, which a search relies on.
create table lane_count (lanes integer not null check (1048576 % lanes = 0));
insert into lane_count values (4);

-- One value reserves the ids of a whole batch, so ids rise with arrival on every replica.
create sequence message_id_block increment by 16384 start with 16384;

-- Written once on the usual path. A message has a row in either timer or outcome, never both.
create table scheduled_message (
  id               bigint primary key,
  fingerprint_high bigint not null,
  fingerprint_low  bigint not null,
  accepted_at      bigint not null,
  starts_at        bigint,           -- null while a rejected message has no readable window
  ends_at          bigint,
  version          bigint,
  keyed_digest     bigint,           -- recognises a repeat of a key's latest instruction
  revision         integer not null default 0,
  repeats          integer not null default 0,
  valid            boolean not null, -- false until a rejected message passes a retry
  way_in           text not null,
  source           text not null,
  tenant           text collate "C" not null,
  key              text collate "C",
  exchange         text not null,
  routing_key      text not null,
  on_close         text,
  message_id       text not null,
  correlation_id   text collate "C",
  type             text,
  app_id           text,
  envelope         bytea not null,   -- property flags and list, as in an AMQP content header
  body             bytea             -- null when it was too large and is parked in the broker
) with (toast_tuple_target = 8160, autovacuum_vacuum_scale_factor = 0.05);
-- Compressing a body costs more time than it saves.
alter table scheduled_message alter body set storage external;
create unique index message_by_fingerprint on scheduled_message (fingerprint_high, fingerprint_low);
create index message_by_key on scheduled_message (key, tenant, id) where key is not null;
create index message_by_correlation on scheduled_message (correlation_id, id)
  where correlation_id is not null;

-- The scheduled messages: narrow, because this is the table that churns.
create table timer (
  id          bigint primary key,
  due_at      bigint not null,
  ends_at     bigint,
  lane        integer not null,  -- from the destination, or the id of the rule that holds it
  destination integer not null,  -- a hash of exchange and routing key
  size        integer not null,
  keyed       boolean not null,
  closing     boolean not null,  -- a take-down follows it
  suspect     boolean not null default false,  -- may have closed a channel, so it goes alone
  was_due     boolean not null default false,  -- was due before its due_at last moved
  lapses      boolean not null default false,  -- ends_at is when its schedule calls it missed
  attempts    integer not null default 0,
  tenant      text collate "C" not null,
  reason      text
) with (
  autovacuum_vacuum_scale_factor = 0.02,
  autovacuum_vacuum_threshold = 10000,
  -- Truncating takes a lock that would stop intake and release.
  vacuum_truncate = false
);
create index timer_by_due on timer (lane, due_at, id);
create index timer_by_end on timer (ends_at) where ends_at is not null;
-- One in 128 of the timers that rules hold back, to forecast a long backlog. The minus sign keeps
-- every other statement off this index, and that one off timer_by_due.
create index timer_sample on timer ((-lane), due_at, id) where lane >= 1000 and hashint8(id) & 127 = 0;

create table outcome (
  id        bigint primary key,
  ended_at  bigint not null,
  kept_from bigint,  -- when retention starts; null while it waits for a person
  attempts  integer not null,
  state     text collate "C" not null,
  tenant    text collate "C" not null,
  reason    text,
  field     text,
  value     text
) with (autovacuum_vacuum_scale_factor = 0.05);
create index outcome_by_age on outcome (kept_from);
create index outcome_by_state on outcome (state, id) where state <> 'delivered';

-- Failed, rejected and retrying messages by cause; no message on the usual path has an entry.
-- Written as "is null", the first condition would let the planner walk outcome_by_age instead.
create function embargo_cause(reason text) returns bigint language sql immutable
  return hashtextextended(reason, 0);
create index outcome_by_cause on outcome (embargo_cause(reason), tenant, id) where num_nulls(kept_from) = 1;
create index timer_by_cause on timer (embargo_cause(reason), tenant, id) where reason is not null;

-- What happened off the usual path. Acceptance and outcome are in the tables above.
create table message_event (
  message_id bigint not null,
  number     bigint generated always as identity,
  at         bigint not null default embargo_now(),
  kind       text not null,
  actor      text,
  detail     text not null,
  primary key (message_id, number)
);

-- Links a message that may have left to its closing event, which is a message too.
create table take_down (
  message_id   bigint primary key,
  take_down_id bigint not null,
  tenant       text collate "C" not null,
  key          text collate "C"
);
create index take_down_by_key on take_down (key, tenant) where key is not null;

create table key_version (
  key     text collate "C",
  tenant  text collate "C",
  version bigint not null,
  seen_at bigint not null,
  primary key (key, tenant)
);
create index key_version_by_age on key_version (seen_at);

-- A rule's id is also the number of the lane in which the messages that it holds back wait.
create table destination_rule (
  id            integer generated always as identity (start with 1000) primary key,
  exchange      text not null,
  routing_key   text,
  paused        boolean not null,
  per_second    double precision,
  unroutable_ok boolean not null,
  holding       boolean not null,  -- its lane is in use, or is not yet empty
  paid_until    double precision not null default 0,  -- the rate is used up to this time
  unique nulls not distinct (exchange, routing_key)
);

create table recurring_schedule (
  tenant        text collate "C",
  name          text collate "C",
  cron          text,
  every         bigint,
  zone          text not null,
  start_at      bigint,
  end_at        bigint,
  window_length bigint,
  missed        text not null,
  since         bigint not null,    -- an interval with no start_at counts from here
  exchange      text not null,
  routing_key   text not null,
  paused        boolean not null,
  reason        text,               -- why the service paused it
  next_at       bigint,             -- the first time that is not yet a message; null if there is none
  latest_ids    bigint[] not null,  -- its latest messages, among them all that were made ahead
  message       text not null,      -- JSON, as it was given
  primary key (tenant, name)
) with (autovacuum_vacuum_scale_factor = 0.05, vacuum_truncate = false);
create index schedule_by_next on recurring_schedule (next_at) where next_at is not null;

-- What a way in has committed here but may not yet have acknowledged to its origin.
create table intake_receipt (
  origin  text collate "C",
  number  bigint,
  digests bigint[] not null,
  primary key (origin, number)
);

-- A replica puts a marker behind an intake queue's backlog; whoever reads it records it here.
create table intake_marker (
  token   text primary key,
  seen_at bigint not null default embargo_now()
);

-- A lane scans on from where it stopped. These rows tell it of timers that were committed behind
-- that point; it finds the ones that are new to it by comparing xid with its last snapshot.
create table timer_notice (
  xid        xid8 not null default pg_current_xact_id(),
  noticed_at bigint not null default embargo_now(),
  due_at     bigint not null,
  id         bigint not null,
  lane       integer not null
) with (vacuum_truncate = false);
create index timer_notice_by_xid on timer_notice (xid);

-- Counts without scans and without a row that all writers queue for: each statement appends its
-- changes, and housekeeping folds them into the two totals.
create table count_change (
  xid     xid8 not null default pg_current_xact_id(),
  n       bigint not null,
  tenant  text collate "C" not null,
  state   text collate "C" not null,
  minutes bigint[],
  counts  bigint[]
) with (vacuum_truncate = false);
create index count_change_by_xid on count_change (xid);

create table state_count (
  tenant text collate "C",
  state  text collate "C",
  n      bigint not null,
  primary key (tenant, state)
) with (fillfactor = 50);

create table due_count (
  minute bigint,
  tenant text collate "C",
  n      bigint not null,
  primary key (minute, tenant)
) with (fillfactor = 70);

create function timers_added() returns trigger language plpgsql as $$
begin
  with grouped as (
    select tenant, due_at / 60000 as minute, lane, count(*) as n, min(due_at) as due_at, min(id) as id
    from added group by 1, 2, 3
  ), counted as (
    insert into count_change (n, tenant, state, minutes, counts)
    select sum(n), tenant, 'scheduled', array_agg(minute), array_agg(n) from grouped group by tenant
  )
  -- What is due later than this is found by the lane's own regular look.
  insert into timer_notice (due_at, id, lane)
  select min(due_at), min(id), lane from grouped group by lane
  having min(due_at) < embargo_now() + 60000;
  return null;
end $$;

create function timers_removed() returns trigger language plpgsql as $$
begin
  insert into count_change (n, tenant, state, minutes, counts)
  select -sum(n), tenant, 'scheduled', array_agg(minute), array_agg(-n)
  from (select tenant, due_at / 60000 as minute, count(*) as n from removed group by 1, 2) grouped
  group by tenant;
  return null;
end $$;

-- A claim that waited for a row gets it back with its new time and may then step too far, so the
-- lane must also return to where the row was.
create function timers_moved() returns trigger language plpgsql as $$
begin
  insert into timer_notice (due_at, id, lane)
  select min(due_at), min(id), lane from removed group by lane having min(due_at) <= embargo_now();
  return null;
end $$;

create function outcomes_added() returns trigger language plpgsql as $$
begin
  insert into count_change (n, tenant, state)
  select count(*), tenant, state from added group by tenant, state;
  return null;
end $$;

create function outcomes_removed() returns trigger language plpgsql as $$
begin
  insert into count_change (n, tenant, state)
  select -count(*), tenant, state from removed group by tenant, state;
  return null;
end $$;

create trigger inserted after insert on timer referencing new table as added
  execute function timers_added();
create trigger deleted after delete on timer referencing old table as removed
  execute function timers_removed();
create trigger updated_to after update on timer referencing new table as added
  execute function timers_added();
create trigger updated_from after update on timer referencing old table as removed
  execute function timers_removed();
create trigger moved after update on timer referencing old table as removed
  execute function timers_moved();
create trigger inserted after insert on outcome referencing new table as added
  execute function outcomes_added();
create trigger deleted after delete on outcome referencing old table as removed
  execute function outcomes_removed();
create trigger updated_to after update on outcome referencing new table as added
  execute function outcomes_added();
create trigger updated_from after update on outcome referencing old table as removed
  execute function outcomes_removed();

-- A message with its state. "offset 0" keeps each join a lookup by id, whatever the statistics say.
create view message_record as
select m.id, m.accepted_at, m.starts_at, m.ends_at, m.version, m.revision, m.repeats, m.valid,
       m.way_in, m.source, m.tenant, m.key, m.exchange, m.routing_key, m.on_close, m.message_id,
       m.correlation_id, m.type, m.app_id, octet_length(m.body) as body_size,
       coalesce(o.state, 'scheduled') as state, t.due_at, o.ended_at,
       coalesce(t.attempts, o.attempts) as attempts, coalesce(t.reason, o.reason) as reason,
       o.field, o.value
from scheduled_message m
left join lateral (select * from timer where id = m.id offset 0) t on true
left join lateral (select * from outcome where id = m.id offset 0) o on true;
