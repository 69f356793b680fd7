package dev.embargo.recurring;

import static dev.embargo.control.Intervals.MINUTE;

import dev.embargo.control.Intervals;
import dev.embargo.message.Scope;
import dev.embargo.store.ClockReading;
import dev.embargo.store.Database;
import dev.embargo.store.Tx;
import dev.embargo.store.lookup.Counts;
import dev.embargo.store.recurring.ScheduleRow;
import dev.embargo.store.recurring.ScheduleTable;
import jakarta.inject.Singleton;
import java.math.BigInteger;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Says what falls due when: stored messages, and the coming times of recurring schedules. */
@Singleton
public final class Forecasts {
  /**
   * What falls due in {@code [from, to)}.
   *
   * @param count scheduled messages
   * @param recurring occurrences that are not yet stored
   */
  public record Interval(Instant from, Instant to, long count, long recurring) {}

  /** The intervals in order, the empty ones too, and whether all occurrences were counted. */
  public record Forecast(List<Interval> items, boolean complete) {}

  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Stored(List<Long> bounds, long[] counts, List<ScheduleRow> schedules) {}

  private static final int MOST_SCHEDULES = 2_000;
  private static final int MOST_STEPS = 100_000;

  private final Database database;
  private final Counts counts;

  Forecasts(Database database, Counts counts) {
    this.database = database;
    this.counts = counts;
  }

  /** {@link Intervals} has the defaults. */
  public Forecast of(
      Scope scope, @Nullable Long from, @Nullable Long to, @Nullable Long interval, ZoneId zone) {
    Stored stored =
        database.transaction(tx ->
            read(
                tx,
                scope,
                Intervals.bounds(from == null ? ClockReading.now(tx) : from, to, interval, zone)));
    long[] bounds = stored.bounds().stream().mapToLong(minute -> minute * MINUTE).toArray();
    ComingTimes coming = new ComingTimes(bounds, MOST_STEPS);
    stored.schedules().stream()
        .limit(MOST_SCHEDULES)
        .filter(schedule -> schedule.progress().nextAt() < bounds[bounds.length - 1])
        .forEach(schedule ->
            coming.add(
                schedule.definition().timing(), schedule.since(), schedule.progress().nextAt()));
    return new Forecast(
        IntStream.range(0, bounds.length - 1)
            .mapToObj(i ->
                new Interval(
                    Instant.ofEpochMilli(bounds[i]),
                    Instant.ofEpochMilli(bounds[i + 1]),
                    stored.counts()[i],
                    coming.in(i)))
            .toList(),
        coming.isComplete() && stored.schedules().size() <= MOST_SCHEDULES);
  }

  /** Reads the totals in the longest steps that no interval cuts in two. */
  private Stored read(Tx tx, Scope scope, List<Long> bounds) {
    int intervals = bounds.size() - 1;
    long first = bounds.getFirst();
    long step =
        bounds.stream()
            .limit(Math.max(2, intervals))
            .map(minute -> BigInteger.valueOf(minute - first))
            .reduce(BigInteger.ZERO, BigInteger::gcd)
            .longValue();
    long[] due = new long[intervals];
    counts
        .dueByStep(tx, scope, first, bounds.get(intervals), step)
        .forEach((number, count) -> {
          int found = Collections.binarySearch(bounds, first + number * step);
          due[found < 0 ? -found - 2 : found] += count;
        });

    return new Stored(bounds, due, ScheduleTable.page(tx, scope, null, MOST_SCHEDULES + 1));
  }
}
