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

create or replace function timers_added() returns trigger language plpgsql as $$
begin
  with grouped as (
    select tenant, due_at / 60000 as minute, lane, count(*) as n, min(due_at) as due_at, min(turn) as turn
    from added group by 1, 2, 3
  ), counted as (
    insert into count_change (n, tenant, state, minutes, counts)
    select sum(n), tenant, 'scheduled', array_agg(minute), array_agg(n) from grouped group by tenant
  )
  -- What is due later than this is found by the lane's own regular look.
  insert into timer_notice (due_at, id, lane)
  select min(due_at), min(turn), lane from grouped group by lane
  having min(due_at) < embargo_now() + 60000;
  return null;
end $$;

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

-- A message with its state. "offset 0" keeps each join a lookup by id, whatever the statistics say.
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
         from closing_event where message_id = m.id) end as closing_event_state
from scheduled_message m
left join lateral (select * from timer where id = m.id offset 0) t on true
left join lateral (select * from outcome where id = m.id offset 0) o on true;
