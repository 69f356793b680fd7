package dev.embargo.recurring;

import dev.embargo.message.Delays;
import dev.embargo.message.Refusal;
import dev.embargo.message.Times;
import dev.embargo.message.Timing;
import dev.embargo.message.Window;
import dev.embargo.store.recurring.ScheduleRow;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The times of one schedule, in epoch milliseconds. It needs no clock and no database. */
public final class Recurrence {
  static final long SHORTEST_INTERVAL = 1_000;

  private static final long LARGEST_CHANGE = 3_600_000;

  private final LongUnaryOperator unbounded;
  private final long first;
  private final long last;

  /** An interval with no start counts from {@code since}. */
  Recurrence(Timing timing, long since) {
    first = Objects.requireNonNullElse(timing.startAt(), since + 1);
    last = Objects.requireNonNullElse(timing.endAt(), Window.NEVER);
    if (timing.cron() != null) {
      Cron cron = new Cron(timing.cron());
      ZoneId zone = Times.zone("zone", timing.zone());
      unbounded = after -> cron.next(after, zone);
    } else {
      long every = Objects.requireNonNull(timing.every());
      long origin = Objects.requireNonNullElse(timing.startAt(), since);
      unbounded = after -> after + every - Math.floorMod(after - origin, every);
    }
  }

  /** Reads a timing as a person writes it. */
  public static Timing read(
      @Nullable String cron,
      @Nullable String every,
      @Nullable String zoneName,
      @Nullable String startAt,
      @Nullable String endAt) {
    if ((cron == null) == (every == null)) {
      throw Refusal.invalid(
          "cron", cron, cron == null ? "is required, or else every" : "cannot go with every");
    }
    if (cron != null) {
      Cron.refuseIfAmbiguous(cron);
    }
    Long interval = every == null ? null : Delays.millis("every", every);
    if (interval != null && interval < SHORTEST_INTERVAL) {
      throw Refusal.invalid(
          "every", every, "must be at least 1s; a number without a unit is milliseconds");
    }
    ZoneId zone = zoneName == null ? null : Times.zone("zone", zoneName);
    Long start = startAt == null ? null : Times.startIfSet("startAt", startAt, zone);
    long end =
        Objects.requireNonNullElse(
            endAt == null ? null : Times.endIfSet("endAt", endAt, zone), Window.NEVER);
    if (start != null && end < start) {
      throw Refusal.invalid("endAt", endAt, "must not be before startAt");
    }
    return new Timing(
        cron,
        interval,
        zone == null ? "UTC" : zone.getId(),
        start,
        end == Window.NEVER ? null : end);
  }

  /** The first time after a moment, or {@link Window#NEVER}. */
  long next(long after) {
    long next = unbounded.applyAsLong(Math.max(after, first - 1));
    return next <= last ? next : Window.NEVER;
  }

  /**
   * A time that was worked out earlier, or the one up to an hour after it that newer zone rules put
   * in its place. It would otherwise fire early, and then again.
   */
  long corrected(long planned) {
    long next = next(planned - 1);
    return next - planned <= LARGEST_CHANGE ? next : planned;
  }

  /** Up to {@code most} times in {@code (after, until]}. */
  List<Long> between(long after, long until, int most) {
    return LongStream.iterate(
            next(after), time -> time <= until && time != Window.NEVER, this::next)
        .limit(most)
        .boxed()
        .toList();
  }

  /**
   * The earliest moment from {@code after} on that leaves at most {@code most} times up to {@code
   * until}. It is found by halving, since an outage can span millions of times.
   */
  long leavingAtMost(int most, long after, long until) {
    long tooEarly = after - 1;
    long lateEnough = Math.max(after, until);
    for (long tried = after; tooEarly + 1 < lateEnough; tried = (tooEarly + lateEnough) / 2) {
      if (between(tried, until, most + 1).size() > most) {
        tooEarly = tried;
      } else {
        lateEnough = tried;
      }
    }
    return lateEnough;
  }

  void refuseIfNoneAfter(long now) {
    long next = unbounded.applyAsLong(Math.max(now, first - 1));
    if (next == Window.NEVER) {
      throw Refusal.invalid(
          "cron", null, "names no day that is still to come, so it can never fire");
    }
    if (next > last) {
      throw Refusal.invalid(
          "endAt", null, "comes before the schedule's next time, so it can never fire");
    }
    if (next - now > Delays.LONGEST) {
      throw Refusal.invalid("startAt", null, "puts the first time more than 100 years ahead");
    }
  }

  static Recurrence of(ScheduleRow schedule) {
    return new Recurrence(schedule.definition().timing(), schedule.since());
  }
}
