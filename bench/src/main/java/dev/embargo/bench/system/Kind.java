package dev.embargo.bench.system;

import java.util.Locale;
import java.util.Set;

/** The systems, in the order of a run: those compared most closely run next to each other. */
public enum Kind {
  QUARTZ(2_000, 100),
  JOBRUNR(20_000, 1_000),
  PLUGIN(100_000, 1_000),
  DB_SCHEDULER(100_000, 1_000),
  BROKER(100_000, 1_000),
  EMBARGO(100_000, 1_000);

  /** The peers that keep messages in the database, as Embargo does. */
  public static final Set<Kind> DURABLE_PEERS = Set.of(QUARTZ, JOBRUNR, DB_SCHEDULER);

  private final int burst;
  private final int steadyRate;

  Kind(int burst, int steadyRate) {
    this.burst = burst;
    this.steadyRate = steadyRate;
  }

  /** The messages in a burst. Slow peers get fewer, or they would take most of the run. */
  public int burst() {
    return burst;
  }

  /** So far behind the best peer that a second run of them would decide nothing. */
  public boolean isSlow() {
    return this == QUARTZ || this == JOBRUNR;
  }

  public int steadyRate() {
    return steadyRate;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
