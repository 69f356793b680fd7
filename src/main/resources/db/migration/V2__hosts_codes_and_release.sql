-- ==== Codes, turns, keys and closing events

-- Why a message ended or is being retried, as a code. The sentence in reason is only for people.
alter table outcome add code text collate "C", add may_have_left boolean not null default false;
alter table timer add code text collate "C";

create function v1_refusal_code(reason text) returns text language sql immutable
  return case
    when reason like '%no queue is bound%' then 'unroutable'
    when reason like '%NOT\_FOUND%' then 'no-exchange'
    when reason like '%ACCESS\_REFUSED%' then 'access-refused'
    when reason like '%a queue %' then 'queue-refused'
    when reason like '%frame\_max%' then 'frame-too-large'
    else 'broker-refused'
  end;

-- No state changes here, so the counts need not hear of it.
alter table outcome disable trigger user;
alter table timer disable trigger user;
update timer set code = v1_refusal_code(reason) where reason is not null;
update outcome set
  code = case state
    when 'rejected' then case
      when reason like '%the whole message is in queue%' or reason like '%with parked = true.' then 'parked'
      when reason like '%(embargo.limits.%' then 'over-limit'
      when reason like '%embargo.allowed-exchanges does not allow.' then 'exchange-not-allowed'
      when reason like '%would be a loop.' or reason like '%came back in a loop;%' then 'loop'
      else 'invalid' end
    when 'failed' then case
      when reason like 'The stored message cannot%' then 'undecodable' else v1_refusal_code(reason) end
    when 'expired' then case when reason like 'It could not leave on time%' then 'missed' else 'window-closed' end
    when 'replaced' then case when reason like '%is not needed.' then 'superseded' else 'replaced' end
    when 'cancelled' then case
      when reason like 'Discarded by %' then 'discarded'
      when reason like 'Its key had already seen%' then 'outdated'
      else 'cancelled' end
  end,
  may_have_left = state = 'cancelled'
    and (reason like 'Cancelled by % may already have left.' or reason like 'Discarded by %. It was failed: %')
where state <> 'delivered';
alter table outcome enable trigger user;
alter table timer enable trigger user;
drop function v1_refusal_code;

-- Failed, rejected and retrying messages by cause, which is the code and the offending field.
drop index outcome_by_cause, timer_by_cause, timer_by_due, timer_sample;
drop function embargo_cause;
create function embargo_cause(code text, field text) returns bigint language sql immutable
  return hashtextextended(code || ' ' || coalesce(field, ''), 0);

-- The place among timers that are due in the same millisecond. It is the message's id, unless an
-- early release has drawn a later number to keep the order of the starts.
alter table timer add turn bigint not null generated always as (id) stored;
alter table timer alter turn drop expression;

create index timer_by_due on timer (lane, due_at, turn);
create index timer_sample on timer ((-lane), due_at, turn) where lane >= 1000 and hashint8(id) & 127 = 0;
-- Written as "is null", the first condition would let the planner walk outcome_by_age instead.
create index outcome_by_cause on outcome (embargo_cause(code, field), tenant, id) where num_nulls(kept_from) = 1;
create index timer_by_cause on timer (embargo_cause(code, null), tenant, id) where code is not null;

alter table scheduled_message
  add scheduled_by text,   -- the caller who may redirect it or bring it forward, besides an operator
  add replays      bigint, -- in a replay, the message that it sends again
  add closes       bigint, -- in a closing event, the message that it closes
  -- The window that a rejected message stated, which a correction under its key inherits. The
  -- largest bigint is a start that could not be read.
  add stated_start bigint,
  add stated_end   bigint;

update scheduled_message m set scheduled_by = 'token ' || substring(way_in from '^REST \((.*)\)$')
where way_in like 'REST (%'
  and not exists (select from outcome where id = m.id and state in ('delivered', 'cancelled', 'replaced'));
update scheduled_message set closes = substring(convert_from(body, 'UTF8') from '^\{"closes":"(\d+)"')::bigint
where way_in = 'closing event' and position('{"closes":"' in body) = 1;
update scheduled_message m set closes = link.message_id from take_down link
where m.id = link.take_down_id and m.closes is null;
update scheduled_message m set stated_start = 9223372036854775807
where key is not null and not valid and not exists (select from outcome where id = m.id and code = 'outdated');

-- Links a message to its closing event. The key is null once a later message has superseded it.
alter table take_down rename to closing_event;
alter table closing_event rename take_down_id to closing_event_id;
alter index take_down_pkey rename to closing_event_pkey;
alter index take_down_by_key rename to closing_event_by_key;

-- A retry of these would remove a correction that has been delivered since.
update outcome set state = 'replaced', code = 'superseded', kept_from = embargo_now(),
  reason = 'A later message under the same key was delivered, so this take-down is not needed.'
where state in ('failed', 'expired') and id in (
  select event.id from scheduled_message event
  join scheduled_message closed on closed.id = event.closes
  join scheduled_message later on later.key = closed.key and later.tenant = closed.tenant and later.id > closed.id
  join outcome delivery on delivery.id = later.id and delivery.state = 'delivered');
