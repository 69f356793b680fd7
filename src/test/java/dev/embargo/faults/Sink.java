package dev.embargo.faults;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ShutdownSignalException;
import dev.embargo.harness.Broker;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeoutException;

/**
 * Consumes all that is released, from a replicated queue. A message whose TTL runs out there has
 * been delivered all the same, so it is fetched from a second queue.
 */
final class Sink implements AutoCloseable {
  private static final String QUEUE = "sink";
  private static final String LAPSED = "sink.lapsed";
  private static final int PREFETCH = 2_000;
  private static final int ACKNOWLEDGE_EVERY = 50;

  private final Site site;
  private final Arrivals arrivals;
  private final Thread thread = new Thread(this::stayConnected, "sink");

  Sink(Site site, Arrivals arrivals) {
    this.site = site;
    this.arrivals = arrivals;
    site.broker.onChannel(channel -> {
      declare(channel, LAPSED, Map.of());
      return declare(
          channel,
          QUEUE,
          Map.of(
              "x-dead-letter-exchange", "",
              "x-dead-letter-routing-key", LAPSED,
              "x-dead-letter-strategy", "at-least-once",
              "x-overflow", "reject-publish"));
    });
    bind(site);
    thread.setDaemon(true);
    thread.start();
  }

  static void bind(Site site) {
    site.broker.onChannel(channel -> channel.queueBind(QUEUE, Broker.OUTBOUND, "#"));
  }

  static AMQP.Queue.DeclareOk declare(Channel channel, String queue, Map<String, Object> more)
      throws IOException {
    Map<String, Object> arguments = new HashMap<>(more);
    arguments.put("x-queue-type", "quorum");
    arguments.put("x-delivery-limit", Integer.MAX_VALUE);
    return channel.queueDeclare(queue, true, false, false, arguments);
  }

  private void stayConnected() {
    try {
      while (true) {
        consume();
        Thread.sleep(50);
      }
    } catch (InterruptedException closed) {
      // The trial is over.
    }
  }

  private void consume() throws InterruptedException {
    Connection connection = null;
    try {
      connection = site.connectToBroker();
      Channel main = subscribe(connection, QUEUE);
      Channel lapsed = subscribe(connection, LAPSED);
      while (main.isOpen() && lapsed.isOpen()) {
        Thread.sleep(50);
      }
    } catch (IOException | TimeoutException | ShutdownSignalException brokerIsAway) {
      // The caller tries again.
    } finally {
      if (connection != null) {
        connection.abort(1_000);
      }
    }
  }

  private Channel subscribe(Connection connection, String queue) throws IOException {
    Channel channel = connection.createChannel();
    channel.basicQos(PREFETCH);
    channel.basicConsume(
        queue,
        false,
        (consumer, delivery) -> {
          arrivals.see(delivery, queue.equals(LAPSED), System.currentTimeMillis());
          long tag = delivery.getEnvelope().getDeliveryTag();
          if (tag % ACKNOWLEDGE_EVERY == 0 && channel.isOpen()) {
            channel.basicAck(tag, true);
          }
        },
        _ -> channel.abort());
    return channel;
  }

  @Override
  public void close() {
    thread.interrupt();
  }
}
