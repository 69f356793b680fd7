package dev.embargo.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.LongString;
import java.time.Instant;
import java.util.Map;

/** A message that a consumer received, and when. */
public record Arrival(Instant at, Delivery delivery) {
  public String exchange() {
    return delivery.getEnvelope().getExchange();
  }

  public String routingKey() {
    return delivery.getEnvelope().getRoutingKey();
  }

  public BasicProperties properties() {
    return delivery.getProperties();
  }

  public String messageId() {
    return properties().getMessageId();
  }

  public byte[] body() {
    return delivery.getBody();
  }

  public String text() {
    return new String(body(), UTF_8);
  }

  public JsonNode json() {
    return Unchecked.get(() -> Api.JSON.readTree(body()));
  }

  public Map<String, Object> headers() {
    return properties().getHeaders() == null ? Map.of() : properties().getHeaders();
  }

  /** The header's value, with text as a String. */
  public Object header(String name) {
    Object value = headers().get(name);
    return value instanceof LongString text ? text.toString() : value;
  }

  public Instant dueAt() {
    return Instant.ofEpochMilli((Long) header("x-embargo-due-at"));
  }

  @Override
  public String toString() {
    return messageId() + " on " + routingKey() + " at " + at;
  }
}
