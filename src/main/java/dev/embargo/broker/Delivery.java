package dev.embargo.broker;

/**
 * A message from one of our queues.
 *
 * @param body empty when {@code oversized}
 */
@SuppressWarnings("ArrayRecordComponent") // Bodies are too large to copy, and are never compared.
public record Delivery(
    long tag,
    boolean redelivered,
    String exchange,
    String routingKey,
    byte[] envelope,
    byte[] body,
    boolean oversized,
    long receivedNanos) {
  int size() {
    return envelope.length + body.length;
  }
}
