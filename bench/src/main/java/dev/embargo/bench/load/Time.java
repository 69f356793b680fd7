package dev.embargo.bench.load;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;

/** The wall clock, which every process of a run shares with PostgreSQL. */
public final class Time {
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final long POLL_MILLIS = 10;

  private Time() {}

  public static long millis() {
    return System.currentTimeMillis();
  }

  public static long micros() {
    Instant now = Instant.now();
    return now.getEpochSecond() * 1_000_000 + now.getNano() / 1_000;
  }

  public static double secondsSince(long micros) {
    return (micros() - micros) / 1e6;
  }

  public static void sleepUntil(long millis) {
    for (long left = millis * 1_000 - micros(); left > 0; left = millis * 1_000 - micros()) {
      LockSupport.parkNanos(left * 1_000);
    }
  }

  /** Waits for a count to reach a goal, however slowly, but fails when it stands still. */
  public static void awaitCount(String what, long goal, Callable<Long> count) throws Exception {
    long last = Long.MIN_VALUE;
    long began = millis();
    long movedAt = began;
    for (long now = count.call(); now < goal; now = count.call()) {
      if (now != last) {
        last = now;
        movedAt = millis();
      } else if (millis() - movedAt > PATIENCE.toMillis()) {
        throw new IllegalStateException("Stuck at %,d of %,d %s".formatted(now, goal, what));
      }
      // Asking costs CPU that is being measured, and a hundredth of the wait is exact enough.
      Thread.sleep(Math.max(POLL_MILLIS, Math.min((millis() - began) / 100, 500)));
    }
  }
}
