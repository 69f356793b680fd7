package dev.embargo.harness;

import static dev.embargo.harness.Servers.setting;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;

/** A fresh virtual host on the shared RabbitMQ, as its producers and consumers see it. */
public final class Broker {
  public static final String INTAKE = "embargo.intake";
  public static final String OUTBOUND = "embargo.outbound";

  /** Work on a channel of its own. */
  public interface ChannelWork<T> {
    T apply(Channel channel) throws Exception;
  }

  private final String virtualHost;
  private final List<Inbox> inboxes = new ArrayList<>();
  private final AtomicInteger queueCount = new AtomicInteger();
  // An alarm blocks a connection that has published, so everything else uses another.
  private Connection publishing;
  private Connection consuming;

  public Broker(String virtualHost) {
    this.virtualHost = virtualHost;
    Servers.erlang(
        """
        Host = <<"%s">>, All = <<".*">>, User = <<"%s">>,
        ok = rabbit_vhost:add(Host, User),
        ok = rabbit_auth_backend_internal:set_permissions(User, Host, All, All, All, User)\
        """
            .formatted(virtualHost, setting("RABBITMQ_USERNAME")));
  }

  public String virtualHost() {
    return virtualHost;
  }

  public boolean isRabbitMq3() {
    return consuming().getServerProperties().get("version").toString().startsWith("3.");
  }

  public void publish(AmqpMessage... messages) {
    publish(List.of(messages));
  }

  /** Publishes in order, and returns once the broker has routed and confirmed every message. */
  public void publish(List<AmqpMessage> messages) {
    AtomicInteger returned = new AtomicInteger();
    Unchecked.run(() -> {
      try (Channel channel = publishing().createChannel()) {
        channel.confirmSelect();
        channel.addReturnListener(_ -> returned.incrementAndGet());
        for (AmqpMessage m : messages) {
          channel.basicPublish(m.exchange, m.routingKey, true, m.properties, m.body);
        }
        channel.waitForConfirmsOrDie(Wait.PATIENCE.toMillis());
      }
    });
    if (returned.get() > 0) {
      throw new IllegalStateException(returned + " messages reached no queue");
    }
  }

  /** Consumes from a new queue that is bound to the outbound exchange. */
  public Inbox inbox(String bindingKey) {
    return inbox(OUTBOUND, bindingKey);
  }

  public Inbox inbox(String exchange, String bindingKey) {
    String queue = "inbox-" + queueCount.incrementAndGet();
    onChannel(channel -> {
      channel.queueDeclare(queue, true, false, false, null);
      return channel.queueBind(queue, exchange, bindingKey);
    });
    return consume(queue);
  }

  /** Consumes from a queue that exists. The queue is deleted when the test ends. */
  public Inbox consume(String queue) {
    Inbox inbox = new Inbox(Unchecked.get(() -> consuming().createChannel()), queue);
    inboxes.add(inbox);
    return inbox;
  }

  /** For declaring, binding, deleting and fetching. */
  public <T> T onChannel(ChannelWork<T> work) {
    return Unchecked.get(() -> {
      Channel channel = consuming().createChannel();
      try {
        return work.apply(channel);
      } finally {
        channel.abort();
      }
    });
  }

  /** The queue's counts of ready messages and of consumers, if it exists. */
  public Optional<AMQP.Queue.DeclareOk> queue(String name) {
    return ifExists(channel -> channel.queueDeclarePassive(name));
  }

  public boolean hasExchange(String name) {
    return ifExists(channel -> channel.exchangeDeclarePassive(name)).isPresent();
  }

  public void awaitConsumer(String queue) {
    Wait.until(
        "a consumer on " + queue,
        () -> queue(queue).filter(q -> q.getConsumerCount() > 0).isPresent());
  }

  /** A new connection, which the caller closes. */
  public Connection connect() {
    ConnectionFactory factory = new ConnectionFactory();
    factory.setHost(setting("RABBITMQ_HOST"));
    factory.setPort(port());
    factory.setUsername(setting("RABBITMQ_USERNAME"));
    factory.setPassword(setting("RABBITMQ_PASSWORD"));
    factory.setVirtualHost(virtualHost);
    factory.setAutomaticRecoveryEnabled(false);
    return Unchecked.get(factory::newConnection);
  }

  static int port() {
    return Integer.parseInt(setting("RABBITMQ_PORT"));
  }

  void closeInboxes() {
    inboxes.forEach(inbox -> onChannel(channel -> channel.queueDelete(inbox.queue())));
    inboxes.clear();
    disconnect();
  }

  public void drop() {
    disconnect();
    Servers.erlang("rabbit_vhost:delete(<<\"%s\">>, <<\"tests\">>)".formatted(virtualHost));
  }

  private <T> Optional<T> ifExists(ChannelWork<T> passiveDeclare) {
    return onChannel(channel -> {
      try {
        return Optional.of(passiveDeclare.apply(channel));
      } catch (IOException notFound) {
        return Optional.empty();
      }
    });
  }

  private synchronized Connection publishing() {
    publishing = publishing != null && publishing.isOpen() ? publishing : connect();
    return publishing;
  }

  private synchronized Connection consuming() {
    consuming = consuming != null && consuming.isOpen() ? consuming : connect();
    return consuming;
  }

  private synchronized void disconnect() {
    for (Connection connection : new Connection[] {publishing, consuming}) {
      if (connection != null) {
        connection.abort(1000);
      }
    }
  }
}
