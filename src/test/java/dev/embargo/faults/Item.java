package dev.embargo.faults;

import dev.embargo.harness.Broker;
import dev.embargo.message.Destination;
import java.time.Instant;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * One numbered message, and what its producer and its consumer have seen of it. Its content follows
 * from its number, so a million take little memory.
 */
final class Item {
  /** In every message, so that a proxy can tell when one passes. */
  static final String LABEL = "fault suite";

  static final String OWN_TTL = "1500";
  static final String LIMITED_DESTINATION = "limited";
  static final int LANES = 4;

  /** One routing key in each lane. */
  static final List<String> LANE_KEYS =
      IntStream.range(0, LANES).mapToObj(Item::routingKeyInLane).toList();

  private static final int BRIEF_MILLIS = 1_000;

  final int number;
  final Kind kind;
  final Way way;
  final long sentAt;
  final long start;

  /** The number of the message whose key this one has. */
  final int keyNumber;

  /** When its producer had the acknowledgement; 0 until then, and -1 if none came. */
  volatile long acknowledgedAt;

  volatile boolean resent;

  /** Its cancel or its replacement was acknowledged. */
  volatile boolean withdrawn;

  /** Its producer has the right to expect that it never leaves. */
  volatile boolean forbidden;

  /** The x-embargo-id of its first arrival; 0 until then. */
  volatile long arrivedAs;

  int arrivedIdHash;
  boolean overtaken;
  int records;

  Item(int number, Kind kind, Way way, long sentAt, int lead, int keyNumber) {
    this.number = number;
    this.kind = kind;
    this.way = way;
    this.sentAt = sentAt;
    this.start = sentAt + lead;
    this.keyNumber = keyNumber;
  }

  private static String routingKeyInLane(int lane) {
    return IntStream.iterate(0, i -> i + 1)
        .mapToObj(i -> "plain." + i)
        .filter(key -> new Destination(Broker.OUTBOUND, key).number() % LANES == lane)
        .findFirst()
        .orElseThrow();
  }

  int lane() {
    return number % LANES;
  }

  String routingKey() {
    return switch (kind) {
      case ORDERED -> "ordered." + way;
      case LIMITED -> LIMITED_DESTINATION;
      default -> kind.isKeyed() ? "keyed." + lane() : LANE_KEYS.get(lane());
    };
  }

  long end() {
    return kind == Kind.BRIEF ? start + BRIEF_MILLIS : Long.MAX_VALUE;
  }

  String messageId(String trial) {
    return kind == Kind.WITHOUT_ID ? null : trial + "-" + number;
  }

  String key(String trial) {
    return kind.isKeyed() ? trial + "-" + keyNumber : null;
  }

  String label() {
    return LABEL + " № " + number;
  }

  byte[] body() {
    SplittableRandom random = new SplittableRandom(number);
    byte[] body = new byte[kind == Kind.LARGE ? 64 * 1024 : 1 + random.nextInt(400)];
    random.nextBytes(body);
    // A body that opens like JSON would be searched for a window.
    body[0] = '#';
    return body;
  }

  boolean isAcknowledged() {
    return acknowledgedAt > 0;
  }

  /** Whether the service has no way to know it when it comes again. */
  boolean mayBeStoredTwice() {
    boolean unrecognisable =
        kind == Kind.WITHOUT_ID || kind == Kind.DELAYED || kind == Kind.INVALID;
    return unrecognisable && (way.speaksAmqp() || resent);
  }

  @Override
  public String toString() {
    return "%s %d by %s, sent at %s".formatted(kind, number, way, Instant.ofEpochMilli(sentAt));
  }
}
