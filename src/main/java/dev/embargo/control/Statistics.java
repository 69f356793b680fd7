package dev.embargo.control;

import dev.embargo.message.Refusal;
import dev.embargo.store.ClockReading;
import dev.embargo.store.Counts;
import dev.embargo.store.Database;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Counts and forecasts, none of which scans the store. */
@Singleton
public final class Statistics {
  /** The state of the store at a moment. The counts are of the messages that are still kept. */
  public record Stats(
      Instant at,
      Map<String, Long> counts,
      Counts.Overdue overdue,
      double releasedPerSecond,
      Counts.Lateness latenessMillis) {}

  /** How many scheduled messages fall due in {@code [from, to)}. */
  public record Interval(Instant from, Instant to, long count) {}

  private static final long MINUTE = 60_000;
  private static final int MOST_INTERVALS = 2_000;
  private static final int USUAL_INTERVALS = 60;

  private final Database database;
  private final Counts counts;

  Statistics(Database database, Counts counts) {
    this.database = database;
    this.counts = counts;
  }

  /** For one tenant, or with null for all. */
  public Stats stats(@Nullable String tenant) {
    return database.transaction(
        tx -> {
          long now = ClockReading.now(tx);
          Map<String, Long> byState = new LinkedHashMap<>();
          counts.byState(tx, tenant).forEach((state, count) -> byState.put(state.label(), count));
          return new Stats(
              Instant.ofEpochMilli(now),
              byState,
              counts.overdue(tx, tenant, now),
              counts.releaseRate(tx, tenant, now),
              counts.lateness(tx, tenant, now));
        });
  }

  /** By default the next day, in about 60 intervals. Times are widened to whole minutes. */
  public List<Interval> forecast(
      @Nullable String tenant,
      @Nullable Long from,
      @Nullable Long to,
      @Nullable Long intervalMillis) {
    if (intervalMillis != null && (intervalMillis < MINUTE || intervalMillis % MINUTE != 0)) {
      throw Refusal.invalid(
          "interval",
          Duration.ofMillis(intervalMillis),
          "must be whole minutes, such as 1m, 1h or 1d");
    }
    return database.transaction(
        tx -> {
          long first = Math.floorDiv(from == null ? ClockReading.now(tx) : from, MINUTE);
          long minutes =
              to == null ? Duration.ofDays(1).toMinutes() : -Math.floorDiv(-to, MINUTE) - first;
          if (minutes <= 0) {
            throw Refusal.invalid("to", null, "must be later than from, which is now by default");
          }
          long step =
              intervalMillis == null
                  ? (minutes + USUAL_INTERVALS - 1) / USUAL_INTERVALS
                  : intervalMillis / MINUTE;
          long intervals = (minutes + step - 1) / step;
          if (intervals > MOST_INTERVALS) {
            throw Refusal.invalid(
                "interval",
                null,
                "must be longer: a forecast has at most " + MOST_INTERVALS + " intervals");
          }
          Map<Long, Long> due = counts.dueByStep(tx, tenant, first, first + minutes, step);
          return LongStream.range(0, intervals)
              .mapToObj(
                  i ->
                      new Interval(
                          Instant.ofEpochMilli((first + i * step) * MINUTE),
                          Instant.ofEpochMilli(
                              (first + Math.min((i + 1) * step, minutes)) * MINUTE),
                          due.getOrDefault(i, 0L)))
              .toList();
        });
  }
}
