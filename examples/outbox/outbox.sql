-- Embargo's outbox table. Create it in your application's own database; docs/outbox.md explains it.
create table embargo_outbox (
  id             bigint generated always as identity primary key,
  token          uuid not null default gen_random_uuid(),
  routing_key    text,
  exchange       text,
  payload        bytea,
  payload_text   text,
  content_type   text,
  visible_from   timestamptz,
  visible_to     timestamptz,
  delay          text,
  message_id     text,
  correlation_id text,
  key            text,
  version        bigint,
  conflict       text,
  cancel         boolean not null default false,
  on_close       text,
  tenant         text,
  headers        jsonb,
  properties     jsonb,
  parked         boolean not null default false
);
