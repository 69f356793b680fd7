"""Publishes the same headers straight to a consumer, and through Embargo."""

import datetime
import decimal
import os

import pika

headers = {
    "nothing": None,
    "x-delay": None,
    "timelimit": [None, None],
    "nested": {"table": {"list": [1, None, {"name": "Zürich"}], "nothing": None}},
    "large": 2**40,
    "price": decimal.Decimal("19.90"),
    "placed": datetime.datetime(2030, 1, 3, 9),
    "gift": True,
}
with pika.BlockingConnection(pika.URLParameters(os.environ["AMQP_URL"])) as connection:
    channel = connection.channel()
    channel.confirm_delivery()
    for exchange in ["amq.topic", "embargo.intake"]:
        channel.basic_publish(exchange, "odd", b"", pika.BasicProperties(headers=headers))
