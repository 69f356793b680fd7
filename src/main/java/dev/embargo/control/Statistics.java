package dev.embargo.control;

import dev.embargo.message.Scope;
import dev.embargo.store.ClockReading;
import dev.embargo.store.Database;
import dev.embargo.store.lookup.Counts;
import dev.embargo.store.lookup.FailureIndex;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;

/** Counts, none of which scans the store. */
@Singleton
public final class Statistics {
  /** The state of the store at a moment. The counts are of the messages that are still kept. */
  public record Stats(
      Instant at,
      Map<String, Long> counts,
      int retrying,
      Counts.Overdue overdue,
      double releasedPerSecond,
      Counts.Lateness latenessMillis) {}

  private static final int MOST_RETRYING_COUNTED = 10_000;

  private final Database database;
  private final Counts counts;

  Statistics(Database database, Counts counts) {
    this.database = database;
    this.counts = counts;
  }

  public Stats stats(Scope scope) {
    return database.transaction(tx -> {
      long now = ClockReading.now(tx);
      Map<String, Long> byState = new LinkedHashMap<>();
      counts.byState(tx, scope).forEach((state, count) -> byState.put(state.label(), count));
      return new Stats(
          Instant.ofEpochMilli(now),
          byState,
          FailureIndex.retrying(tx, scope, MOST_RETRYING_COUNTED),
          counts.overdue(tx, scope, now),
          counts.releaseRate(tx, scope, now),
          counts.lateness(tx, scope, now));
    });
  }
}
