package dev.embargo.broker;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.DefaultConsumer;
import com.rabbitmq.client.ShutdownSignalException;
import dev.embargo.loop.ByteBudget;
import dev.embargo.loop.Unavailable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Reads one queue on a connection of its own, which never publishes and so is never blocked. The
 * connection is not read further while the bodies in hand fill the budget.
 */
public final class Subscription implements AutoCloseable {
  /** The same on every replica: order is lost when a consumer with another prefetch takes over. */
  public static final int PREFETCH = 4_000;

  private static final Duration WAIT_FOR_ROOM = Duration.ofMillis(100);

  private final ByteBudget budget;
  private final int largestBody;
  private final BlockingQueue<Delivery> arrived = new LinkedBlockingQueue<>();
  private final Deque<Long> held = new ArrayDeque<>();
  private final Link link;
  private final Channel channel;
  private volatile @Nullable String ended;

  /** Subscribes, or throws {@link Unavailable}. */
  public Subscription(Broker broker, String queue, ByteBudget budget, int largestBody) {
    this.budget = budget;
    this.largestBody = largestBody;
    this.link = broker.connect("reading " + queue, this::makeRoom);
    try {
      this.channel = link.connection().createChannel();
      channel.basicQos(PREFETCH);
      channel.basicConsume(queue, false, new Receiver(channel));
    } catch (IOException | ShutdownSignalException failure) {
      link.close();
      throw new Unavailable(Broker.words(failure));
    }
  }

  private boolean makeRoom(long bodySize, int envelopeSize) {
    boolean wanted = bodySize <= largestBody;
    long size = envelopeSize + (wanted ? bodySize : 0);
    while (ended == null) {
      if (budget.take(size, WAIT_FOR_ROOM)) {
        hold(size);
        return wanted;
      }
    }
    return false;
  }

  private synchronized void hold(long size) {
    held.add(size);
    if (ended != null) {
      free(held.size());
    }
  }

  private synchronized void free(int deliveries) {
    for (int i = 0; i < deliveries && !held.isEmpty(); i++) {
      budget.giveBack(held.remove());
    }
  }

  public Priorities priorities() {
    return Priorities.of(String.valueOf(link.connection().getServerProperties().get("version")));
  }

  /** Waits for one delivery and takes whatever else has arrived; empty if none comes in time. */
  public List<Delivery> next(int most, Duration patience) throws InterruptedException {
    List<Delivery> batch = new ArrayList<>();
    Delivery first = arrived.poll(patience.toNanos(), TimeUnit.NANOSECONDS);
    if (first != null) {
      batch.add(first);
      arrived.drainTo(batch, most - 1);
    }
    checkStillOurs(batch);
    return batch;
  }

  /** Throws {@link Unavailable} if the broker may have given these to another consumer by now. */
  public void checkStillOurs(List<Delivery> batch) {
    String why = ended;
    if (why != null) {
      throw new Unavailable(why);
    }
    if (!batch.isEmpty()
        && System.nanoTime() - batch.getFirst().receivedNanos()
            > Broker.PRESUMED_DEAD_AFTER.toNanos()) {
      throw new Unavailable("deliveries were in hand for too long");
    }
  }

  /** Acknowledges a whole batch, but has the broker dead-letter the oversized ones. */
  public void settle(List<Delivery> batch) {
    settle(batch, 0);
  }

  /** The same, and has it dead-letter the delivery with this tag too. */
  public void settle(List<Delivery> batch, long tagToPassOn) {
    try {
      long lastKept = 0;
      for (Delivery delivery : batch) {
        if (delivery.oversized() || delivery.tag() == tagToPassOn) {
          channel.basicReject(delivery.tag(), false);
        } else {
          lastKept = delivery.tag();
        }
      }
      if (lastKept > 0) {
        channel.basicAck(lastKept, true);
      }
      free(batch.size());
    } catch (IOException | ShutdownSignalException failure) {
      throw new Unavailable(Broker.words(failure));
    }
  }

  /** Closes without cancelling first, which would lose the order of what is handed back. */
  @Override
  public void close() {
    ended = "closed";
    link.close();
    arrived.clear();
    free(Integer.MAX_VALUE);
  }

  private final class Receiver extends DefaultConsumer {
    Receiver(Channel channel) {
      super(channel);
    }

    @Override
    public void handleDelivery(
        String consumerTag,
        com.rabbitmq.client.Envelope route,
        AMQP.BasicProperties properties,
        byte[] body) {
      Wire.ContentHeader header = Wire.received(properties);
      if (ended == null) {
        arrived.add(
            new Delivery(
                route.getDeliveryTag(),
                route.isRedeliver(),
                route.getExchange(),
                route.getRoutingKey(),
                header.envelope(),
                body,
                header.bodySize() > largestBody,
                System.nanoTime()));
      }
    }

    @Override
    public void handleCancel(String consumerTag) {
      ended = "the broker cancelled the consumer";
    }

    @Override
    public void handleShutdownSignal(String consumerTag, ShutdownSignalException signal) {
      ended = Broker.words(signal);
    }
  }
}
