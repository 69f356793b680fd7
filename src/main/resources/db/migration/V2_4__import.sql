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
