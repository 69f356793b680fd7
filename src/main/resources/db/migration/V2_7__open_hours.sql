alter table destination_rule
  add paused_until bigint,  -- null if the pause has no end
  add hours        text;    -- JSON; null if it is always open

drop trigger changed on destination_rule;
create trigger changed
  after insert or delete or update of paused, paused_until, hours, per_second, unroutable_ok, holding
  on destination_rule execute function rules_changed();

-- A rule's routing key is now a pattern. Those that are stored go on naming the one key that they did.
-- Longer keys go first, since one can become what the next longer one was.
do $$
declare
  rule record;
begin
  for rule in select id from destination_rule where routing_key ~ '[*#]' order by length(routing_key) desc loop
    update destination_rule
    set routing_key = regexp_replace(routing_key, '(?<![^.])(\\*[*#])(?![^.])', '\\\1', 'g')
    where id = rule.id;
  end loop;
end $$;

-- The lane for messages that match several patterns. Its number comes from the rules' sequence.
create table rule_overlap (
  id    integer primary key,
  rules integer[] not null unique  -- in rising order
);

-- Its ETag. It begins at the time of its creation, so that a new schedule does not repeat a deleted one's.
alter table recurring_schedule add revision bigint not null default 0;
