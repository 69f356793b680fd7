import json
import os

import pika
import psycopg2

database = psycopg2.connect(os.environ["DATABASE_URL"])


def ship(channel, delivery, properties, body):
    # One transaction: the id is recorded if and only if the order is shipped.
    with database, database.cursor() as sql:
        sql.execute("insert into inbox values (%s) on conflict do nothing", [properties.message_id])
        if sql.rowcount == 1:
            sql.execute("insert into shipments values (%s)", [json.loads(body)["orderId"]])
    channel.basic_ack(delivery.delivery_tag)


channel = pika.BlockingConnection(pika.URLParameters(os.environ["AMQP_URL"])).channel()
channel.queue_declare("shipping", durable=True)
channel.queue_bind("shipping", "embargo.outbound", "order.ship")
channel.basic_qos(prefetch_count=100)
channel.basic_consume("shipping", ship)
channel.start_consuming()
