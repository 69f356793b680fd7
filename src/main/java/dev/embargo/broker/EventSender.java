package dev.embargo.broker;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import dev.embargo.loop.Unavailable;
import dev.embargo.message.Names;
import java.io.IOException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Publishes to the events exchange of one virtual host. For one thread, and best effort. */
public final class EventSender implements AutoCloseable {
  private static final AMQP.BasicProperties JSON =
      new AMQP.BasicProperties.Builder().contentType("application/json").deliveryMode(2).build();
  private static final long CONFIRM_MILLIS = 2_000;

  private final BrokerHosts.BrokerHost host;
  private final String exchange;
  private @Nullable Link link;
  private @Nullable Channel channel;

  public EventSender(BrokerHosts.BrokerHost host, Names names) {
    this.host = host;
    this.exchange = names.events();
  }

  /** Drops the event if the host does not take it, rather than delay those of other hosts. */
  public void send(String routingKey, byte[] json) throws InterruptedException {
    try {
      if (host.broker().trouble() == null) {
        Channel open = channel != null && channel.isOpen() ? channel : connect();
        open.basicPublish(exchange, routingKey, JSON, json);
        open.waitForConfirms(CONFIRM_MILLIS);
      }
    } catch (IOException | TimeoutException | ShutdownSignalException | Unavailable lost) {
      close();
    }
  }

  private Channel connect() throws IOException {
    close();
    host.topology().declare();
    Link opened = host.broker().connect("events", (bodySize, envelopeSize) -> false);
    link = opened;
    // A write to a blocked connection would wait for as long as the alarm lasts.
    opened.connection().addBlockedListener(_ -> opened.wire().close(), () -> {});
    Channel confirmed = opened.connection().createChannel();
    confirmed.confirmSelect();
    channel = confirmed;
    return confirmed;
  }

  @Override
  public void close() {
    if (link != null) {
      link.close();
    }
    link = null;
    channel = null;
  }
}
