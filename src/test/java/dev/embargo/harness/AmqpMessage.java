package dev.embargo.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;

/** A message to publish. It starts with no properties and an empty body, bound for the intake. */
public final class AmqpMessage {
  final String exchange;
  final String routingKey;
  final BasicProperties properties;
  final byte[] body;

  private AmqpMessage(String exchange, String routingKey, BasicProperties properties, byte[] body) {
    this.exchange = exchange;
    this.routingKey = routingKey;
    this.properties = properties;
    this.body = body;
  }

  public static AmqpMessage to(String routingKey) {
    return new AmqpMessage(Broker.INTAKE, routingKey, new BasicProperties(), new byte[0]);
  }

  /** What a consumer sends when it publishes a delivery again. */
  public static AmqpMessage copyOf(Arrival arrival) {
    return new AmqpMessage(
        Broker.INTAKE, arrival.routingKey(), arrival.properties(), arrival.body());
  }

  /** Publishes it on a channel of the test's own, and waits for nothing. */
  public void publishOn(Channel channel) {
    Unchecked.run(() -> channel.basicPublish(exchange, routingKey, properties, body));
  }

  public AmqpMessage via(String otherExchange) {
    return new AmqpMessage(otherExchange, routingKey, properties, body);
  }

  public AmqpMessage body(byte[] bytes) {
    return new AmqpMessage(exchange, routingKey, properties, bytes);
  }

  public AmqpMessage body(String text) {
    return body(text.getBytes(UTF_8));
  }

  public AmqpMessage properties(UnaryOperator<BasicProperties.Builder> change) {
    return new AmqpMessage(exchange, routingKey, change.apply(properties.builder()).build(), body);
  }

  public AmqpMessage id(String messageId) {
    return properties(builder -> builder.messageId(messageId));
  }

  public AmqpMessage headers(Map<String, ?> more) {
    Map<String, Object> headers = new HashMap<>();
    if (properties.getHeaders() != null) {
      headers.putAll(properties.getHeaders());
    }
    headers.putAll(more);
    return properties(builder -> builder.headers(headers));
  }

  public AmqpMessage header(String name, Object value) {
    return headers(Collections.singletonMap(name, value));
  }

  public AmqpMessage visibleFrom(Instant start) {
    return header("x-visible-from", start.toString());
  }

  public AmqpMessage visibleTo(Instant end) {
    return header("x-visible-to", end.toString());
  }
}
