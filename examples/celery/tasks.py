import os

from celery import Celery

app = Celery("tasks", broker=os.environ["AMQP_URL"])

# Without a route, Celery publishes straight to the workers' queue, past every exchange.
app.conf.task_routes = {"*": {"exchange": "celery.later", "routing_key": "celery"}}


@app.task
def remind(cart):
    print(f"reminded {cart}")
