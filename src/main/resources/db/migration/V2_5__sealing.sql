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
