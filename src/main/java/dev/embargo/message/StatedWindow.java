package dev.embargo.message;

import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/**
 * What a producer said about the window, before a clock has been asked.
 *
 * @param start the latest stated start, if any
 * @param delay the longest stated delay in milliseconds; zero for none
 * @param saysNow whether a delay of zero is stated, which a negated one is not
 * @param end the earliest stated end, if any; {@link Window#NEVER} when it says never
 */
public record StatedWindow(
    @Nullable Moment start, long delay, boolean saysNow, @Nullable Moment end) {
  public static final StatedWindow NONE = new StatedWindow(null, 0, false, null);

  /** A time with where it came from, so that a refusal can name it. */
  public record Moment(long millis, String field, Object value) {}

  public StatedWindow withStart(String field, Object value, @Nullable ZoneId zone) {
    Long millis = Times.startIfSet(field, value, zone);
    return millis == null || (start != null && start.millis() >= millis)
        ? this
        : new StatedWindow(new Moment(millis, field, value), delay, saysNow, end);
  }

  public StatedWindow withDelay(String field, Object value) {
    long millis = Delays.millis(field, value);
    return new StatedWindow(
        start, Math.max(delay, millis), saysNow || (millis == 0 && !Delays.isNegative(value)), end);
  }

  public StatedWindow withEnd(String field, Object value, @Nullable ZoneId zone) {
    Long millis = Times.endIfSet(field, value, zone);
    return millis == null || (end != null && end.millis() <= millis)
        ? this
        : withEnd(new Moment(millis, field, value));
  }

  public StatedWindow withEnd(@Nullable Moment other) {
    return new StatedWindow(start, delay, saysNow, other);
  }

  public boolean statesStart() {
    return start != null || delay > 0 || saysNow;
  }

  /** Whether all that it says of the start is a delay of zero. */
  public boolean startsAtOnce() {
    return saysNow && start == null && delay == 0;
  }

  /**
   * The window for a message that arrived within the millisecond {@code arrival}.
   *
   * @param otherwise gives each end that is not stated
   */
  public Window resolve(long arrival, Window otherwise) {
    if (start != null && start.millis() - arrival > Delays.LONGEST) {
      throw Refusal.invalid(start.field(), start.value(), "is more than 100 years ahead");
    }
    if (start != null && end != null && start.millis() >= end.millis()) {
      throw Refusal.invalid(
          end.field(), end.value(), "must be later than the start, " + start.field());
    }
    long from = startsAtOnce() ? arrival : statesStart() ? Long.MIN_VALUE : otherwise.start();
    if (start != null) {
      from = start.millis();
    }
    if (delay > 0) {
      // The arrival was rounded down, and a start rounds up.
      from = Math.max(from, arrival + 1 + delay);
    }
    return new Window(from, end == null ? otherwise.end() : end.millis());
  }
}
