package dev.embargo.ops;

import dev.embargo.loop.Loops;
import dev.embargo.store.Database;
import dev.embargo.store.sealing.Keyring;
import dev.embargo.store.sealing.Resealing;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import org.jboss.logging.Logger;

/**
 * Moves what is stored to the current encryption key, in the background. Replicas share the work.
 */
@Singleton
final class Resealer {
  private static final Logger LOG = Logger.getLogger(Resealer.class);
  private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(5);
  private static final Duration GONE_AFTER = Duration.ofSeconds(12);
  private static final Duration BETWEEN_COUNTS = Duration.ofSeconds(30);

  private final Database database;
  private final Keyring keys;
  private final Loops loops;

  /** NaN until it has been counted. */
  private volatile double remaining;

  private List<String> waitingFor = List.of();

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
    loops.start("resealer", this::work);
  }

  /** Otherwise replicas would undo each other's work, or seal what another must still read. */
  private boolean allEncryptAlike() {
    List<String> others = database.statements(tx -> Resealing.otherFirstKeys(tx, GONE_AFTER));
    if (keys.hasKeys() && !others.isEmpty() && !others.equals(waitingFor)) {
      LOG.infof(
          "Nothing is moved to encryption key %s while replicas run with first key %s",
          keys.currentName(), String.join(" or ", others));
    }
    waitingFor = others;
    return others.isEmpty();
  }

  private void work() {
    if (!allEncryptAlike() || !keys.hasKeys()) {
      loops.pause(BETWEEN_LOOKS);
      return;
    }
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
    while (left > 0 && !loops.isStopping() && allEncryptAlike()) {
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
