package dev.embargo.ops;

import dev.embargo.broker.BrokerHosts;
import dev.embargo.broker.Delivery;
import dev.embargo.broker.Subscription;
import dev.embargo.config.Settings;
import dev.embargo.loop.ByteBudget;
import dev.embargo.loop.Loops;
import dev.embargo.loop.Unavailable;
import dev.embargo.message.Names;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** For trying Embargo out: reads the demo queue and logs the routing key of what arrives. */
@Singleton
final class DemoQueue {
  private static final Logger LOG = Logger.getLogger(DemoQueue.class);
  private static final int LARGEST_BODY = 4096;

  private @Nullable Subscription subscription;

  void start(
      @Observes StartupEvent event,
      Settings settings,
      Loops loops,
      BrokerHosts hosts,
      Names names) {
    if (settings.demoQueue()) {
      BrokerHosts.BrokerHost host = hosts.all().getFirst();
      loops.start(
          "demo",
          () -> {
            try {
              if (subscription == null) {
                host.topology().declare();
                subscription =
                    new Subscription(
                        host.broker(), names.demo(), new ByteBudget(1 << 20), LARGEST_BODY);
              }
              print(subscription);
            } catch (Unavailable lost) {
              disconnect();
              throw lost;
            }
          },
          this::disconnect);
    }
  }

  private static void print(Subscription queue) throws InterruptedException {
    List<Delivery> deliveries = queue.next(100, Duration.ofMillis(250));
    for (Delivery delivery : deliveries) {

      LOG.info("Demo queue received " + delivery.routingKey().replaceAll("\\p{Cntrl}", " "));
    }
    queue.settle(deliveries);
  }

  private void disconnect() {
    if (subscription != null) {
      subscription.close();
    }
    subscription = null;
  }
}
