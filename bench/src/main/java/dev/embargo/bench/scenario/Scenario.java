package dev.embargo.bench.scenario;

import java.util.Locale;

/** What can be measured. bench/README.md describes each. */
public enum Scenario {
  BURST,
  STEADY,
  REST,
  LOOKUPS,
  STARTUP,
  CONSOLE,
  IDLE,
  KEYED,
  BULK,
  RETRY,
  SHAPES,
  FAIRNESS,
  EXPIRY,
  SOURCE,
  OUTBOX,
  SCHEDULES,
  LIMIT,
  RETENTION,
  SNAPSHOT;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
