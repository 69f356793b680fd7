package dev.embargo.ops;

import dev.embargo.loop.Loops;
import dev.embargo.store.Database;
import dev.embargo.store.sealing.Keyring;
import dev.embargo.store.sealing.Resealing;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import org.jboss.logging.Logger;

/**
 * Moves what is stored to the current encryption key, in the background. Replicas share the work.
 */
@Singleton
final class Resealer {
  private static final Logger LOG = Logger.getLogger(Resealer.class);
  private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(5);
  private static final Duration BETWEEN_COUNTS = Duration.ofSeconds(30);

  private final Database database;
  private final Keyring keys;
  private final Loops loops;

  /** NaN until it has been counted. */
  private volatile double remaining;

  Resealer(Database database, Keyring keys, Loops loops) {
    this.database = database.forChores();
    this.keys = keys;
    this.loops = loops;
    this.remaining = keys.hasKeys() ? Double.NaN : 0;
  }

  void start(@Observes StartupEvent event, Gauges gauges) {
    gauges.gauge(
        "embargo.encryption.remaining.rows",
        "Rows that are not yet under the first encryption key",
        () -> remaining);
    if (keys.hasKeys()) {
      loops.start("resealer", this::work);
    }
  }

  private void work() {
    long left =
        database.statements(Resealing::remainders).stream()
            .mapToLong(Resealing.Remainder::rows)
            .sum();
    if (left > 0) {
      LOG.infof("%d rows are not yet under encryption key %s", left, keys.currentName());
    } else if (remaining != 0) {
      LOG.infof("Everything is under encryption key %s", keys.currentName());
    }
    remaining = left;
    long countAt = System.nanoTime() + BETWEEN_COUNTS.toNanos();
    while (left > 0 && !loops.isStopping()) {
      long began = System.nanoTime();
      int moved = database.transaction(Resealing::step);
      if (moved == 0) {
        break;
      }
      left -= moved;
      if (left <= 0 || began - countAt > 0) {
        return;
      }
      remaining = left;
      // Leaves at least half the time to intake and release.
      loops.pause(Duration.ofNanos(System.nanoTime() - began));
    }
    loops.pause(BETWEEN_LOOKS);
  }
}
