package dev.embargo.release;

import dev.embargo.broker.Attempt;
import dev.embargo.message.Ending;
import dev.embargo.message.Reason;
import dev.embargo.message.State;
import dev.embargo.message.Texts;
import dev.embargo.store.ClosingEventTable;
import dev.embargo.store.Ids;
import dev.embargo.store.TimerTable;
import dev.embargo.store.Tx;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;

/**
 * Records what came of a round's timers. One with no verdict stays as it was, and keeps its turn.
 */
final class Settlement {
  private record Retry(long waitMillis, Reason code, String reason, boolean suspect) {}

  private static final int WORTH_A_STATEMENT = 250;
  private static final Ending UNREADABLE =
      Ending.of(State.FAILED, Reason.UNDECODABLE, "The stored message cannot be decoded.");

  private final Round.Tools tools;
  private final Tx tx;
  private final Rules rules;
  private final Set<Long> dealtWith = new HashSet<>();
  private final Set<Long> delivered = new HashSet<>();

  private final List<Dispatch.Sent> unrecorded = new ArrayList<>();

  Settlement(Round.Tools tools, Tx tx, Rules rules) {
    this.tools = tools;
    this.tx = tx;
    this.rules = rules;
  }

  /**
   * Records deliveries while the broker is busy with later ones, so that neither waits for the
   * other.
   */
  void recordEarly(List<Dispatch.Sent> newlySent) {
    unrecorded.addAll(newlySent);
    int decided = 0;
    while (decided < unrecorded.size()
        && unrecorded.get(decided).attempt().verdict() != Attempt.Verdict.UNKNOWN) {
      decided++;
    }
    if (decided >= WORTH_A_STATEMENT) {
      recordDeliveries(unrecorded.subList(0, decided));
      unrecorded.subList(0, decided).clear();
    }
  }

  private void recordDeliveries(List<Dispatch.Sent> sent) {
    LongStream.Builder ids = LongStream.builder();
    double latest = 0;
    for (Dispatch.Sent one : sent) {
      Attempt.Verdict verdict = one.attempt().verdict();
      boolean done =
          verdict == Attempt.Verdict.CONFIRMED
              || (verdict == Attempt.Verdict.UNROUTABLE
                  && rules.acceptsUnroutable(one.destination()));
      if (done && delivered.add(one.timer().id())) {
        ids.add(one.timer().id());
        latest = Math.max(latest, one.lateMillis());
      }
    }

    TimerTable.deliver(tx, ids.build().toArray(), (long) Math.ceil(latest));
  }

  /** Records everything else, and returns the ids of the timers that have ended or moved. */
  Set<Long> finish(Dispatch dispatch, List<ClosingEventTable.Link> superseded) {
    recordDeliveries(dispatch.sent);
    dealtWith.addAll(delivered);
    Set<Long> mayHaveLeft = new HashSet<>();
    Map<Retry, List<Long>> retries = new HashMap<>();
    Map<Ending, List<Long>> endings =
        new HashMap<>(Map.of(Ending.CLOSED, dispatch.closed, UNREADABLE, dispatch.unreadable));
    List<Long> suspects = new ArrayList<>();
    for (Dispatch.Sent one : dispatch.sent) {
      long id = one.timer().id();
      Attempt.Verdict verdict = one.attempt().verdict();
      if (verdict.mayHaveLeft() && one.timer().closing()) {
        mayHaveLeft.add(id);
      }
      if (verdict == Attempt.Verdict.SUSPECT) {
        suspects.add(id);
      }
      if (verdict.isRefusal() && !delivered.contains(id)) {
        int attempts = one.timer().attempts() + 1;
        String words =
            "The broker did not take it: " + Texts.storable(one.attempt().words(), 1000) + ".";
        List<Long> those =
            tools.backOff.isExhaustedAfter(attempts)
                ? endings.computeIfAbsent(
                    Ending.of(
                        State.FAILED, one.attempt().reason(), "Its retries ran out. " + words),
                    ending -> new ArrayList<>())
                : retries.computeIfAbsent(
                    new Retry(
                        tools.backOff.waitAfter(attempts),
                        one.attempt().reason(),
                        words,
                        verdict == Attempt.Verdict.CULPRIT),
                    retry -> new ArrayList<>());
        those.add(id);
      }
    }
    retries.forEach(
        (retry, ids) ->
            TimerTable.retry(
                tx,
                dealWith(ids),
                retry.waitMillis(),
                retry.code(),
                retry.reason(),
                retry.suspect()));
    endings.forEach((ending, ids) -> TimerTable.end(tx, dealWith(ids), ending));
    dispatch.diverted.forEach((lane, ids) -> TimerTable.divert(tx, dealWith(ids), lane));
    TimerTable.markSuspect(tx, Ids.of(suspects));
    tools.closingEvents.withdraw(
        tx,
        dispatch.writtenAhead.stream()
            .filter(link -> !mayHaveLeft.contains(link.messageId()))
            .toList());
    tools.closingEvents.supersede(
        tx, superseded.stream().filter(link -> delivered.contains(link.messageId())).toList());
    announce(dispatch.sent);
    return dealtWith;
  }

  private void announce(List<Dispatch.Sent> sent) {
    DoubleStream.Builder lateMillis = DoubleStream.builder();
    int refused = 0;
    for (Dispatch.Sent one : sent) {
      Attempt.Verdict verdict = one.attempt().verdict();
      if (verdict != Attempt.Verdict.CONFIRMED && !delivered.contains(one.timer().id())) {
        refused += verdict.isRefusal() ? 1 : 0;
      } else if (!rules.ownsLane()) { // What a pause or a rate limit has held is late on purpose.
        long lateOnArrival = Math.max(0, one.acceptedAt() - one.timer().dueAt());
        lateMillis.add(one.lateMillis() - (double) lateOnArrival);
      }
    }
    tx.announce(new Released(lateMillis.build().toArray(), refused));
  }

  private long[] dealWith(List<Long> ids) {
    dealtWith.addAll(ids);
    return Ids.of(ids);
  }
}
