package dev.embargo.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Unchecked;
import dev.embargo.harness.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Connections of the Java client that last for one test. */
final class Clients implements AfterEachCallback {
  private final Supplier<ConnectionFactory> usual;
  private final List<Connection> connections = new ArrayList<>();

  Clients(Supplier<ConnectionFactory> usual) {
    this.usual = usual;
  }

  Connection connect(ConnectionFactory factory) {
    Connection connection = Unchecked.get(factory::newConnection);
    connections.add(connection);
    return connection;
  }

  /** On a new connection, with confirms. */
  Channel channel() {
    return channel(usual.get());
  }

  Channel channel(ConnectionFactory factory) {
    return confirming(connect(factory));
  }

  static Channel confirming(Connection connection) {
    return Unchecked.get(() -> {
      Channel channel = connection.createChannel();
      channel.confirmSelect();
      return channel;
    });
  }

  static void declareDelayed(Channel channel, String name, String type) {
    Unchecked.run(() ->
        channel.exchangeDeclare(
            name, "x-delayed-message", true, false, Map.of("x-delayed-type", type)));
  }

  /** Returns once the broker has confirmed all. */
  static void publish(Channel channel, AmqpMessage... messages) {
    List.of(messages).forEach(message -> message.publishOn(channel));
    Unchecked.run(() -> channel.waitForConfirmsOrDie(Wait.PATIENCE.toMillis()));
  }

  /** The error with which a publish closes its channel. */
  static AMQP.Channel.Close refusal(Channel channel, AmqpMessage... messages) {
    assertThat(catchThrowable(() -> publish(channel, messages))).as("a refusal").isNotNull();
    return (AMQP.Channel.Close) channel.getCloseReason().getReason();
  }

  @Override
  public void afterEach(ExtensionContext context) {
    connections.forEach(connection -> connection.abort(1000));
    connections.clear();
  }
}
