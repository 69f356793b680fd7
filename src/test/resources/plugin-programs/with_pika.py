import os
import time

import pika

connection = pika.BlockingConnection(pika.URLParameters(os.environ["AMQP_URL"]))
channel = connection.channel()
channel.confirm_delivery()
queue = channel.queue_declare("", exclusive=True).method.queue
sent = {}
for kind in ("direct", "topic", "fanout", "headers"):
    exchange = f"pika.{kind}"
    channel.exchange_declare(exchange, "x-delayed-message", durable=True, arguments={"x-delayed-type": kind})
    channel.queue_bind(queue, exchange, "job.*" if kind == "topic" else "job.mail", {"job": "mail"})
    sent[exchange] = time.time()
    headers = {"x-delay": 1000, "job": "mail"}
    channel.basic_publish(exchange, "job.mail", b"hello", pika.BasicProperties(headers=headers))

for delivery, _, _ in channel.consume(queue, auto_ack=True):
    print(f"{delivery.exchange} after {int((time.time() - sent.pop(delivery.exchange)) * 1000)} ms")
    if not sent:
        break
connection.close()
