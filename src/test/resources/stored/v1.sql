SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE FUNCTION public.embargo_cause(reason text) RETURNS bigint
    LANGUAGE sql IMMUTABLE
    RETURN hashtextextended(reason, (0)::bigint);

CREATE FUNCTION public.embargo_now() RETURNS bigint
    LANGUAGE sql
    RETURN (floor((date_part('epoch'::text, clock_timestamp()) * (1000)::double precision)))::bigint;

CREATE FUNCTION public.outcomes_added() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
begin
  insert into count_change (n, tenant, state)
  select count(*), tenant, state from added group by tenant, state;
  return null;
end $$;

CREATE FUNCTION public.outcomes_removed() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
begin
  insert into count_change (n, tenant, state)
  select -count(*), tenant, state from removed group by tenant, state;
  return null;
end $$;

CREATE FUNCTION public.timers_added() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
begin
  with grouped as (
    select tenant, due_at / 60000 as minute, lane, count(*) as n, min(due_at) as due_at, min(id) as id
    from added group by 1, 2, 3
  ), counted as (
    insert into count_change (n, tenant, state, minutes, counts)
    select sum(n), tenant, 'scheduled', array_agg(minute), array_agg(n) from grouped group by tenant
  )
  -- What is due later than this is found by the lane's own regular look.
  insert into timer_notice (due_at, id, lane)
  select min(due_at), min(id), lane from grouped group by lane
  having min(due_at) < embargo_now() + 60000;
  return null;
end $$;

CREATE FUNCTION public.timers_moved() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
begin
  insert into timer_notice (due_at, id, lane)
  select min(due_at), min(id), lane from removed group by lane having min(due_at) <= embargo_now();
  return null;
end $$;

CREATE FUNCTION public.timers_removed() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
begin
  insert into count_change (n, tenant, state, minutes, counts)
  select -sum(n), tenant, 'scheduled', array_agg(minute), array_agg(-n)
  from (select tenant, due_at / 60000 as minute, count(*) as n from removed group by 1, 2) grouped
  group by tenant;
  return null;
end $$;

SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE public.count_change (
    xid xid8 DEFAULT pg_current_xact_id() NOT NULL,
    n bigint NOT NULL,
    tenant text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL COLLATE pg_catalog."C",
    minutes bigint[],
    counts bigint[]
)
WITH (vacuum_truncate='false');

CREATE TABLE public.destination_rule (
    id integer NOT NULL,
    exchange text NOT NULL,
    routing_key text,
    paused boolean NOT NULL,
    per_second double precision,
    unroutable_ok boolean NOT NULL,
    holding boolean NOT NULL,
    paid_until double precision DEFAULT 0 NOT NULL
);

ALTER TABLE public.destination_rule ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.destination_rule_id_seq
    START WITH 1000
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE public.due_count (
    minute bigint NOT NULL,
    tenant text NOT NULL COLLATE pg_catalog."C",
    n bigint NOT NULL
)
WITH (fillfactor='70');

CREATE TABLE public.flyway_schema_history (
    installed_rank integer NOT NULL,
    version character varying(50),
    description character varying(200) NOT NULL,
    type character varying(20) NOT NULL,
    script character varying(1000) NOT NULL,
    checksum integer,
    installed_by character varying(100) NOT NULL,
    installed_on timestamp without time zone DEFAULT now() NOT NULL,
    execution_time integer NOT NULL,
    success boolean NOT NULL
);

CREATE TABLE public.intake_marker (
    token text NOT NULL,
    seen_at bigint DEFAULT public.embargo_now() NOT NULL
);

CREATE TABLE public.intake_receipt (
    origin text NOT NULL COLLATE pg_catalog."C",
    number bigint NOT NULL,
    digests bigint[] NOT NULL
);

CREATE TABLE public.key_version (
    key text NOT NULL COLLATE pg_catalog."C",
    tenant text NOT NULL COLLATE pg_catalog."C",
    version bigint NOT NULL,
    seen_at bigint NOT NULL
);

CREATE TABLE public.lane_count (
    lanes integer NOT NULL,
    CONSTRAINT lane_count_lanes_check CHECK (((1048576 % lanes) = 0))
);

CREATE TABLE public.message_event (
    message_id bigint NOT NULL,
    number bigint NOT NULL,
    at bigint DEFAULT public.embargo_now() NOT NULL,
    kind text NOT NULL,
    actor text,
    detail text NOT NULL
);

