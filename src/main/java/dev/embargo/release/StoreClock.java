package dev.embargo.release;

import dev.embargo.store.ClockReading;
import jakarta.inject.Singleton;

/** The best guess at PostgreSQL's clock, for deciding how long to sleep and for nothing else. */
@Singleton
final class StoreClock {
  private final long originNanos = System.nanoTime();
  private double atOrigin = Double.NEGATIVE_INFINITY;

  /**
   * A slow answer bounds the clock only loosely, so the guess moves just as far as a reading
   * forces.
   */
  synchronized void learn(ClockReading reading) {
    boolean ahead = atOrigin > reading.latestAt(originNanos);
    atOrigin =
        ahead
            ? reading.earliestAt(originNanos)
            : Math.max(atOrigin, reading.earliestAt(originNanos));
  }

  /** Epoch milliseconds; minus infinity before the first reading. */
  synchronized double now() {
    return atOrigin + (System.nanoTime() - originNanos) / 1e6;
  }
}
