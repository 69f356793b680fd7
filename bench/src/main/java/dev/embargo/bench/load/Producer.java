package dev.embargo.bench.load;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import dev.embargo.bench.load.ConfirmedChannel.Confirm;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.IntPredicate;

/** Publishes loads to an intake exchange, as cheaply as it can: it shares the measured cores. */
public final class Producer implements AutoCloseable {
  private static final int GROUP_MESSAGES = 250;
  private static final int GROUP_BYTES = 4 << 20;
  private static final int GROUPS_IN_FLIGHT = 4;

  private final CorkedSocket socket = new CorkedSocket();
  private final Connection connection;
  private final ConfirmedChannel channel;
  private final String exchange;
  private final boolean asDelay;

  /** With {@code asDelay}, starts are sent as the delayed-exchange plugin wants them. */
  public Producer(ConnectionFactory broker, String exchange, boolean asDelay) throws Exception {
    this.exchange = exchange;
    this.asDelay = asDelay;
    ConnectionFactory corked = broker.clone();
    if (!broker.isSSL()) {
      corked.setSocketFactory(socket.factory());
    }
    connection = corked.newConnection();
    // The plugin returns every mandatory message that it delays.
    channel = new ConfirmedChannel(connection, !asDelay);
  }

  /** Sends as fast as the broker confirms. */
  public void flood(Load load) throws Exception {
    Messages messages = new Messages(load);
    int group = Math.max(1, Math.min(GROUP_MESSAGES, GROUP_BYTES / load.shape().bytes()));
    Deque<Confirm> inFlight = new ArrayDeque<>();
    for (int from = 0; from < load.count(); from += group) {
      socket.cork();
      for (int index = from; index < Math.min(from + group, load.count()); index++) {
        inFlight.add(publish(load, messages, index));
      }
      socket.uncork();
      awaitAllBut(group * (GROUPS_IN_FLIGHT - 1), inFlight);
    }
    awaitAllBut(0, inFlight);
  }

  /**
   * Sends each message at its time, until told to stop at an index, and returns how many that were.
   */
  public int pace(Load load, IntPredicate stop) throws Exception {
    Messages messages = new Messages(load);
    Deque<Confirm> inFlight = new ArrayDeque<>();
    int sent = 0;
    while (sent < load.count() && !stop.test(sent)) {
      Time.sleepUntil(load.sendAt(sent));
      inFlight.add(publish(load, messages, sent++));
      awaitAllBut(GROUP_MESSAGES * GROUPS_IN_FLIGHT, inFlight);
    }
    awaitAllBut(0, inFlight);
    return sent;
  }

  private Confirm publish(Load load, Messages messages, int index) throws IOException {
    var properties = asDelay ? messages.delayProperties(index) : messages.properties(index);
    return channel.publish(
        exchange, load.shape().routingKey(index), properties, messages.body(index));
  }

  private static void awaitAllBut(int count, Deque<Confirm> inFlight) throws Exception {
    while (inFlight.size() > count) {
      inFlight.remove().await();
    }
  }

  @Override
  public void close() throws IOException {
    connection.close();
  }
}
