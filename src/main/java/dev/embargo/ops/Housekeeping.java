package dev.embargo.ops;

import static io.quarkus.scheduler.Scheduled.ConcurrentExecution.SKIP;

import dev.embargo.config.Settings;
import dev.embargo.config.VirtualHosts;
import dev.embargo.loop.Loops;
import dev.embargo.loop.Unavailable;
import dev.embargo.message.Ending;
import dev.embargo.store.Database;
import dev.embargo.store.Locks;
import dev.embargo.store.Tx;
import dev.embargo.store.intake.KeyOrderTable;
import dev.embargo.store.lookup.Counts;
import dev.embargo.store.lookup.ReadingTable;
import dev.embargo.store.messages.KeyVersionTable;
import dev.embargo.store.messages.Retention;
import dev.embargo.store.messages.TimerTable;
import dev.embargo.store.release.RuleTable;
import dev.embargo.store.transfer.ImportReceipts;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.scheduler.Scheduled;
import io.quarkus.scheduler.Scheduler;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.function.Function;
import org.jboss.logging.Logger;

/**
 * The chores. Every replica does them once it has started, since the start needs their connection.
 */
@Singleton
final class Housekeeping {
  private static final Logger LOG = Logger.getLogger(Housekeeping.class);
  private static final int STEP = 2_000;

  /** Covers a timer that a release had in hand when its window closed. */
  private static final long CLOSED_LOOK_BACK_MILLIS = 30_000;

  private final Database database;
  private final Counts counts;
  private final Loops loops;
  private final Duration retention;
  private final VirtualHosts hosts;

  /** An old snapshot keeps ended timers in the index, so the search for closed windows moves on. */
  private volatile long closedSince = Long.MIN_VALUE;

  Housekeeping(
      Database database, Counts counts, Loops loops, Settings settings, VirtualHosts hosts) {
    this.database = database.forChores();
    this.counts = counts;
    this.loops = loops;
    this.hosts = hosts;
    this.retention = settings.retention();
  }

  /** Quarkus would start chores until the last moment, when they find no beans. */
  void stop(@Observes @Priority(0) ShutdownEvent event, Scheduler scheduler) {
    scheduler.pause();
  }

  /** Windows close whether or not anything can be released, as during a pause or an outage. */
  @Scheduled(
      every = "1s",
      concurrentExecution = SKIP,
      skipExecutionIf = Scheduled.ApplicationNotRunning.class)
  void expire() {
    chore(() -> {
      TimerTable.Closed closed =
          database.statements(tx -> TimerTable.anyClosed(tx, closedSince, hosts));
      if (closed.any()) {
        inSteps(tx -> {
          long[] ids = TimerTable.lockClosed(tx, closedSince, hosts, STEP);
          TimerTable.end(tx, ids, Ending.CLOSED);
          return ids.length;
        });
      }
      closedSince = closed.now() - CLOSED_LOOK_BACK_MILLIS;
    });
  }

  @Scheduled(
      every = "5s",
      concurrentExecution = SKIP,
      skipExecutionIf = Scheduled.ApplicationNotRunning.class)
  void forget() {
    chore(() -> inSteps(tx -> Retention.purgeMessages(tx, retention, STEP)));
  }

  @Scheduled(
      every = "5s",
      concurrentExecution = SKIP,
      skipExecutionIf = Scheduled.ApplicationNotRunning.class)
  void foldCounts() {
    chore(() -> counts.fold(database));
  }

  @Scheduled(
      every = "3s",
      concurrentExecution = SKIP,
      skipExecutionIf = Scheduled.ApplicationNotRunning.class)
  void evictFrozenReplicas() {
    chore(() -> {
      if (database.statements(Locks::evictFrozen) > 0) {
        LOG.warn("Ended a database session of a replica that had stopped answering");
      }
    });
  }

  @Scheduled(
      every = "30s",
      concurrentExecution = SKIP,
      skipExecutionIf = Scheduled.ApplicationNotRunning.class)
  void tidy() {
    chore(() -> {
      database.statements(Retention::purgeTimerChanges);
      inSteps(tx -> KeyOrderTable.purge(tx, STEP));
      inSteps(tx -> ReadingTable.purge(tx, retention, STEP));
      inSteps(tx -> ImportReceipts.purge(tx, STEP));
      inSteps(tx -> KeyVersionTable.purge(tx, retention, STEP));
      if (database.statements(RuleTable::anySpent)) {
        database.change(tx -> {
          Locks.rules(tx);
          RuleTable.clearSpent(tx);
        });
      }
    });
  }

  /** Starts the moving searches from their beginnings, in case one has stepped over something. */
  @Scheduled(
      every = "5m",
      delayed = "5m",
      concurrentExecution = SKIP,
      skipExecutionIf = Scheduled.ApplicationNotRunning.class)
  void sweep() {
    closedSince = Long.MIN_VALUE;
    chore(() -> database.statements(counts::sweep));
  }

  private void inSteps(Function<Tx, Integer> step) {
    boolean more = true;
    while (more && !loops.isStopping()) {
      more = database.transaction(step) == STEP;
    }
  }

  private void chore(Runnable chore) {
    try {
      if (database.trouble() == null && !loops.isStopping()) {
        chore.run();
      }
    } catch (Unavailable alreadyLogged) {
      LOG.debug("A chore waits for the database", alreadyLogged);
    }
  }
}
