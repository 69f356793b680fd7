package dev.embargo.message;

/** A producer's name for a message. The tenant is empty when there is none. */
public record ScheduleKey(VirtualHost vhost, String tenant, String name) {
  public static Refusal unknown() {
    return Refusal.of(Refusal.Kind.NOT_FOUND, "There is no message under that key");
  }

  public Refusal ofAnotherExchange() {
    return new Refusal(
        Refusal.Kind.CONFLICT,
        Reason.FOREIGN_KEY,
        "key",
        name,
        "is in use for another exchange; through the gateway, a key is replaced or cancelled by a publish to its own");
  }
}
