package dev.embargo.parsing;

import dev.embargo.message.Caller;

/** What a message's history calls the way that it came. */
public final class WaysIn {
  public static final String AMQP = "AMQP";

  public static final String RETRY = "retry";

  private WaysIn() {}

  public static String rest(Caller caller) {
    return "REST (" + caller.name() + ")";
  }

  public static String schedule(String name) {
    return "schedule " + name;
  }

  public static String outbox(String name) {
    return "outbox " + name;
  }
}
