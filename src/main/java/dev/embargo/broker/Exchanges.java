package dev.embargo.broker;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.ShutdownSignalException;
import dev.embargo.loop.Unavailable;
import dev.embargo.message.VirtualHost;
import jakarta.inject.Singleton;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Asks the broker about an exchange, on a connection of its own, as a refusal closes a channel. */
@Singleton
public final class Exchanges {
  private final BrokerHosts hosts;

  Exchanges(BrokerHosts hosts) {
    this.hosts = hosts;
  }

  /** Null if the broker does not say: it is down, or wants a right that Embargo's user lacks. */
  public @Nullable Boolean exists(VirtualHost host, String name) {
    if (name.isEmpty()) {
      return true;
    }
    Broker broker = hosts.of(host).orElseThrow().broker();
    try (Link link = broker.connect("look-up", (bodySize, envelopeSize) -> false)) {
      link.connection().createChannel().exchangeDeclarePassive(name);
      return true;
    } catch (IOException | ShutdownSignalException | Unavailable failure) {
      return isNotFound(failure) ? Boolean.FALSE : null;
    }
  }

  private static boolean isNotFound(Exception failure) {
    return failure.getCause() instanceof ShutdownSignalException signal
        && signal.getReason() instanceof AMQP.Channel.Close close
        && close.getReplyCode() == AMQP.NOT_FOUND;
  }
}
