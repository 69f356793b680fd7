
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
