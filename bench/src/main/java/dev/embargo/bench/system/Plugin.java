package dev.embargo.bench.system;

import com.rabbitmq.client.ConnectionFactory;
import dev.embargo.bench.rig.Servers;
import java.io.IOException;
import java.net.URI;
import java.util.Map;

/** The delayed-exchange plugin, on a broker that the user names. A confirm counts as stored. */
public final class Plugin extends Contender {
  private final URI address;
  private long confirmed;

  public Plugin(URI address) throws Exception {
    super(Kind.PLUGIN);
    this.address = address;
    // As a topic exchange it routes nothing on RabbitMQ 4.2.5. One queue is bound at a time.
    Servers.onBroker(broker(), channel -> channel.exchangeDelete(outbound()));
    Servers.onBroker(
        broker(),
        channel ->
            channel.exchangeDeclare(
                outbound(), "x-delayed-message", true, false, Map.of("x-delayed-type", "fanout")));
  }

  @Override
  public ConnectionFactory broker() throws Exception {
    ConnectionFactory factory = new ConnectionFactory();
    factory.setUri(address);
    factory.setAutomaticRecoveryEnabled(false);
    return factory;
  }

  @Override
  public Way amqp() {
    return new Way(
        "delay",
        load -> {
          amqp(outbound()).sender().send(load);
          confirmed += load.count();
        });
  }

  @Override
  long stored() {
    return confirmed;
  }

  /** It has no process of its own. */
  @Override
  public long pid() {
    return -1;
  }

  @Override
  public void close() throws IOException {
    try {
      Servers.onBroker(broker(), channel -> channel.exchangeDelete(outbound()));
    } catch (Exception e) {
      throw new IOException("Could not delete " + outbound(), e);
    }
  }
}
