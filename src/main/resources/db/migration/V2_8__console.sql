-- The caller and the Idempotency-Key of the request that stored it.
alter table scheduled_message add request_key text collate "C";
create unique index message_by_request on scheduled_message (request_key) where request_key is not null;

-- The occurrences of each recurring schedule.
create index message_by_schedule on scheduled_message (way_in collate "C", id) where way_in like 'schedule %';
