package dev.embargo.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.ShutdownSignalException;
import dev.embargo.config.Names;
import dev.embargo.loop.Unavailable;
import dev.embargo.message.Destination;
import dev.embargo.message.Envelope;
import dev.embargo.message.FieldValue;
import dev.embargo.message.OwnHeaders;
import dev.embargo.message.Property;
import dev.embargo.message.Reason;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Publishes with {@code mandatory} and pipelined confirms on a connection of its own. For one
 * thread at a time. Once it is no longer {@link #isOpen open}, close it and open another.
 */
public final class Publisher implements AutoCloseable {
  private static final Duration CONFIRM_TIMEOUT = Duration.ofSeconds(10);

  /**
   * The broker is much faster when its processes' mailboxes stay short, so publishes wait for
   * confirms. A distant or slow queue needs more in flight: each long wait doubles the window.
   */
  private static final int FIRST_WINDOW = 150;

  private static final Duration WAIT_FOR_WINDOW = Duration.ofMillis(10);
  private static final int MOST_CHANNELS = 64;
  private static final int FRAME_OVERHEAD = 20;

  private final Link link;
  private final Names names;
  private final Map<String, ExchangeChannel> channels = new HashMap<>();
  private final ExchangeChannel probe;
  private int window = FIRST_WINDOW;
  private int sinceRefill;
  private volatile boolean admitted;
  private volatile boolean reset;
  private volatile @Nullable String blockedBy;

  /** Connects, or throws {@link Unavailable}. Call {@link #awaitAdmission} before publishing. */
  public Publisher(Broker broker, Names names) {
    this.names = names;
    this.link = broker.connect("publishing", (bodySize, envelopeSize) -> false);
    link.connection().addBlockedListener(this::blocked, () -> blockedBy = null);
    try {
      this.probe = new ExchangeChannel(link, names.control());
      // The broker says that it blocks publishers only once one has published. Let that be a
      // message that goes nowhere, since a real one would sit in the socket until the alarm clears.
      probe.publish(0, "", new Envelope().encode(), new byte[1]);
    } catch (IOException | RuntimeException failure) {
      link.wire().close();
      throw new Unavailable("RabbitMQ", failure);
    }
  }

  private void blocked(String reason) {
    blockedBy = reason;
    if (admitted) {
      reset();
    }
  }

  /** Waits for the broker to show that it reads this connection, and says whether it has. */
  public boolean awaitAdmission(Duration patience) throws InterruptedException {
    if (!admitted && probe.awaitAtMost(0, System.nanoTime() + patience.toNanos())) {
      admitted = true;
      if (blockedBy != null) {
        reset();
      }
    }
    return admitted && isOpen();
  }

  public boolean isOpen() {
    return !reset && link.connection().isOpen();
  }

  /** The alarm for which the broker has stopped reading, or null. */
  public @Nullable String blockedBy() {
    return blockedBy;
  }

  /**
   * Begins a round: forgets the channels that the last one closed, so that they are tried again.
   */
  public void tidy() {
    window = FIRST_WINDOW;
    sinceRefill = 0;
    try {
      if (channels.size() >= MOST_CHANNELS) {
        for (ExchangeChannel channel : channels.values()) {
          channel.close();
        }
      }
      channels.values().removeIf(channel -> !channel.isOpen());
    } catch (IOException lost) {
      reset();
    }
  }

  /**
   * Opens a channel for an exchange if need be, and waits for room on it; false if this round can
   * publish no more.
   */
  public boolean prepare(String exchange) {
    try {
      if (!channels.containsKey(exchange) && channels.size() < MOST_CHANNELS && isOpen()) {
        channels.put(exchange, new ExchangeChannel(link, exchange));
      }
      ExchangeChannel channel = channels.get(exchange);
      if (channel != null && ++sinceRefill >= window / 3) {
        sinceRefill = 0;
        flush();
        if (!channel.awaitAtMost(
            window - window / 3, System.nanoTime() + WAIT_FOR_WINDOW.toNanos())) {
          window *= 2;
        }
      }
    } catch (IOException | ShutdownSignalException | InterruptedException lost) {
      reset();
    }
    return channels.containsKey(exchange) && isOpen();
  }

  /**
   * Publishes to an exchange that is {@link #prepare prepared}. The envelope must carry {@code id}
   * as {@link OwnHeaders#ID}, by which a return is recognised. It may wait for {@link #flush}.
   */
  public Attempt publish(long id, Destination destination, byte[] envelope, byte[] body) {
    int frameMax = link.connection().getFrameMax();
    if (frameMax > 0 && envelope.length + FRAME_OVERHEAD > frameMax) {
      return new Attempt(id)
          .decide(
              Attempt.Verdict.NO_ENTRY,
              Reason.FRAME_TOO_LARGE,
              "its headers do not fit the broker's frame_max of " + frameMax + " bytes");
    }
    link.wire().cork(true);
    try {
      return Objects.requireNonNull(channels.get(destination.exchange()))
          .publish(id, destination.routingKey(), envelope, body);
    } catch (IOException lost) {
      reset();
      return new Attempt(id);
    } finally {
      link.wire().cork(false);
    }
  }

  /** Publishes a marker that only the reader of one of our queues will see. */
  public Attempt mark(String queue, String token) {
    Envelope envelope = new Envelope();
    envelope.setNumber(Property.DELIVERY_MODE, 2);
    envelope.headers().put(OwnHeaders.ID, FieldValue.ofText(Integer.toString(token.hashCode())));
    return prepare(names.control())
        ? publish(
            token.hashCode(),
            new Destination(names.control(), queue),
            envelope.encode(),
            token.getBytes(UTF_8))
        : new Attempt(0);
  }

  public void flush() {
    try {
      link.wire().flush(null);
    } catch (IOException lost) {
      reset();
    }
  }

  /** Waits for the verdicts on all publishes so far. Those of a lost connection stay unknown. */
  public void awaitVerdicts() {
    flush();
    long deadline = System.nanoTime() + CONFIRM_TIMEOUT.toNanos();
    try {
      for (ExchangeChannel channel : channels.values()) {
        if (!channel.awaitAtMost(0, deadline)) {
          // A broker that still answers is not down, so the fault lies with a destination, which
          // must back off like any other and not stop its lane again at once.
          link.connection().createChannel().abort();
          channels.values().forEach(ExchangeChannel::giveUpWaiting);
          reset();
          return;
        }
      }
    } catch (IOException | ShutdownSignalException | InterruptedException lost) {
      reset();
    }
  }

  /** Drops the connection and whatever the broker has not yet read from it. */
  private void reset() {
    reset = true;
    link.wire().close();
  }

  @Override
  public void close() {
    if (!isOpen() || blockedBy != null) {
      reset();
    }
    link.close();
  }
}
