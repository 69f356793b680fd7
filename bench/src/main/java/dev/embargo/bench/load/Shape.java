package dev.embargo.bench.load;

import java.time.Duration;

/**
 * What the messages of a run look like.
 *
 * @param topic the first word of their routing keys, which gives them a consumer queue of their own
 * @param windowInBody the body is JSON and carries the start, in place of a header
 * @param keyed each has a schedule key and a correlation id
 * @param quorum the consumer's queue is a quorum queue, not a durable classic one
 */
public record Shape(
    String topic,
    int bytes,
    int routingKeys,
    boolean windowInBody,
    boolean keyed,
    boolean quorum,
    Extras extras) {
  /**
   * What only Embargo is asked for.
   *
   * @param exchanges how many target exchanges they are dealt to, or 0 for the outbound one
   * @param windowMillis how long after its start a window closes, or 0 for never
   * @param tenant empty for none
   */
  public record Extras(int exchanges, long windowMillis, boolean closing, String tenant) {
    static final Extras NONE = new Extras(0, 0, false, "");
  }

  public static final Shape PLAIN = routed("plain", 1);
  public static final Shape JSON = new Shape("json", 256, 1, true, false, false, Extras.NONE);
  public static final Shape KEYED = routed("keyed", 1).withKeys();
  public static final Shape QUORUM = routed("quorum", 1).toQuorumQueue();

  public static Shape sized(int bytes) {
    return routed("sized", 1).withBytes(bytes);
  }

  public static Shape routed(String topic, int routingKeys) {
    return new Shape(topic, 256, routingKeys, false, false, false, Extras.NONE);
  }

  public Shape withBytes(int size) {
    return new Shape(topic, size, routingKeys, windowInBody, keyed, quorum, extras);
  }

  public Shape withKeys() {
    return new Shape(topic, bytes, routingKeys, windowInBody, true, quorum, extras);
  }

  public Shape toQuorumQueue() {
    return new Shape(topic, bytes, routingKeys, windowInBody, keyed, true, extras);
  }

  public Shape overExchanges(int count) {
    return with(new Extras(count, extras.windowMillis, extras.closing, extras.tenant));
  }

  public Shape withWindow(Duration length) {
    return with(new Extras(extras.exchanges, length.toMillis(), extras.closing, extras.tenant));
  }

  /** The closing events fall due long after the run. */
  public Shape withClosingEvents() {
    return with(new Extras(extras.exchanges, Duration.ofDays(1).toMillis(), true, extras.tenant));
  }

  public Shape ofTenant(String tenant) {
    return with(new Extras(extras.exchanges, extras.windowMillis, extras.closing, tenant));
  }

  private Shape with(Extras changed) {
    return new Shape(topic, bytes, routingKeys, windowInBody, keyed, quorum, changed);
  }

  public String routingKey(int index) {
    return topic + "." + index % routingKeys;
  }

  /** Only for a shape that has target exchanges. */
  public String exchange(int index) {
    return "bench." + topic + "." + index % extras.exchanges;
  }
}
