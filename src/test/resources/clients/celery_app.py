"""The recipe's application, with the queues and tasks that the test needs."""
import sys

import celery
from kombu import Exchange, Queue

sys.path.append("../../../../examples/celery")
from tasks import app, remind

# Earlier workers cannot read a quorum queue.
arguments = {"x-queue-type": "quorum"} if celery.VERSION >= (5, 5) else {}
app.conf.task_queues = [
    Queue("celery", queue_arguments=arguments),
    Queue("payments", Exchange("shop", type="topic"), "pay", queue_arguments=arguments),
]


@app.task(bind=True, name="charge")
def charge(self, cart):
    print(f"charged {cart}, try {self.request.retries}, by {self.request.delivery_info['routing_key']}")
    if self.request.retries < 2:
        raise self.retry(countdown=0.2)
