package dev.embargo.harness;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ThrowingRunnable;

/**
 * Waiting, with one limit that is generous enough for a loaded machine. -Dpatience=10 lowers it.
 */
public final class Wait {
  public static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("patience", 60));

  private Wait() {}

  public static void until(String what, Callable<Boolean> condition) {
    patiently().alias(what).until(condition);
  }

  public static void untilAsserted(ThrowingRunnable assertions) {
    patiently().untilAsserted(assertions);
  }

  /** For a test in which the clock itself is the condition, such as a window closing. */
  public static void untilPast(Instant moment) {
    while (!Instant.now().isAfter(moment)) {
      Unchecked.run(() -> Thread.sleep(10));
    }
  }

  /** A moment from now, in whole milliseconds as the service keeps it. */
  public static Instant inSeconds(double seconds) {
    return Instant.now().truncatedTo(ChronoUnit.MILLIS).plusMillis(Math.round(seconds * 1000));
  }

  private static ConditionFactory patiently() {
    return Awaitility.await()
        .pollInSameThread()
        .dontCatchUncaughtExceptions()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(50))
        .atMost(PATIENCE);
  }
}
