package dev.embargo.bench.load;

/**
 * What the messages of a run look like.
 *
 * @param topic the first word of their routing keys, which gives them a consumer queue of their own
 * @param windowInBody the body is JSON and carries the start, in place of a header
 * @param keyed each has a schedule key and a correlation id
 * @param quorum the consumer's queue is a quorum queue, not a durable classic one
 */
public record Shape(
    String topic, int bytes, int routingKeys, boolean windowInBody, boolean keyed, boolean quorum) {

  public static final Shape PLAIN = new Shape("plain", 256, 1, false, false, false);
  public static final Shape JSON = new Shape("json", 256, 1, true, false, false);
  public static final Shape KEYED = new Shape("keyed", 256, 1, false, true, false);
  public static final Shape QUORUM = new Shape("quorum", 256, 1, false, false, true);

  public static Shape sized(int bytes) {
    return new Shape("sized", bytes, 1, false, false, false);
  }

  public static Shape routed(String topic, int routingKeys) {
    return new Shape(topic, PLAIN.bytes(), routingKeys, false, false, false);
  }

  public String routingKey(int index) {
    return topic + "." + index % routingKeys;
  }
}
