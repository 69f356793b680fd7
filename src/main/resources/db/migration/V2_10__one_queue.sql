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
       m.queue
from scheduled_message m
left join lateral (select * from timer where id = m.id offset 0) t on true
left join lateral (select * from outcome where id = m.id offset 0) o on true;
