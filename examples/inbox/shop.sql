-- The ids of the messages that have been handled.
create table inbox (
  message_id text primary key,
  handled_at timestamptz not null default now()
);

create table orders (id bigint primary key);
create table shipments (order_id bigint not null references orders);

-- The order and the message that ships it commit together, or neither does.
create procedure place_order(order_id bigint, cooling_off text) language sql as $$
  insert into orders values (order_id);
  insert into embargo_outbox (routing_key, delay, payload_text)
  values ('order.ship', cooling_off, json_build_object('orderId', order_id)::text);
$$;