ALTER TABLE public.message_event ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.message_event_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE SEQUENCE public.message_id_block
    START WITH 16384
    INCREMENT BY 16384
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

CREATE TABLE public.outcome (
    id bigint NOT NULL,
    ended_at bigint NOT NULL,
    kept_from bigint,
    attempts integer NOT NULL,
    state text NOT NULL COLLATE pg_catalog."C",
    tenant text NOT NULL COLLATE pg_catalog."C",
    reason text,
    field text,
    value text
)
WITH (autovacuum_vacuum_scale_factor='0.05');

CREATE TABLE public.scheduled_message (
    id bigint NOT NULL,
    fingerprint_high bigint NOT NULL,
    fingerprint_low bigint NOT NULL,
    accepted_at bigint NOT NULL,
    starts_at bigint,
    ends_at bigint,
    version bigint,
    keyed_digest bigint,
    revision integer DEFAULT 0 NOT NULL,
    repeats integer DEFAULT 0 NOT NULL,
    valid boolean NOT NULL,
    way_in text NOT NULL,
    source text NOT NULL,
    tenant text NOT NULL COLLATE pg_catalog."C",
    key text COLLATE pg_catalog."C",
    exchange text NOT NULL,
    routing_key text NOT NULL,
    on_close text,
    message_id text NOT NULL,
    correlation_id text COLLATE pg_catalog."C",
    type text,
    app_id text,
    envelope bytea NOT NULL,
    body bytea
)
WITH (toast_tuple_target='8160', autovacuum_vacuum_scale_factor='0.05');
ALTER TABLE ONLY public.scheduled_message ALTER COLUMN body SET STORAGE EXTERNAL;

CREATE TABLE public.timer (
    id bigint NOT NULL,
    due_at bigint NOT NULL,
    ends_at bigint,
    lane integer NOT NULL,
    destination integer NOT NULL,
    size integer NOT NULL,
    keyed boolean NOT NULL,
    closing boolean NOT NULL,
    suspect boolean DEFAULT false NOT NULL,
    was_due boolean DEFAULT false NOT NULL,
    lapses boolean DEFAULT false NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    tenant text NOT NULL COLLATE pg_catalog."C",
    reason text
)
WITH (autovacuum_vacuum_scale_factor='0.02', autovacuum_vacuum_threshold='10000', vacuum_truncate='false');

CREATE VIEW public.message_record AS
 SELECT m.id,
    m.accepted_at,
    m.starts_at,
    m.ends_at,
    m.version,
    m.revision,
    m.repeats,
    m.valid,
    m.way_in,
    m.source,
    m.tenant,
    m.key,
    m.exchange,
    m.routing_key,
    m.on_close,
    m.message_id,
    m.correlation_id,
    m.type,
    m.app_id,
    octet_length(m.body) AS body_size,
    COALESCE(o.state, 'scheduled'::text) AS state,
    t.due_at,
    o.ended_at,
    COALESCE(t.attempts, o.attempts) AS attempts,
    COALESCE(t.reason, o.reason) AS reason,
    o.field,
    o.value
   FROM ((public.scheduled_message m
     LEFT JOIN LATERAL ( SELECT timer.id,
            timer.due_at,
            timer.ends_at,
            timer.lane,
            timer.destination,
            timer.size,
            timer.keyed,
            timer.closing,
            timer.suspect,
            timer.was_due,
            timer.lapses,
            timer.attempts,
            timer.tenant,
            timer.reason
           FROM public.timer
          WHERE (timer.id = m.id)
         OFFSET 0) t ON (true))
     LEFT JOIN LATERAL ( SELECT outcome.id,
            outcome.ended_at,
            outcome.kept_from,
            outcome.attempts,
            outcome.state,
            outcome.tenant,
            outcome.reason,
            outcome.field,
            outcome.value
           FROM public.outcome
          WHERE (outcome.id = m.id)
         OFFSET 0) o ON (true));

