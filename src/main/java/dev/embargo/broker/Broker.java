package dev.embargo.broker;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Address;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.ShutdownSignalException;
import com.rabbitmq.client.impl.DefaultExceptionHandler;
import com.rabbitmq.client.impl.FrameHandlerFactory;
import dev.embargo.loop.Outage;
import dev.embargo.loop.Timeouts;
import dev.embargo.loop.Unavailable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Opens connections to one virtual host. None recovers by itself: its owner opens another. */
public final class Broker {
  private static final int HEARTBEAT_SECONDS = 5;
  private static final int ANSWER_TIMEOUT_MILLIS = (int) Timeouts.BROKER_ANSWER.toMillis();

  /** After two silent heartbeats the broker may give a consumer's messages to another. */
  static final Duration PRESUMED_DEAD_AFTER = Duration.ofSeconds(2 * HEARTBEAT_SECONDS);

  private final BrokerSettings settings;
  private final Sockets sockets;
  private final String virtualHost;
  private final Outage outage;

  Broker(BrokerSettings settings, String virtualHost, String suffix) {
    this.settings = settings;
    this.virtualHost = virtualHost;
    this.outage = new Outage("RabbitMQ" + suffix);
    this.sockets = new Sockets(settings);
  }

  Link connect(String purpose, Wire.BodyGate gate) {
    AtomicReference<Wire> wire = new AtomicReference<>();
    ConnectionFactory factory =
        new ConnectionFactory() {
          @Override
          protected synchronized FrameHandlerFactory createFrameHandlerFactory() {
            return (address, name) -> {
              Wire opened = sockets.open(address, gate);
              wire.set(opened);
              return opened;
            };
          }
        };
    factory.setUsername(settings.username());
    factory.setPassword(settings.password());
    factory.setVirtualHost(virtualHost);
    factory.setAutomaticRecoveryEnabled(false);
    factory.setRequestedHeartbeat(HEARTBEAT_SECONDS);
    factory.setHandshakeTimeout(ANSWER_TIMEOUT_MILLIS);
    factory.setChannelRpcTimeout(ANSWER_TIMEOUT_MILLIS);
    factory.setMaxInboundMessageBodySize(Integer.MAX_VALUE);
    factory.setSharedExecutor(new OnTheReadingThread());
    factory.setExceptionHandler(
        new DefaultExceptionHandler() {
          @Override
          public void handleUnexpectedConnectionDriverException(
              Connection connection, Throwable failure) {
            // The connection's owner sees it closed, and reports the outage once.
          }
        });
    IOException last = new IOException("no address is configured");
    for (Address address : settings.addresses()) {
      try {
        Connection connection = factory.newConnection(List.of(address), "embargo " + purpose);
        outage.end();
        return new Link(connection, Objects.requireNonNull(wire.get()));
      } catch (IOException | TimeoutException | ShutdownSignalException failure) {
        Optional.ofNullable(wire.get()).ifPresent(Wire::close);
        last = new IOException(address + ": " + words(failure));
      }
    }
    outage.begin(Outage.describe(last));
    throw new Unavailable("RabbitMQ", last);
  }

  /** Why the last attempt to connect failed, or null if it worked. */
  public @Nullable String trouble() {
    return outage.cause();
  }

  /** What the broker said when it closed a channel or a connection, or else what went wrong. */
  static String words(Throwable failure) {
    for (Throwable link = failure; link != null; link = link.getCause()) {
      if (link instanceof ShutdownSignalException signal
          && signal.getReason() instanceof AMQP.Channel.Close close) {
        return close.getReplyText();
      }
      if (link instanceof ShutdownSignalException signal
          && signal.getReason() instanceof AMQP.Connection.Close close) {
        return close.getReplyText();
      }
    }
    return Outage.describe(failure);
  }

  /** Our consumers only queue what they get, so a hand-over to another thread would be waste. */
  private static final class OnTheReadingThread extends AbstractExecutorService {
    @Override
    public void execute(Runnable task) {
      task.run();
    }

    @Override
    public void shutdown() {}

    @Override
    public List<Runnable> shutdownNow() {
      return List.of();
    }

    @Override
    public boolean isShutdown() {
      return false;
    }

    @Override
    public boolean isTerminated() {
      return false;
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) {
      return true;
    }
  }
}
