package dev.embargo.recurring;

import dev.embargo.admission.Admission;
import dev.embargo.admission.AdmissionResult;
import dev.embargo.config.VirtualHosts;
import dev.embargo.lifecycle.MessageLocks;
import dev.embargo.lifecycle.Storing;
import dev.embargo.loop.Loops;
import dev.embargo.message.Refusal;
import dev.embargo.message.ScheduleKey;
import dev.embargo.message.State;
import dev.embargo.message.Window;
import dev.embargo.parsing.Instruction;
import dev.embargo.store.ClockReading;
import dev.embargo.store.Database;
import dev.embargo.store.Ids;
import dev.embargo.store.Tx;
import dev.embargo.store.recurring.ScheduleRow;
import dev.embargo.store.recurring.ScheduleTable;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongFunction;

/**
 * Stores each occurrence as a message ahead of its time, and leaves the rest to the timer. A
 * schedule moves on in the transaction that stores its messages, so each is made exactly once.
 */
@Singleton
final class Occurrences {
  private record Occurrence(Instruction message, long lapse) {}

  private record Step(ScheduleRow schedule, List<Occurrence> made, long nextAt, boolean skipped) {}

  private static final long LEAD_MILLIS = 10_000;

  /** Twice what one timing makes, since edited ones of an earlier timing may be among them. */
  private static final int MOST_AHEAD =
      2 * ((int) (LEAD_MILLIS / Recurrence.SHORTEST_INTERVAL) + 1);

  private static final Duration LOOK_EVERY = Duration.ofSeconds(2);
  private static final int MOST_CLAIMED = 200;

  /** Bound a transaction's work and memory; what is left comes with the next. */
  private static final int MOST_MADE = 2_000;

  private static final int MOST_BYTES = 4 << 20;

  private final Database database;
  private final Admission admission;
  private final Templates templates;
  private final VirtualHosts hosts;

  Occurrences(Database database, Admission admission, Templates templates, VirtualHosts hosts) {
    this.database = database.forIntake();
    this.admission = admission;
    this.templates = templates;
    this.hosts = hosts;
  }

  void start(@Observes StartupEvent event, Loops loops) {
    loops.start(
        "schedules",
        () -> {
          if (database.trouble() != null || !makeSome()) {
            loops.pause(LOOK_EVERY);
          }
        });
  }

  private boolean makeSome() {
    return database.statements(tx -> ScheduleTable.millisToNext(tx, hosts)) <= LEAD_MILLIS
        && database.transaction(tx -> {
          long now = ClockReading.now(tx);
          List<ScheduleRow> claimed =
              ScheduleTable.claim(tx, hosts, now + LEAD_MILLIS, MOST_CLAIMED);
          return make(tx, claimed, now, Set.of()) < claimed.size()
              || claimed.size() == MOST_CLAIMED;
        });
  }

  /**
   * Makes what is owed or near, for schedules that are locked, and returns how many of them need
   * nothing more for now.
   *
   * @param taken the message ids of occurrences that are in the store already
   */
  int make(Tx tx, List<ScheduleRow> schedules, long now, Set<String> taken) {
    List<Step> steps = new ArrayList<>();
    List<Instruction> messages = new ArrayList<>();
    long bytes = 0;
    int done = 0;
    for (ScheduleRow schedule : schedules) {
      if (schedule.progress().nextAt() > now + LEAD_MILLIS) {
        done++;
      } else if (messages.size() < MOST_MADE && bytes < MOST_BYTES) {
        try {
          Step step = plan(schedule, now, taken);
          steps.add(step);
          for (Occurrence occurrence : step.made()) {
            messages.add(occurrence.message());
            bytes += occurrence.message().size();
          }
          done += step.nextAt() > now + LEAD_MILLIS ? 1 : 0;
        } catch (Refusal noLongerValid) {
          ScheduleRow.Progress stopped =
              new ScheduleRow.Progress(Window.NEVER, schedule.progress().latestIds());
          ScheduleTable.update(tx, schedule.with(true, noLongerValid.reason(), stopped));
        }
      }
    }
    if (!steps.isEmpty()) {
      record(tx, steps, admission.admit(tx, messages, Admission.Unfit.RECORD).iterator());
      tx.announce(new Skipped(steps.stream().filter(Step::skipped).count()));
    }
    return done;
  }

  private Step plan(ScheduleRow schedule, long now, Set<String> taken) {
    ScheduleRow.Definition definition = schedule.definition();
    Recurrence times = Recurrence.of(schedule);
    Missed policy = Missed.of(definition.missed());
    LongFunction<Instruction> template = templates.occurrences(schedule.key(), definition);
    long owed = times.corrected(schedule.progress().nextAt());
    long first = policy.resumeAt(times, owed, now);
    List<Occurrence> made = new ArrayList<>();
    long time = first;
    for (long bytes = 0; time <= now + LEAD_MILLIS && bytes < MOST_BYTES; ) {
      Instruction message = template.apply(time);
      long next = times.next(time);
      long lapse = policy.lapse(time, next);
      if (!taken.contains(Templates.messageId(schedule.key(), time))) {
        made.add(
            new Occurrence(
                message, lapse == Window.NEVER ? lapse : lapse + templates.releaseMargin()));
      }
      bytes += message.size();
      time = next;
    }
    return new Step(schedule, made, time, first > owed);
  }

  private static void record(Tx tx, List<Step> steps, Iterator<AdmissionResult> results) {
    Map<ScheduleKey, ScheduleRow.Progress> reached = new HashMap<>();
    Map<Long, Long> lapses = new HashMap<>();
    for (Step step : steps) {
      List<Long> ids = new ArrayList<>(step.schedule().progress().latestIds());
      for (Occurrence occurrence : step.made()) {
        if (results.next() instanceof AdmissionResult.Stored stored
            && stored.state() == State.SCHEDULED) {
          ids.add(stored.id());
          if (occurrence.lapse() < stored.message().window().end()) {
            lapses.put(stored.id(), occurrence.lapse());
          }
        }
      }
      reached.put(
          step.schedule().key(),
          new ScheduleRow.Progress(
              step.nextAt(), ids.subList(Math.max(0, ids.size() - MOST_AHEAD), ids.size())));
    }
    ScheduleTable.letLapse(tx, lapses);
    ScheduleTable.advance(tx, reached);
  }

  /**
   * Brings a locked schedule to the present and returns that moment: every time up to it has been
   * dealt with, and none after it is in the store unless someone has touched it. What was made
   * ahead is removed, not cancelled, as the same occurrence may be made again.
   */
  long withdraw(Tx tx, ScheduleRow locked) {
    ScheduleRow schedule = locked;
    while (true) {
      // With its timers locked, nothing that starts after the moment can leave.
      long[] scheduled = MessageLocks.timers(tx, Ids.of(schedule.progress().latestIds()));
      long now = ClockReading.now(tx);
      if (schedule.progress().nextAt() > now) {
        Storing.remove(tx, ScheduleTable.untouchedAfter(tx, scheduled, now));
        return now;
      }
      make(tx, List.of(schedule), now, Set.of());
      schedule = ScheduleTable.find(tx, schedule.key()).orElseThrow();
    }
  }
}
