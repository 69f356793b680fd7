import os
from datetime import timedelta

from celery import Celery
from celery.utils.time import maybe_iso8601, maybe_make_aware


class CeleryWithEmbargo(Celery):
    """Sends each task that has an eta or a countdown, a retry too, by way of Embargo."""

    def send_task(self, name, args=None, kwargs=None, countdown=None, eta=None, **options):
        if countdown:
            eta = self.now() + timedelta(seconds=countdown)
        if eta:
            route = self.amqp.router.route(dict(options), name, args, kwargs, options.get("task_type"))
            exchange, key = route.get("exchange"), route.get("routing_key")
            if not (exchange and key):
                exchange, key = "amq.default", route["queue"].name
            # As a plain header, the eta does not start Celery's own delaying for quorum queues.
            headers = {
                **(options.get("headers") or {}),
                "eta": maybe_make_aware(maybe_iso8601(eta), self.timezone).isoformat(),
                "x-target-exchange": getattr(exchange, "name", exchange),
            }
            options.update(exchange="celery.later", routing_key=key, headers=headers)
        return super().send_task(name, args, kwargs, **options)


app = CeleryWithEmbargo("tasks", broker=os.environ["AMQP_URL"])


@app.task
def remind(cart):
    print(f"reminded {cart}")
