package dev.embargo.control;

import dev.embargo.admission.Admission;
import dev.embargo.admission.AdmissionResult;
import dev.embargo.closing.ClosingEvents;
import dev.embargo.message.Caller;
import dev.embargo.message.Ending;
import dev.embargo.message.Refusal;
import dev.embargo.message.State;
import dev.embargo.parsing.Instruction;
import dev.embargo.parsing.WaysIn;
import dev.embargo.store.ClockReading;
import dev.embargo.store.ClosingEventTable;
import dev.embargo.store.Database;
import dev.embargo.store.Ids;
import dev.embargo.store.MessageTable;
import dev.embargo.store.OutcomeTable;
import dev.embargo.store.TimerRow;
import dev.embargo.store.TimerTable;
import dev.embargo.store.Tx;
import jakarta.inject.Singleton;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Cancels scheduled messages, discards failed and rejected ones, and takes down delivered ones. */
@Singleton
public final class Cancellations {
  private final Database database;
  private final Admission admission;
  private final ClosingEvents closingEvents;
  private final Lookups lookups;

  Cancellations(
      Database database, Admission admission, ClosingEvents closingEvents, Lookups lookups) {
    this.database = database;
    this.admission = admission;
    this.closingEvents = closingEvents;
    this.lookups = lookups;
  }

  /** Cancelling twice is the same as cancelling once; anything else that has ended is refused. */
  public void byId(long id, Caller caller) {
    long[] ids = {id};
    database.change(
        tx -> {
          MessageTable.read(tx, id, false, caller);
          // No state means that it is scheduled again, by a retry that committed in between.
          while (cancel(tx, ids, caller) == 0) {
            State state = OutcomeTable.lock(tx, ids).get(id);
            if (state == State.CANCELLED) {
              return;
            }
            if (state != null && !state.needsAttention()) {
              throw Refusal.of(
                  Refusal.Kind.CONFLICT,
                  "It is too late to cancel: the message is " + state.label());
            }
            MessageTable.read(tx, id, false, caller);
          }
        });
  }

  /** Cancels what is under a key, and returns the id of the message that this concerned. */
  public long byKey(String key, @Nullable String tenant, Caller caller) {
    Instruction cancel =
        new Instruction.Cancel(WaysIn.rest(caller), lookups.key(key, tenant, caller), null);
    AdmissionResult result = admission.admit(List.of(cancel), Admission.Unfit.REFUSE).get(0);
    if (result instanceof AdmissionResult.Refused refused) {
      throw refused.refusal();
    }
    if (result instanceof AdmissionResult.Repeat ended) {
      byId(ended.id(), caller);
    }
    return result.id();
  }

  /** Returns how many of the messages this changed. */
  int cancel(Tx tx, long[] ids, Caller caller) {
    String by = WaysIn.rest(caller);
    List<TimerRow> timers = TimerTable.lock(tx, ids);
    long now = ClockReading.now(tx);
    timers.stream()
        .collect(Collectors.partitioningBy(timer -> timer.mayHaveLeftBy(now)))
        .forEach(
            (mayHaveLeft, those) ->
                TimerTable.end(tx, Ids.of(those, TimerRow::id), Ending.cancelled(by, mayHaveLeft)));
    long[] discarded =
        timers.size() == ids.length ? new long[0] : OutcomeTable.discard(tx, ids, by);
    long[] takenDown = closingEvents.sendNow(tx, ClosingEventTable.of(tx, ids), by);
    return (int)
        Stream.of(Ids.of(timers, TimerRow::id), discarded, takenDown)
            .flatMapToLong(Arrays::stream)
            .distinct()
            .count();
  }
}
