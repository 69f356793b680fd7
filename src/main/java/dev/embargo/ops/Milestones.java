package dev.embargo.ops;

import dev.embargo.admission.AdmissionResult;
import dev.embargo.admission.Admitted;
import dev.embargo.loop.Loops;
import dev.embargo.message.State;
import dev.embargo.store.Database;
import dev.embargo.store.messages.Ended;
import dev.embargo.store.messages.Milestone;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * Passes each message's acceptance and end to the log and the traces, if either wants it. Ends are
 * looked up afterwards, so that a release neither holds envelopes nor waits for a report.
 */
@Singleton
final class Milestones {
  /** Few enough for the heap when every envelope is as large as it may be. */
  private static final int MOST_PER_LOOKUP = 250;

  private static final Duration IDLE_WAIT = Duration.ofMillis(250);

  private final Database database;
  private final Traces traces;
  private final MessageLog log;
  private final EndedQueue waiting = new EndedQueue();

  Milestones(Database database, Traces traces, MessageLog log) {
    this.database = database;
    this.traces = traces;
    this.log = log;
  }

  void admitted(@Observes Admitted batch) {
    if (isWanted(State.SCHEDULED)) {
      long took = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - batch.beganNanos());
      for (AdmissionResult result : batch.results()) {
        if (result instanceof AdmissionResult.Stored stored) {
          report(Milestone.accepted(stored.message(), took));
        }
      }
    }
  }

  void ended(@Observes Ended ended) {
    if (isWanted(ended.state())) {
      waiting.offer(ended);
    }
  }

  void start(@Observes StartupEvent event, Loops loops) {
    loops.start("milestones", this::reportWaiting);
  }

  private void reportWaiting() throws InterruptedException {
    for (Ended ended : waiting.take(MOST_PER_LOOKUP, IDLE_WAIT)) {
      database
          .statements(tx -> Milestone.ends(tx, ended.ids(), ended.state()))
          .forEach(this::report);
    }
  }

  private boolean isWanted(State state) {
    return traces.areOn() || log.wants(state);
  }

  private void report(Milestone milestone) {
    traces.add(milestone);
    log.add(milestone);
  }
}
