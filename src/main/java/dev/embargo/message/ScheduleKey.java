package dev.embargo.message;

/** A producer's name for a message. The tenant is empty when there is none. */
public record ScheduleKey(String tenant, String name) {
  public static Refusal unknown() {
    return Refusal.of(Refusal.Kind.NOT_FOUND, "There is no message under that key");
  }
}
