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
