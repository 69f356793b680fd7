package dev.embargo.recurring;

import dev.embargo.message.Timing;
import dev.embargo.message.Window;
import java.util.Objects;

/** Counts the times of schedules in intervals, with a bounded amount of work. */
final class ComingTimes {
  private final long[] bounds;
  private final long[] counts;
  private int stepsLeft;

  /** The bounds are epoch milliseconds: each interval's beginning, and the end of the last. */
  ComingTimes(long[] bounds, int mostSteps) {
    this.bounds = bounds;
    this.counts = new long[bounds.length - 1];
    this.stepsLeft = mostSteps;
  }

  /**
   * Adds the times from {@code from} on. An interval's are worked out, a cron text's are walked.
   */
  void add(Timing timing, long since, long from) {
    Recurrence times = new Recurrence(timing, since);
    Long every = timing.every();
    long last = Objects.requireNonNullElse(timing.endAt(), Window.NEVER);
    long time = times.next(Math.max(from, bounds[0]) - 1);
    for (int i = 0; i < counts.length; i++) {
      while (time < bounds[i + 1] && stepsLeft-- > 0) {
        long until = every == null ? time : Math.min(bounds[i + 1] - 1, last);
        counts[i] += every == null ? 1 : (until - time) / every + 1;
        time = times.next(until);
      }
    }
  }

  long in(int interval) {
    return counts[interval];
  }

  boolean isComplete() {
    return stepsLeft >= 0;
  }
}
