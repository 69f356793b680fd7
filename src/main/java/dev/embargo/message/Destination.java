package dev.embargo.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.zip.CRC32C;

/** Where a message is published. Order is kept within one destination. */
public record Destination(String exchange, String routingKey) {
  /** What RabbitMQ's permissions and pages call the exchange whose name is empty. */
  public static final String DEFAULT_EXCHANGE = "amq.default";

  /** The bits of a {@link #number} that depend on the routing key alone. They pick the lane. */
  public static final int ROUTING_KEY_BITS = 0xFFFFF;

  public Destination {
    exchange = exchangeNamed(exchange);
  }

  /** The name that AMQP has for an exchange, which is empty for the default one. */
  public static String exchangeNamed(String name) {
    return name.equals(DEFAULT_EXCHANGE) ? "" : name;
  }

  /** The same number in every replica and release, since it is stored and picks the lane. */
  public int number() {
    return (hash(exchange) & ~ROUTING_KEY_BITS) | (hash(routingKey) & ROUTING_KEY_BITS);
  }

  private static int hash(String name) {
    CRC32C checksum = new CRC32C();
    checksum.update(name.getBytes(UTF_8));
    // A CRC is linear, so similar keys would share their low bits without the multiplication.
    return (int) ((checksum.getValue() * 0x9E3779B97F4A7C15L) >>> 33);
  }

  public boolean isDefaultExchange() {
    return exchange.isEmpty();
  }
}
