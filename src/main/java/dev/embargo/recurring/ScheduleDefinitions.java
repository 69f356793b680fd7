package dev.embargo.recurring;

import dev.embargo.message.Delays;
import dev.embargo.message.Refusal;
import dev.embargo.message.Timing;
import dev.embargo.store.recurring.ScheduleRow;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Checks the definition of a schedule, whether a request or an export states it. */
public final class ScheduleDefinitions {
  private ScheduleDefinitions() {}

  /**
   * Refuses the first field that is wrong.
   *
   * @param window a number of milliseconds, or a duration as text
   * @param message gives its JSON or refuses, once the other fields have passed
   */
  public static ScheduleRow.Definition of(
      Timing timing, @Nullable Object window, @Nullable String missed, Supplier<String> message) {
    Long length = window == null ? null : Delays.millis("window", window);
    if (length != null && length <= 0) {
      throw Refusal.invalid("window", window, "must be longer than zero; leave it out for no end");
    }
    return new ScheduleRow.Definition(timing, length, Missed.of(missed).label(), message.get());
  }
}
