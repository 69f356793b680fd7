package dev.embargo.control;

import dev.embargo.store.HeldTimers;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What will become of the messages that a pause or a rate limit is holding back.
 *
 * @param throughAt when the last will have left or expired; null while paused
 * @param expiring how many windows will close first; null while paused
 * @param estimated whether part of the backlog was sampled and not counted
 */
public record BacklogForecast(
    long waiting, @Nullable Instant throughAt, @Nullable Long expiring, boolean estimated) {
  static BacklogForecast paused(List<HeldTimers.Run> backlog, boolean estimated) {
    return new BacklogForecast(count(backlog), null, null, estimated);
  }

  /** Plays the backlog through. A message that expires uses none of the rate. */
  static BacklogForecast paced(
      List<HeldTimers.Run> backlog,
      boolean estimated,
      long now,
      double paidUntil,
      double perSecond) {
    double each = 1000 / perSecond;
    double turn = Math.max((double) now, paidUntil + each);
    double through = (double) now;
    long expiring = 0;
    for (HeldTimers.Run run : backlog) {
      long leaving =
          (long)
              Math.max(0, Math.min(run.count(), Math.ceil(((double) run.endsAt() - turn) / each)));
      turn += (double) leaving * each;
      expiring += run.count() - leaving;
      through = Math.max(through, leaving < run.count() ? (double) run.endsAt() : turn - each);
    }
    return new BacklogForecast(
        count(backlog), Instant.ofEpochMilli((long) through), expiring, estimated);
  }

  private static long count(List<HeldTimers.Run> backlog) {
    return backlog.stream().mapToLong(HeldTimers.Run::count).sum();
  }
}
