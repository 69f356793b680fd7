package dev.embargo.message;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The time {@code [start, end)} in which a message may be published, in epoch milliseconds. */
public record Window(long start, long end) {
  public static final long NEVER = Long.MAX_VALUE;

  /** Stands for a window whose start could not be read, and so may lie any time ahead. */
  public static final Window UNREADABLE = new Window(NEVER, NEVER);

  public static Window of(long start, @Nullable Long end) {
    return new Window(start, end == null ? NEVER : end);
  }

  /** A start or an end as replies give it; null for none. */
  public static @Nullable Instant instant(@Nullable Long millis) {
    return millis == null || millis == NEVER ? null : Instant.ofEpochMilli(millis);
  }

  public boolean hasEnd() {
    return end != NEVER;
  }

  public @Nullable Long endOrNull() {
    return hasEnd() ? end : null;
  }

  public Refusal closed() {
    return new Refusal(
        Refusal.Kind.WINDOW_CLOSED,
        "visibleTo",
        Instant.ofEpochMilli(end),
        "has passed, or comes before the message is due");
  }

  /** Whether no moment of the window is left at or after {@code time}. */
  public boolean isClosedAt(long time) {
    return Math.max(start, time) >= end;
  }
}
