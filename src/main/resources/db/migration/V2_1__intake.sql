-- The way in by which a cancel for a keyed message may still be coming; null if it waits for none.
alter table timer add waits_for text collate "C";
update timer set waits_for = case when m.way_in = 'AMQP' then 'source ' || m.source else m.way_in end
from scheduled_message m
where m.id = timer.id and timer.keyed and (m.way_in = 'AMQP' or m.way_in like 'outbox %');

-- Whatever a way in had confirmed by read_up_to is committed here. Unlogged, since every replica
-- writes it twice a second, and to lose it only makes keyed messages wait until the next write.
create unlogged table read_progress (
  way        text collate "C" primary key,
  read_up_to bigint not null,
  watched_at bigint not null  -- when a replica that has this way in configured last said so
) with (fillfactor = 10, vacuum_truncate = false);
