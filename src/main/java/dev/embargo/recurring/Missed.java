package dev.embargo.recurring;

import dev.embargo.message.Refusal;
import dev.embargo.message.Window;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What becomes of occurrences that could not leave on time. Those that were made ahead of an outage
 * lapse, and those that would have lapsed are not made after it, so both fare alike.
 */
public enum Missed {
  LATEST,
  ALL,
  NONE;

  static final int LONGEST_CATCH_UP = 1_000;

  /** How late an occurrence may be before {@link #NONE} calls it missed. */
  static final long GRACE_MILLIS = 5_000;

  public static Missed of(@Nullable String label) {
    for (Missed policy : values()) {
      if (label == null || policy.label().equalsIgnoreCase(label.strip())) {
        return policy;
      }
    }
    throw Refusal.invalid("missed", label, "must be latest, all or none");
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** When the occurrence at {@code time} is given up if it has not left. */
  long lapse(long time, long nextTime) {
    return switch (this) {
      case LATEST -> nextTime;
      case ALL -> Window.NEVER;
      case NONE -> time + GRACE_MILLIS;
    };
  }

  /** The first time from {@code owed} on that is still to be made. */
  long resumeAt(Recurrence times, long owed, long now) {
    return times.next(
        switch (this) {
          case LATEST -> times.leavingAtMost(1, owed - 1, now);
          case ALL -> times.leavingAtMost(LONGEST_CATCH_UP, owed - 1, now);
          case NONE -> Math.max(owed - 1, now - GRACE_MILLIS);
        });
  }
}
