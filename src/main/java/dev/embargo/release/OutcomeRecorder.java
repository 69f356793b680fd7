package dev.embargo.release;

import dev.embargo.broker.Attempt;
import dev.embargo.store.Claim;
import dev.embargo.store.Ids;
import dev.embargo.store.Lanes;
import dev.embargo.store.ReleaseTable;
import dev.embargo.store.TimerTable;
import dev.embargo.store.Tx;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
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
    written.stream().collect(Collectors.groupingBy(Handled::fate)).forEach(this::write);
    return written;
  }

  private void write(Fate fate, List<Handled> those) {
    long[] ids = Ids.of(those, one -> one.claim().id());
    Lanes lanes = host.lanes();
    if (fate == Fate.Plain.DELIVERED) {
      TimerTable.deliver(
          tx,
          ids,
          new TimerTable.Latest(
              latest(those, one -> (double) one.claim().timer().dueAt() + one.lateMillis()),
              latest(those, Handled::lateMillis)));
    } else if (fate == Fate.Plain.SUSPECTED) {
      ReleaseTable.markSuspect(tx, ids);
    } else if (fate == Fate.Plain.PARKED
        || fate == Fate.Plain.DEFERRED
        || fate == Fate.Plain.UNCONFIRMED) {
      ReleaseTable.park(tx, ids, lanes.parked(), PARKED);
    } else if (fate instanceof Fate.End end) {
      TimerTable.end(tx, ids, end.ending());
    } else if (fate instanceof Fate.Divert divert) {
      ReleaseTable.divert(tx, ids, divert.lane());
    } else if (fate instanceof Fate.Retry retry) {
      int lane = retry.parked() ? lanes.parked() : lanes.retrying();
      ReleaseTable.retry(
          tx, ids, lane, retry.waitMillis(), retry.code(), retry.reason(), retry.suspect());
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
