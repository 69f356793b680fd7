package dev.embargo.release;

import dev.embargo.broker.Attempt;
import dev.embargo.store.Ids;
import dev.embargo.store.Tx;
import dev.embargo.store.messages.TimerTable;
import dev.embargo.store.release.Claim;
import dev.embargo.store.release.ReleaseTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;

/** Writes the fates of locked timers, in one transaction. */
final class OutcomeRecorder {
  private static final String PARKED =
      "It waits its turn, since a queue of its destination refuses messages or does not confirm them.";

  final RoundClosingEvents closingEvents;
  final RefusingDestinations destinations = new RefusingDestinations();

  private final Host host;
  private final Tx tx;
  private final DoubleStream.Builder lateMillis = DoubleStream.builder();
  private List<Handled> unwritten = new ArrayList<>();
  private long deliveredBy;
  private int refused;

  OutcomeRecorder(Host host, Tx tx) {
    this.host = host;
    this.tx = tx;
    this.closingEvents = new RoundClosingEvents(host.closingEvents(), tx);
  }

  void add(Handled handled) {
    unwritten.add(handled);
    closingEvents.note(handled);
    destinations.note(handled);
    Claim claim = handled.claim();
    Attempt.Answer answer = handled.answer();
    if (handled.fate() != Fate.Plain.DELIVERED) {
      boolean failed = handled.fate() instanceof Fate.Retry || handled.fate() instanceof Fate.End;
      refused += answer != null && failed ? 1 : 0;
    } else if (host.lanes().releasedWith(claim.lane()) != host.lanes().ofRules()) {
      // What a pause or a rate limit has held is late on purpose.
      long lateOnArrival = Math.max(0, claim.acceptedAt() - claim.timer().dueAt());
      lateMillis.add(handled.lateMillis() - (double) lateOnArrival);
    }
  }

  int unwritten() {
    return unwritten.size();
  }

  /** Writes what has been added since the last call, and returns it. */
  List<Handled> write() {
    List<Handled> written = unwritten;
    unwritten = new ArrayList<>();
    List<ReleaseTable.Retry> retries = new ArrayList<>();
    Map<Long, Integer> diverted = new HashMap<>();
    Map<Fate, List<Handled>> alike = new HashMap<>();
    for (Handled one : written) {
      long id = one.claim().id();
      if (one.fate() instanceof Fate.Retry retry) {
        int lane = retry.parked() ? host.lanes().parked() : host.lanes().retrying();
        retries.add(
            new ReleaseTable.Retry(
                id, lane, retry.waitMillis(), retry.code(), retry.reason(), retry.suspect()));
      } else if (one.fate() instanceof Fate.Divert divert) {
        diverted.put(id, divert.lane());
      } else {
        alike.computeIfAbsent(one.fate(), fate -> new ArrayList<>()).add(one);
      }
    }
    if (!retries.isEmpty()) {
      ReleaseTable.retry(tx, retries);
    }
    if (!diverted.isEmpty()) {
      ReleaseTable.divert(tx, diverted);
    }
    alike.forEach(this::write);
    return written;
  }

  private void write(Fate fate, List<Handled> those) {
    long[] ids = Ids.of(those, one -> one.claim().id());
    if (fate == Fate.Plain.DELIVERED) {
      long at = latest(those, one -> (double) one.claim().timer().dueAt() + one.lateMillis());
      TimerTable.deliver(
          tx, ids, new TimerTable.Latest(deliveredBy, at, latest(those, Handled::lateMillis)));
      deliveredBy = Math.max(deliveredBy, at);
    } else if (fate == Fate.Plain.SUSPECTED) {
      ReleaseTable.markSuspect(tx, ids);
    } else if (fate instanceof Fate.End end) {
      TimerTable.end(tx, ids, end.ending());
    } else if (fate != Fate.Plain.KEPT) {
      ReleaseTable.park(tx, ids, host.lanes().parked(), PARKED);
    }
  }

  private static long latest(List<Handled> those, ToDoubleFunction<Handled> time) {
    return (long) Math.ceil(those.stream().mapToDouble(time).max().orElseThrow());
  }

  /** Call after the last {@link #write}. */
  void finish() {
    closingEvents.finish();
    destinations.save(tx, host.lanes(), host.backOff());
    tx.announce(new Released(lateMillis.build().toArray(), refused));
  }
}
