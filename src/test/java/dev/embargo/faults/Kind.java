package dev.embargo.faults;

import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** What a message of the load asks of the service, with its share of the load. */
enum Kind {
  /** Due at once. Every batch has one for each lane, which shows when the service flows. */
  PROBE(0, "delivered"),
  PLAIN(39, "delivered"),
  /** Of a stream whose starts never fall, so that it must leave in the order of sending. */
  ORDERED(20, "delivered"),
  /** Such a stream to a destination with a rate limit. */
  LIMITED(2, "delivered"),
  DELAYED(8, "delivered"),
  WITHOUT_ID(8, "delivered"),
  /** With a TTL of its own, which runs out in the intake queue during an outage. */
  PERISHABLE(5, "delivered"),
  /** With a window of a second. */
  BRIEF(10, "delivered", "expired"),
  /** Due in an hour, and cancelled. */
  CANCELLED(2, "cancelled"),
  /** Cancelled at about the time when it falls due. */
  RACED(2, "cancelled", "delivered"),
  /** Due in an hour, and followed by a replacement. */
  REPLACED(3, "replaced"),
  REPLACEMENT(0, "delivered"),
  /** With a start that cannot be read. */
  INVALID(1, "rejected"),
  /** Keyed and due in a few seconds; a fault sends its cancel. */
  DOOMED(0, "cancelled", "delivered"),
  /** The same, with time to put a backlog before its cancel. */
  DOOMED_LATER(0, "cancelled", "delivered"),
  LARGE(0, "delivered");

  private static final List<Kind> BY_SHARE =
      Stream.of(values()).flatMap(kind -> Collections.nCopies(kind.share, kind).stream()).toList();

  private final int share;
  private final String end;
  private final String otherEnd;

  Kind(int share, String end) {
    this(share, end, end);
  }

  Kind(int share, String end, String otherEnd) {
    this.share = share;
    this.end = end;
    this.otherEnd = otherEnd;
  }

  static Kind draw(Random random) {
    return BY_SHARE.get(random.nextInt(BY_SHARE.size()));
  }

  boolean mayEndAs(String state) {
    return end.equals(state) || otherEnd.equals(state);
  }

  boolean mustArrive() {
    return end.equals("delivered") && otherEnd.equals(end);
  }

  boolean isKeyed() {
    return mayEndAs("cancelled") || this == REPLACED || this == REPLACEMENT;
  }

  /** Milliseconds from sending to the start. */
  int lead(Random random) {
    return switch (this) {
      case PROBE, LARGE, INVALID -> 0;
      case ORDERED, LIMITED -> 1_500;
      case CANCELLED, REPLACED -> 3_600_000;
      case RACED -> random.nextInt(1_000);
      case DOOMED -> 8_000;
      case DOOMED_LATER -> 30_000;
      default -> 1 + random.nextInt(3_000);
    };
  }
}