update message_event set detail = 'Its closing event was made due before the end of the window.'
where kind = 'taken down';

-- The virtual host and the prefix, each followed by a tab. What is stored already belongs to the
-- default host of the deployment that migrates it.
do $$
declare
  host text := convert_from(decode('${vhost}', 'hex'), 'UTF8');
  name text;
begin
  foreach name in array array['scheduled_message', 'timer', 'outcome', 'closing_event', 'key_version',
      'destination_rule', 'recurring_schedule', 'count_change', 'state_count', 'due_count'] loop
    execute format('alter table %I add vhost text collate "C" not null default %L', name, host);
    execute format('alter table %I alter vhost drop default', name);
  end loop;
end $$;

-- ==== How far each way in has been read

-- The way in by which a cancel for a keyed message may still be coming; null if it waits for none.
alter table timer add waits_for text collate "C";
alter table timer disable trigger user;
update timer set waits_for = case when m.way_in = 'AMQP' then 'source ' || m.source else m.way_in end
from scheduled_message m
where m.id = timer.id and timer.keyed and (m.way_in = 'AMQP' or m.way_in like 'outbox %');
alter table timer enable trigger user;

drop table intake_marker;

-- Whatever a way in had confirmed by read_up_to is committed here. Unlogged, since every replica
-- writes it twice a second, and to lose it only makes keyed messages wait until the next write.
create unlogged table read_progress (
  way        text collate "C" primary key,
  read_up_to bigint not null,
  watched_at bigint not null  -- when a replica that has this way in configured last said so
) with (fillfactor = 10, vacuum_truncate = false);

-- The last instruction under each key that was read from a backlog, where it may have passed an
-- older one. A row is needed only until its way in has been read up to read_at.
create table key_order (
  key       bigint primary key,  -- a digest of way in, tenant and key
  read_at   bigint not null,
  rank      integer not null,
  detoured  boolean not null,
  cancel    boolean not null,
  versioned boolean not null,
  way       text collate "C" not null
) with (autovacuum_vacuum_scale_factor = 0.05, vacuum_truncate = false);
create index key_order_by_age on key_order (way, read_at);

-- ==== The release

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
  vhost          text collate "C",
  lane           integer not null,
  refusals       integer not null,  -- in a row; 0 once it has taken a message again
  stride         integer not null,  -- how many to let through next
  through_due_at bigint,            -- timers up to this position have been let through
  through_turn   bigint,
  probe_at       bigint not null,   -- none is let through before
  look_at        bigint not null,   -- later than that if none is due by then
  words          text not null,
  primary key (routing_key, exchange, vhost)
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

-- No claim waits for a row any more, so none can step too far.
drop trigger moved on timer;
drop function timers_moved;

alter table timer_notice rename to timer_change;
alter table timer_change rename noticed_at to changed_at;
alter table timer_change rename id to turn;
alter table timer_change replica identity full;
alter index timer_notice_by_xid rename to timer_change_by_xid;

-- ==== Servers that are set up differently

-- The first key of every advisory lock. These locks belong to the whole database, so a table's
-- number sets ours apart from those of a deployment in another schema.
create function embargo_lock_space() returns integer language sql stable
  return 'scheduled_message'::regclass::oid::integer;

-- Under a publication of all tables, a table without a key cannot otherwise be deleted from.
alter table count_change replica identity full;
alter table lane_count replica identity full;

-- ==== Import

-- The lines that have been imported, by a digest. They outlast their messages, so that a repeated
-- import does not bring back what has been delivered and forgotten.
create table import_receipt (
  high       bigint,
  low        bigint,
  kept_until bigint not null,
  stored_id  bigint not null,   -- of a message from an export, for its replays to find it
  copies     integer not null,  -- a file of plain requests can hold the same line several times
  attempt    bigint not null,   -- the latest import that met it,
  seen       integer not null,  -- how often it has,
  line       bigint not null,   -- and where last
  primary key (high, low)
);
create index import_receipt_by_age on import_receipt (kept_until);

-- Ids that message_id_block has been moved past without giving them out. Imported messages keep these.
create table skipped_ids (
  first_id bigint primary key,
  last_id  bigint not null
);

-- ==== Encryption, and who has read what

-- Which key sealed a row's content and digests: 0 for none, -1 if they are damaged. The indexes tell
-- exactly which keys are in use, and find what is left to seal anew.
alter table scheduled_message add sealed_with integer not null default 0;
create index message_by_seal on scheduled_message (sealed_with);
alter table outcome add sealed_with integer not null default 0;
create index outcome_by_seal on outcome (sealed_with) where value is not null;
alter table recurring_schedule add sealed_with integer not null default 0;
create index schedule_by_seal on recurring_schedule (sealed_with);
alter table intake_receipt add sealed_with integer not null default 0,
  alter digests type text using array_to_string(digests, ' ');