CREATE TABLE public.recurring_schedule (
    tenant text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    cron text,
    every bigint,
    zone text NOT NULL,
    start_at bigint,
    end_at bigint,
    window_length bigint,
    missed text NOT NULL,
    since bigint NOT NULL,
    exchange text NOT NULL,
    routing_key text NOT NULL,
    paused boolean NOT NULL,
    reason text,
    next_at bigint,
    latest_ids bigint[] NOT NULL,
    message text NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0.05', vacuum_truncate='false');

CREATE TABLE public.state_count (
    tenant text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL COLLATE pg_catalog."C",
    n bigint NOT NULL
)
WITH (fillfactor='50');

CREATE TABLE public.take_down (
    message_id bigint NOT NULL,
    take_down_id bigint NOT NULL,
    tenant text NOT NULL COLLATE pg_catalog."C",
    key text COLLATE pg_catalog."C"
);

CREATE TABLE public.timer_notice (
    xid xid8 DEFAULT pg_current_xact_id() NOT NULL,
    noticed_at bigint DEFAULT public.embargo_now() NOT NULL,
    due_at bigint NOT NULL,
    id bigint NOT NULL,
    lane integer NOT NULL
)
WITH (vacuum_truncate='false');

INSERT INTO public.destination_rule OVERRIDING SYSTEM VALUE VALUES (1000, 'embargo.outbound', 'paused', true, 5, false, true, 0);

INSERT INTO public.due_count VALUES (68374080, '', 2);
INSERT INTO public.due_count VALUES (29982373, '', 1);
INSERT INTO public.due_count VALUES (68374080, 'shop', 1);

INSERT INTO public.flyway_schema_history VALUES (1, '1', 'messages', 'SQL', 'db/migration/V1__messages.sql', -1594182632, 'embargo', '2027-01-03 02:12:31.98206', 205, true);

INSERT INTO public.intake_marker VALUES ('8a6124c6-df48-4713-bf47-8f8904dc99c1', 1798942361863);
INSERT INTO public.intake_marker VALUES ('87afcdcd-9fc9-4676-9dd3-1f8a4b59257e', 1798942362070);
INSERT INTO public.intake_marker VALUES ('ffd322de-74b4-4e6b-82a6-cf049c4fd8f3', 1798942362375);
INSERT INTO public.intake_marker VALUES ('79d1597c-2c24-4e8a-8896-ef7a2b1be2f2', 1798942362379);
INSERT INTO public.intake_marker VALUES ('7e1e4b20-d6f7-4f10-a8b7-a72aa151d7d0', 1798942362418);
INSERT INTO public.intake_marker VALUES ('93c51b16-4306-46fc-b63e-4a2595203e47', 1798942362593);
INSERT INTO public.intake_marker VALUES ('d1f6fca9-41fb-457a-a884-b1bd7ed16e9a', 1798942363196);
INSERT INTO public.intake_marker VALUES ('9fbd91c1-08cf-4602-b7bd-29f3a194d492', 1798942363403);

INSERT INTO public.key_version VALUES ('cart', 'shop', 5, 1798942390605);

INSERT INTO public.lane_count VALUES (4);

INSERT INTO public.message_event OVERRIDING SYSTEM VALUE VALUES (49152, 1, 1798942384754, 'attempt', NULL, 'The broker did not take it: no queue is bound for its routing key (NO_ROUTE).');
INSERT INTO public.message_event OVERRIDING SYSTEM VALUE VALUES (147456, 2, 1798942390898, 'edited', 'REST (anonymous)', 'Changed payload.');

INSERT INTO public.outcome VALUES (16385, 1798942383982, NULL, 0, 'rejected', '', 'x-delay is not a delay; give milliseconds, a duration like PT15M, or 90s, 15m, 2h or 7d.', 'x-delay', 'a while');
INSERT INTO public.outcome VALUES (16386, 1798942383982, 1798942383982, 0, 'expired', '', 'The window had closed on arrival, or closes before the message is due.', NULL, NULL);
INSERT INTO public.outcome VALUES (32768, 1798942384514, 1798942384557, 1, 'delivered', '', NULL, NULL, NULL);
INSERT INTO public.outcome VALUES (81920, 1798942385186, 4102444800000, 1, 'delivered', '', NULL, NULL, NULL);
INSERT INTO public.outcome VALUES (114688, 1798942385436, 1798942385436, 0, 'cancelled', 'shop', 'Cancelled by REST (anonymous) before it was due.', NULL, NULL);
INSERT INTO public.outcome VALUES (49152, 1798942385816, NULL, 2, 'failed', '', 'Its retries ran out. The broker did not take it: no queue is bound for its routing key (NO_ROUTE).', NULL, NULL);
INSERT INTO public.outcome VALUES (131072, 1798942390594, 1798942390594, 0, 'replaced', 'shop', 'A later message under the same key took its place.', NULL, NULL);

INSERT INTO public.recurring_schedule VALUES ('', 'yearly', '0 8 1 6 *', NULL, 'Europe/Berlin', 4102444800000, NULL, NULL, 'latest', 1798942383510, 'embargo.outbound', 'stored', false, NULL, 4115512800000, '{}', '{"routingKey":"stored","payloadText":"yearly"}');

INSERT INTO public.scheduled_message VALUES (16384, -5114020993656927359, -8162697100845296364, 1798942383982, 4102444800000, NULL, NULL, NULL, 0, 0, true, 'AMQP', 'intake', '', NULL, 'embargo.outbound', 'stored', NULL, 'waiting', NULL, NULL, NULL, '\x20800000003105696e7431367300070e782d76697369626c652d66726f6d5300000014323130302d30312d30315430303a30303a30305a0777616974696e67', '\x00ff02');
INSERT INTO public.scheduled_message VALUES (16385, -1632266327810152597, -5359760929663680479, 1798942383982, NULL, NULL, NULL, NULL, 0, 0, false, 'AMQP', 'intake', '', NULL, 'embargo.outbound', 'stored', NULL, 'rejected', NULL, NULL, NULL, '\x20800000001407782d64656c6179530000000761207768696c650872656a6563746564', '\x');
INSERT INTO public.scheduled_message VALUES (16386, -2400314964908015274, -2649560480198339955, 1798942383982, 1798942383982, 1700000000000, NULL, NULL, 0, 0, true, 'AMQP', 'intake', '', NULL, 'embargo.outbound', 'stored', NULL, 'expired', NULL, NULL, NULL, '\x2080000000260c782d76697369626c652d746f5300000014323032332d31312d31345432323a31333a32305a0765787069726564', '\x');
INSERT INTO public.scheduled_message VALUES (32768, 277405835929285516, -5695924250607331385, 1798942384053, 1798942384053, NULL, NULL, NULL, 0, 0, true, 'REST (anonymous)', 'intake', '', NULL, 'embargo.outbound', 'stored', NULL, 'delivered', NULL, NULL, NULL, '\x808019746578742f706c61696e3b20636861727365743d7574662d380964656c697665726564', '\x64656c697665726564');
INSERT INTO public.scheduled_message VALUES (49152, -6323175157278094886, 2974279974388753432, 1798942384499, 1798942384499, NULL, NULL, NULL, 0, 0, true, 'REST (anonymous)', 'intake', '', NULL, 'embargo.outbound', 'unbound', NULL, 'failed', NULL, NULL, NULL, '\x808019746578742f706c61696e3b20636861727365743d7574662d38066661696c6564', '\x6661696c6564');
INSERT INTO public.scheduled_message VALUES (65536, -8838263221044140427, -5355861518695255075, 1798942384763, 1798942384763, NULL, NULL, NULL, 0, 0, true, 'REST (anonymous)', 'intake', '', NULL, 'embargo.outbound', 'paused', NULL, 'held', NULL, NULL, NULL, '\x808019746578742f706c61696e3b20636861727365743d7574662d380468656c64', '\x68656c64');
INSERT INTO public.scheduled_message VALUES (81920, 6447294535558589250, -6681080513838418705, 1798942385020, 1798942385020, 4102444800000, NULL, -5437020711153324545, 0, 0, true, 'REST (anonymous)', 'intake', '', 'story', 'embargo.outbound', 'stored', 'stored', 'closing', NULL, NULL, NULL, '\x808019746578742f706c61696e3b20636861727365743d7574662d3807636c6f73696e67', '\x');
INSERT INTO public.scheduled_message VALUES (98304, -6602361400654046109, -2038097438265698644, 1798942385108, 4102444800000, NULL, NULL, NULL, 0, 0, true, 'closing event', 'intake', '', NULL, 'embargo.outbound', 'stored', NULL, 'closing:close', NULL, 'embargo.closed', NULL, '\xa0a0106170706c69636174696f6e2f6a736f6e0000001b10782d656d626172676f2d636c6f736573530000000538313932300d636c6f73696e673a636c6f73650e656d626172676f2e636c6f736564', '\x7b22636c6f736573223a223831393230222c226d6573736167654964223a22636c6f73696e67222c22636f7272656c6174696f6e4964223a6e756c6c2c226b6579223a2273746f7279222c2274656e616e74223a6e756c6c2c22726f7574696e674b6579223a2273746f726564222c2276697369626c6546726f6d223a22323032372d30312d30335430323a31333a30352e3032305a222c2276697369626c65546f223a22323130302d30312d30315430303a30303a30305a227d');
INSERT INTO public.scheduled_message VALUES (114688, 9125170827867100947, 1043001015295466281, 1798942385200, 4102444800000, NULL, NULL, NULL, 0, 0, true, 'REST (anonymous)', 'intake', 'shop', NULL, 'embargo.outbound', 'stored', NULL, 'cancelled', NULL, NULL, NULL, '\x808019746578742f706c61696e3b20636861727365743d7574662d380963616e63656c6c6564', '\x');
INSERT INTO public.scheduled_message VALUES (131072, 8825884024671922275, -4754296055050931624, 1798942390388, 4102444800000, NULL, 1, -6577888783154594581, 0, 0, true, 'REST (anonymous)', 'intake', 'shop', 'cart', 'embargo.outbound', 'stored', NULL, 'replaced', NULL, NULL, NULL, '\x808019746578742f706c61696e3b20636861727365743d7574662d38087265706c61636564', '\x');
INSERT INTO public.scheduled_message VALUES (147456, 1712220325074181529, 4893662535041285460, 1798942390587, 4102444800000, NULL, 5, NULL, 1, 0, true, 'REST (anonymous)', 'intake', 'shop', 'cart', 'embargo.outbound', 'stored', NULL, 'edited', NULL, NULL, NULL, '\x808019746578742f706c61696e3b20636861727365743d7574662d3806656469746564', '\x7365636f6e642074686f7567687473');

INSERT INTO public.state_count VALUES ('shop', 'cancelled', 1);
INSERT INTO public.state_count VALUES ('', 'rejected', 1);
INSERT INTO public.state_count VALUES ('', 'delivered', 2);
INSERT INTO public.state_count VALUES ('', 'scheduled', 3);
INSERT INTO public.state_count VALUES ('', 'failed', 1);
INSERT INTO public.state_count VALUES ('', 'expired', 1);
INSERT INTO public.state_count VALUES ('shop', 'replaced', 1);
INSERT INTO public.state_count VALUES ('shop', 'scheduled', 1);

INSERT INTO public.take_down VALUES (81920, 98304, '', 'story');

INSERT INTO public.timer VALUES (16384, 4102444800000, NULL, 0, 1963211292, 66, false, false, false, false, false, 0, '', NULL);
INSERT INTO public.timer VALUES (65536, 1798942384763, NULL, 1000, 1963751075, 37, false, false, false, false, false, 0, '', NULL);
INSERT INTO public.timer VALUES (98304, 4102444800000, NULL, 0, 1963211292, 266, false, false, false, false, false, 0, '', NULL);
INSERT INTO public.timer VALUES (147456, 4102444800000, NULL, 0, 1963211292, 50, true, false, false, false, false, 0, 'shop', NULL);

INSERT INTO public.timer_notice VALUES ('780', 1798942381942, 1798942381942, 0, 1000);
INSERT INTO public.timer_notice VALUES ('783', 1798942384185, 1798942384053, 32768, 0);
INSERT INTO public.timer_notice VALUES ('785', 1798942384553, 1798942384499, 49152, 1);
INSERT INTO public.timer_notice VALUES ('786', 1798942384754, 1798942384499, 49152, 1);
INSERT INTO public.timer_notice VALUES ('786', 1798942384755, 1798942385753, 49152, 1);
INSERT INTO public.timer_notice VALUES ('787', 1798942384792, 1798942384763, 65536, 3);
INSERT INTO public.timer_notice VALUES ('788', 1798942384897, 1798942384763, 65536, 3);
INSERT INTO public.timer_notice VALUES ('788', 1798942384898, 1798942384763, 65536, 1000);
INSERT INTO public.timer_notice VALUES ('789', 1798942385043, 1798942385020, 81920, 0);

SELECT pg_catalog.setval('public.destination_rule_id_seq', 1000, true);

SELECT pg_catalog.setval('public.message_event_number_seq', 2, true);

SELECT pg_catalog.setval('public.message_id_block', 147456, true);

ALTER TABLE ONLY public.destination_rule
    ADD CONSTRAINT destination_rule_exchange_routing_key_key UNIQUE NULLS NOT DISTINCT (exchange, routing_key);

ALTER TABLE ONLY public.destination_rule
    ADD CONSTRAINT destination_rule_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.due_count
    ADD CONSTRAINT due_count_pkey PRIMARY KEY (minute, tenant);

ALTER TABLE ONLY public.flyway_schema_history
    ADD CONSTRAINT flyway_schema_history_pk PRIMARY KEY (installed_rank);

ALTER TABLE ONLY public.intake_marker
    ADD CONSTRAINT intake_marker_pkey PRIMARY KEY (token);

ALTER TABLE ONLY public.intake_receipt
    ADD CONSTRAINT intake_receipt_pkey PRIMARY KEY (origin, number);

ALTER TABLE ONLY public.key_version
    ADD CONSTRAINT key_version_pkey PRIMARY KEY (key, tenant);

ALTER TABLE ONLY public.message_event
    ADD CONSTRAINT message_event_pkey PRIMARY KEY (message_id, number);

ALTER TABLE ONLY public.outcome
    ADD CONSTRAINT outcome_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.recurring_schedule
    ADD CONSTRAINT recurring_schedule_pkey PRIMARY KEY (tenant, name);

ALTER TABLE ONLY public.scheduled_message
    ADD CONSTRAINT scheduled_message_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.state_count
    ADD CONSTRAINT state_count_pkey PRIMARY KEY (tenant, state);

ALTER TABLE ONLY public.take_down
    ADD CONSTRAINT take_down_pkey PRIMARY KEY (message_id);

ALTER TABLE ONLY public.timer
    ADD CONSTRAINT timer_pkey PRIMARY KEY (id);

CREATE INDEX count_change_by_xid ON public.count_change USING btree (xid);

CREATE INDEX flyway_schema_history_s_idx ON public.flyway_schema_history USING btree (success);

CREATE INDEX key_version_by_age ON public.key_version USING btree (seen_at);

CREATE INDEX message_by_correlation ON public.scheduled_message USING btree (correlation_id, id) WHERE (correlation_id IS NOT NULL);

CREATE UNIQUE INDEX message_by_fingerprint ON public.scheduled_message USING btree (fingerprint_high, fingerprint_low);

CREATE INDEX message_by_key ON public.scheduled_message USING btree (key, tenant, id) WHERE (key IS NOT NULL);

CREATE INDEX outcome_by_age ON public.outcome USING btree (kept_from);

CREATE INDEX outcome_by_cause ON public.outcome USING btree (public.embargo_cause(reason), tenant, id) WHERE (num_nulls(kept_from) = 1);

CREATE INDEX outcome_by_state ON public.outcome USING btree (state, id) WHERE (state <> 'delivered'::text);

CREATE INDEX schedule_by_next ON public.recurring_schedule USING btree (next_at) WHERE (next_at IS NOT NULL);

CREATE INDEX take_down_by_key ON public.take_down USING btree (key, tenant) WHERE (key IS NOT NULL);

CREATE INDEX timer_by_cause ON public.timer USING btree (public.embargo_cause(reason), tenant, id) WHERE (reason IS NOT NULL);

CREATE INDEX timer_by_due ON public.timer USING btree (lane, due_at, id);

CREATE INDEX timer_by_end ON public.timer USING btree (ends_at) WHERE (ends_at IS NOT NULL);

CREATE INDEX timer_notice_by_xid ON public.timer_notice USING btree (xid);

CREATE INDEX timer_sample ON public.timer USING btree (((- lane)), due_at, id) WHERE ((lane >= 1000) AND ((hashint8(id) & 127) = 0));

CREATE TRIGGER deleted AFTER DELETE ON public.outcome REFERENCING OLD TABLE AS removed FOR EACH STATEMENT EXECUTE FUNCTION public.outcomes_removed();

CREATE TRIGGER deleted AFTER DELETE ON public.timer REFERENCING OLD TABLE AS removed FOR EACH STATEMENT EXECUTE FUNCTION public.timers_removed();

CREATE TRIGGER inserted AFTER INSERT ON public.outcome REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION public.outcomes_added();

CREATE TRIGGER inserted AFTER INSERT ON public.timer REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION public.timers_added();

CREATE TRIGGER moved AFTER UPDATE ON public.timer REFERENCING OLD TABLE AS removed FOR EACH STATEMENT EXECUTE FUNCTION public.timers_moved();

CREATE TRIGGER updated_from AFTER UPDATE ON public.outcome REFERENCING OLD TABLE AS removed FOR EACH STATEMENT EXECUTE FUNCTION public.outcomes_removed();

CREATE TRIGGER updated_from AFTER UPDATE ON public.timer REFERENCING OLD TABLE AS removed FOR EACH STATEMENT EXECUTE FUNCTION public.timers_removed();

CREATE TRIGGER updated_to AFTER UPDATE ON public.outcome REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION public.outcomes_added();

CREATE TRIGGER updated_to AFTER UPDATE ON public.timer REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION public.timers_added();
