package dev.embargo.message;

import java.util.Locale;

/** What a message's history calls the way that it came. */
public final class WaysIn {
  public static final String AMQP = "AMQP";

  public static final String RETRY = "retry";

  /** Comes before a schedule's name. The index {@code message_by_schedule} spells it too. */
  public static final String SCHEDULE_PREFIX = "schedule ";

  private static final String OUTBOX_PREFIX = "outbox ";

  private WaysIn() {}

  public static String rest(Caller caller) {
    return "REST (" + caller.name() + ")";
  }

  public static String schedule(String name) {
    return SCHEDULE_PREFIX + name;
  }

  public static String outbox(String name) {
    return OUTBOX_PREFIX + name;
  }

  public static boolean isOutbox(String wayIn) {
    return wayIn.startsWith(OUTBOX_PREFIX);
  }

  /** Its first word in lower case. The others name a caller, an outbox or a schedule. */
  public static String kind(String wayIn) {
    return wayIn.split(" ", 2)[0].toLowerCase(Locale.ROOT);
  }
}
