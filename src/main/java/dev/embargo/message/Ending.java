package dev.embargo.message;

import org.jspecify.annotations.Nullable;

/** The state that a message ends in, and why. A reason never quotes the message. */
public record Ending(
    State state, @Nullable String reason, @Nullable String field, @Nullable String value) {
  public static final Ending DELIVERED = new Ending(State.DELIVERED, null, null, null);
  public static final Ending CLOSED_ON_ARRIVAL =
      of(State.EXPIRED, "The window had closed on arrival, or closes before the message is due.");
  public static final Ending CLOSED =
      of(State.EXPIRED, "The window closed before the message could be delivered.");
  public static final Ending LAPSED =
      of(State.EXPIRED, "It could not leave on time, and its schedule does not send it later.");
  public static final Ending REPLACED =
      of(State.REPLACED, "A later message under the same key took its place.");

  private static final String MAY_HAVE_LEFT =
      " after it had been due, so a copy may already have left.";

  public static Ending of(State state, String reason) {
    return new Ending(state, reason, null, null);
  }

  public static Ending rejected(Refusal refusal) {
    return new Ending(State.REJECTED, refusal.reason(), refusal.field(), refusal.value());
  }

  public static Ending cancelled(String by, boolean mayHaveLeft) {
    return of(
        State.CANCELLED,
        "Cancelled by " + by + (mayHaveLeft ? MAY_HAVE_LEFT : " before it was due."));
  }

  public static boolean saysMayHaveLeft(@Nullable String reason) {
    return reason != null && reason.endsWith(MAY_HAVE_LEFT);
  }
}
