package dev.embargo.message;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The state that a message ends in, and why. A reason never quotes the message.
 *
 * @param mayHaveLeft for a cancelled message, whether a copy may have been published all the same
 */
public record Ending(
    State state,
    @Nullable Reason code,
    @Nullable String reason,
    @Nullable String field,
    @Nullable String value,
    boolean mayHaveLeft) {
  public static final Ending DELIVERED = new Ending(State.DELIVERED, null, null, null, null, false);
  public static final Ending CLOSED_ON_ARRIVAL =
      of(
          State.EXPIRED,
          Reason.WINDOW_CLOSED,
          "The window had closed on arrival, or closes before the message is due.");
  public static final Ending CLOSED =
      of(
          State.EXPIRED,
          Reason.WINDOW_CLOSED,
          "The window closed before the message could be delivered.");
  public static final Ending LAPSED =
      of(
          State.EXPIRED,
          Reason.MISSED,
          "It could not leave on time, and its schedule does not send it later.");
  public static final Ending OUTDATED_REPLAY =
      of(
          State.REPLACED,
          Reason.SUPERSEDED,
          "Its original was corrected or taken down before this replay could leave.");
  public static final Ending REPLACED =
      of(State.REPLACED, Reason.REPLACED, "A later message under the same key took its place.");
  public static final Ending CANCEL_IN_DOUBT =
      of(
          State.REJECTED,
          Reason.OVERTAKEN,
          "A cancel for its key was read after it, but may be the older of the two and have been overtaken in the broker.");

  public static Ending of(State state, Reason code, String reason) {
    return new Ending(state, code, reason, null, null, false);
  }

  public static Ending rejected(Refusal refusal) {
    return new Ending(
        State.REJECTED,
        Objects.requireNonNullElse(refusal.code(), Reason.INVALID),
        refusal.reason(),
        refusal.field(),
        refusal.value(),
        false);
  }

  public static Ending cancelled(String by, boolean mayHaveLeft) {
    String when =
        mayHaveLeft
            ? " after it had been due, so a copy may already have left."
            : " before it was due.";
    return new Ending(
        State.CANCELLED, Reason.CANCELLED, "Cancelled by " + by + when, null, null, mayHaveLeft);
  }

  public @Nullable String storedCode() {
    return code == null ? null : code.code();
  }
}
