package dev.embargo.bench.scenario;

import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;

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
  SNAPSHOT,
  SEALED,
  STUCK,
  REFUSED,
  CROWD,
  UNROUTABLE,
  LIMITS,
  HOURS,
  EXCHANGES,
  CLOSING,
  BACKOFF,
  DISTANCE,
  TRANSFERS,
  CONTENTION,
  LISTING,
  EXPORT,
  FLOOD,
  GATEWAY;

  public static Set<Scenario> inSmokeRun() {
    Set<Scenario> some = EnumSet.range(STUCK, FLOOD);
    some.addAll(Set.of(GATEWAY, BURST, REST));
    return some;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
