import os
import uuid

import pika

connection = pika.BlockingConnection(pika.URLParameters(os.environ["AMQP_URL"]))
channel = connection.channel()
queue = channel.queue_declare("", exclusive=True).method.queue
channel.queue_bind(queue, "embargo.outbound", "reminder.python")

channel.confirm_delivery()
properties = pika.BasicProperties(
    message_id=str(uuid.uuid4()), delivery_mode=2, headers={"x-delay": 1500}
)
channel.basic_publish("embargo.intake", "reminder.python", b"cart 81", properties, mandatory=True)

_, received, body = next(channel.consume(queue, auto_ack=True))
print(f"{body.decode()} after {-received.headers['x-delay']} ms")
connection.close()
