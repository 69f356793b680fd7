package dev.embargo.bench.report;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A row of the results.
 *
 * @param bound its target, if it is itself a comparison within the run
 */
public record Figure(String name, String unit, @Nullable Bound bound) {
  /** The most or the least that a figure may be. */
  public record Bound(boolean upper, double limit) {}

  public static final Figure INTAKE = rate("AMQP intake");
  public static final Figure RELEASE = rate("Burst release");
  public static final Figure END_TO_END = rate("Intake plus release");
  public static final Figure LATENESS = millis("Lateness p99 at 1,000 a second");
  public static final Figure REST_BATCH = rate("REST batch intake");
  public static final Figure REST_SINGLE = rate("Single REST calls, 64 clients");
  public static final Figure CALLS_PER_COMMIT = new Figure("Single REST calls per commit", "calls");
  public static final Figure START_UP = new Figure("Start-up", "s");
  public static final Figure IDLE = rate("Statements while idle");
  public static final Figure SOURCE = rate("Intake through a source");
  public static final Figure OUTBOX = rate("Intake through an outbox");
  public static final Figure KEYED = rate("Keyed AMQP intake");
  public static final Figure BULK_INTAKE = rate("Intake of the messages for bulk actions");
  public static final Figure BULK_CANCEL = rate("Bulk cancel");
  public static final Figure LONG_BURST = millis("Time to release the long burst");
  public static final Figure PUNCTUAL = millis("Lateness p90 to 20 other keys during it");
  public static final Figure FIRING = millis("Schedules that fire at one instant");
  public static final Figure PLAIN_FIRING = millis("As many plain messages");
  public static final Figure LIMIT_MISSED =
      new Figure("Three replicas' distance from a limit", "%");
  public static final Figure SNAPSHOT_FIRST = millis("Old snapshot: lateness p99, first tenth");
  public static final Figure SNAPSHOT_LAST = millis("Old snapshot: lateness p99, last tenth");
  public static final Figure BY_ID = millis("Get by id");
  public static final Figure BY_KEY = millis("Get by key");
  public static final Figure BY_MESSAGE_ID = millis("List by messageId");
  public static final Figure BY_CORRELATION_ID = millis("List by correlationId");
  public static final Figure FIRST_PAGE = millis("List scheduled, first page");
  public static final Figure NEXT_PAGE = millis("List scheduled, next page");
  public static final Figure CANCEL = millis("Cancel by id");

  public Figure(String name, String unit) {
    this(name, unit, null);
  }

  public Figure atMost(double limit) {
    return new Figure(name, unit, new Bound(true, limit));
  }

  public Figure atLeast(double limit) {
    return new Figure(name, unit, new Bound(false, limit));
  }

  public static Figure rate(String name) {
    return new Figure(name, "/s");
  }

  public static Figure millis(String name) {
    return new Figure(name, "ms");
  }

  public String format(double value) {
    return number(value) + " " + unit;
  }

  static String number(double value) {
    return String.format(
        Locale.ROOT, value >= 100 ? "%,.0f" : value >= 10 ? "%.1f" : "%.2f", value);
  }
}
