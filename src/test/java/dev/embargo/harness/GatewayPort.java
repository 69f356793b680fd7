package dev.embargo.harness;

import static dev.embargo.harness.Servers.setting;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;

/** Where a gateway listens, as the replica that runs it and its clients see it. */
public record GatewayPort(int number) {
  public static final String SECRET = "secret-of-a-test-gateway";

  public GatewayPort() {
    this(Replica.freePort());
  }

  /** Makes a replica read what gateways send, without running one. */
  public static Replica believedBy(Replica service) {
    return service.env("EMBARGO_GATEWAY_SECRET", SECRET);
  }

  public Replica inside(Replica service) {
    return believedBy(service)
        .env("EMBARGO_GATEWAY_HOST", "127.0.0.1")
        .env("EMBARGO_GATEWAY_PORT", Integer.toString(number));
  }

  /** Makes a replica a gateway alone, which has no database and no login of its own. */
  public Replica alone(Replica replica) {
    return inside(replica)
        .env("EMBARGO_GATEWAY_ALONE", "true")
        .without("EMBARGO_AUTH")
        .without("QUARKUS_DATASOURCE_JDBC_URL")
        .without("RABBITMQ_USERNAME")
        .without("RABBITMQ_PASSWORD");
  }

  public ConnectionFactory factory(Broker broker) {
    ConnectionFactory factory = new ConnectionFactory();
    Unchecked.run(() -> factory.setUri(url(broker)));
    factory.setAutomaticRecoveryEnabled(false);
    factory.setChannelRpcTimeout((int) Wait.PATIENCE.toMillis());
    return factory;
  }

  public Connection connect(Broker broker) {
    return Unchecked.get(factory(broker)::newConnection);
  }

  public String url(Broker broker) {
    return "amqp://%s:%s@127.0.0.1:%d/%s"
        .formatted(
            setting("RABBITMQ_USERNAME"),
            setting("RABBITMQ_PASSWORD"),
            number,
            broker.virtualHost());
  }
}
