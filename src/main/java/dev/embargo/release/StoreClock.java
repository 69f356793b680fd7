package dev.embargo.release;

import dev.embargo.store.ClockReading;

/**
 * A guess at what PostgreSQL's clock will show to a statement that is sent now, for deciding how
 * long to sleep and for nothing else. It goes by the statement that got there fastest, so that a
 * claim which is sent by it arrives neither before the due time nor a whole round trip after.
 */
final class StoreClock {
  /** How fast the two clocks may run apart. */
  private static final double DRIFT = 1e-4;

  /** A claim that comes too early costs two round trips. */
  private static final double MARGIN_MILLIS = 0.05;

  private final long originNanos = System.nanoTime();
  private double atOrigin = Double.NEGATIVE_INFINITY;
  private long learntNanos = originNanos;

  synchronized void learn(ClockReading reading) {
    double latest = reading.latestAt(originNanos);
    double drifted = atOrigin + DRIFT * Math.max(0, reading.askedNanos() - learntNanos) / 1e6;
    atOrigin = drifted < reading.earliestAt(originNanos) ? latest : Math.min(latest, drifted);
    learntNanos = reading.askedNanos();
  }

  /** Epoch milliseconds; minus infinity before the first reading. */
  synchronized double now() {
    return atOrigin - MARGIN_MILLIS + (System.nanoTime() - originNanos) / 1e6;
  }
}
