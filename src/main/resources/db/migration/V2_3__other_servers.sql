-- The first key of every advisory lock. These locks belong to the whole database, so a table's
-- number sets ours apart from those of a deployment in another schema.
create function embargo_lock_space() returns integer language sql stable
  return 'scheduled_message'::regclass::oid::integer;

-- Under a publication of all tables, a table without a key cannot otherwise be deleted from.
alter table count_change replica identity full;
alter table if exists lane_count replica identity full;
