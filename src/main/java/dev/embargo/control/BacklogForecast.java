package dev.embargo.control;

import dev.embargo.message.OpenTimes;
import dev.embargo.message.Window;
import dev.embargo.store.release.HeldTimers;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What will become of the messages that a pause, open hours or a rate limit are holding back.
 *
 * @param throughAt when the last will have left or expired; null if no end is in sight
 * @param expiring how many windows will close first; null if no end is in sight
 * @param estimated whether part of the backlog was sampled and not counted
 */
public record BacklogForecast(
    long waiting, @Nullable Instant throughAt, @Nullable Long expiring, boolean estimated) {
  /** A slow rate could spread a backlog over millions of openings. */
  private static final int MOST_OPENINGS = 2_000;

  /**
   * Plays the backlog through. A message that expires uses none of the rate.
   *
   * @param perSecond infinite if there is no limit
   */
  static BacklogForecast of(
      List<HeldTimers.Run> backlog,
      boolean estimated,
      long now,
      OpenTimes times,
      double paidUntil,
      double perSecond) {
    long waiting = backlog.stream().mapToLong(HeldTimers.Run::count).sum();
    BacklogForecast endless = new BacklogForecast(waiting, null, null, estimated);
    double each = 1000 / perSecond;
    double turn = Math.max((double) now, paidUntil + each);
    OpenTimes.Span span = times.spanFrom((long) turn);
    if (span.from() == Window.NEVER) {
      return endless;
    }
    int openings = 1;
    double through = (double) now;
    long expiring = 0;
    for (HeldTimers.Run run : backlog) {
      long left = run.count();
      while (left > 0) {
        if (turn >= (double) span.until()) {
          span = times.spanFrom((long) turn);
          if (span.from() == Window.NEVER || ++openings > MOST_OPENINGS) {
            return endless;
          }
        }
        turn = Math.max(turn, (double) span.from());
        if (turn >= (double) run.endsAt()) {
          expiring += left;
          through = Math.max(through, (double) run.endsAt());
          break;
        }
        double time = (double) Math.min(run.endsAt(), span.until()) - turn;
        long leaving = Math.min(left, (long) Math.ceil(time / each));
        turn += (double) leaving * each;
        left -= leaving;
        through = Math.max(through, turn - each);
      }
    }
    return new BacklogForecast(waiting, Instant.ofEpochMilli((long) through), expiring, estimated);
  }

  BacklogForecast plus(BacklogForecast other) {
    if (other.waiting == 0) {
      return this;
    }
    long both = waiting + other.waiting;
    boolean sampled = estimated || other.estimated;
    if (throughAt == null
        || other.throughAt == null
        || expiring == null
        || other.expiring == null) {
      return new BacklogForecast(both, null, null, sampled);
    }
    return new BacklogForecast(
        both,
        throughAt.isAfter(other.throughAt) ? throughAt : other.throughAt,
        expiring + other.expiring,
        sampled);
  }
}