alter table import_receipt add sealed_with integer not null default 0;
create index import_receipt_by_seal on import_receipt (sealed_with);

-- The keys that replicas encrypt with, each renewed while such a replica runs.
create table first_key (
  id      integer primary key,
  seen_at bigint not null
);

-- Who was shown content. It names the key itself, since a story outlasts its replaced messages.
create table content_reading (
  number     bigint generated always as identity primary key,
  at         bigint not null,
  kept_from  bigint not null,
  message_id bigint not null,           -- 0 for the message of a recurring schedule
  early      boolean not null,          -- the message had not started
  tenant     text collate "C" not null,
  vhost      text collate "C" not null,
  schedule   text collate "C" not null, -- '' for a message
  key        text collate "C",
  reader     text collate "C" not null, -- the caller's id
  name       text not null,
  what       text collate "C" not null
);
create unique index reading_once_an_hour on content_reading (message_id, schedule, tenant, vhost, reader, what, (at / 3600000));
create index reading_by_key on content_reading (key, tenant) where key is not null;
create index reading_by_age on content_reading (kept_from);

-- ==== Virtual hosts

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

-- ==== Open hours and patterns

alter table destination_rule
  add paused_until bigint,  -- null if the pause has no end
  add hours        text;    -- JSON; null if it is always open

create trigger changed
  after insert or delete or update of paused, paused_until, hours, per_second, unroutable_ok, holding
  on destination_rule execute function rules_changed();

-- A rule's routing key is now a pattern. Those that are stored go on naming the one key that they did.
-- Longer keys go first, since one can become what the next longer one was.
do $$
declare
  rule record;
begin
  for rule in select id from destination_rule where routing_key ~ '[*#]' order by length(routing_key) desc loop
    update destination_rule
    set routing_key = regexp_replace(routing_key, '(?<![^.])(\\*[*#])(?![^.])', '\\\1', 'g')
    where id = rule.id;
  end loop;
end $$;

-- The lane for messages that match several patterns. Its number comes from the rules' sequence.
create table rule_overlap (
  id    integer primary key,
  rules integer[] not null unique  -- in rising order
);

-- Its ETag. It begins at the time of its creation, so that a new schedule does not repeat a deleted one's.
alter table recurring_schedule add revision bigint not null default 0;

-- ==== Idempotent requests, and occurrences by schedule

-- The caller and the Idempotency-Key of the request that stored it.
alter table scheduled_message add request_key text collate "C";
create unique index message_by_request on scheduled_message (request_key) where request_key is not null;

-- The occurrences of each recurring schedule.
create index message_by_schedule on scheduled_message (way_in collate "C", id) where way_in like 'schedule %';

-- ==== Replay, undo and shift

create index message_by_original on scheduled_message (replays) where replays is not null;

-- What a discard has covered, so that it can be undone.
alter table outcome add former_code text collate "C", add former_reason text;

-- Most outcomes are kept from when they ended, so outcome_by_age finds them by that time at no
-- further cost to a release. This index has the others.
drop index outcome_by_age;
alter table outcome disable trigger user;
update outcome set kept_from = ended_at where kept_from between ended_at + 1 and ended_at + 60000;
alter table outcome enable trigger user;
create index outcome_by_age on outcome (kept_from, id);
create index outcome_by_end on outcome (ended_at, id) where kept_from is distinct from ended_at;

alter table message_event
  add action          bigint,  -- the bulk action that did it, which must not do it again
  add old_starts_at   bigint,  -- these four: where the message stood before a change
  add old_ends_at     bigint,
  add old_exchange    text,
  add old_routing_key text;

-- ==== Back-off for consumers

-- The one queue that gets the message. Exchange and routing key still decide its rules and its order.
alter table scheduled_message add queue text;

create or replace view message_record as
select m.id, m.accepted_at, m.starts_at, m.ends_at, m.version, m.revision, m.repeats, m.valid,
       m.way_in, m.source, m.tenant, m.key, m.exchange, m.routing_key, m.on_close, m.message_id,
       m.correlation_id, m.type, m.app_id, octet_length(m.body) as body_size,
       coalesce(o.state, 'scheduled') as state, t.due_at, o.ended_at,
       coalesce(t.attempts, o.attempts) as attempts, coalesce(t.reason, o.reason) as reason,
       o.field, o.value, coalesce(t.code, o.code) as code, coalesce(o.may_have_left, false) as may_have_left,
       m.closes, m.replays, m.vhost,
       case when m.on_close is not null
            then (select closing_event_id from closing_event where message_id = m.id) end as closing_event,
       case when m.on_close is not null then (
         select coalesce((select state from outcome where id = closing_event_id),
                         (select 'scheduled' from timer where id = closing_event_id))
         from closing_event where message_id = m.id) end as closing_event_state,
       m.queue, m.sealed_with, o.sealed_with as value_sealed_with
from scheduled_message m
left join lateral (select * from timer where id = m.id offset 0) t on true
left join lateral (select * from outcome where id = m.id offset 0) o on true;
