package dev.embargo.release;

import dev.embargo.loop.Timeouts;
import dev.embargo.message.Destination;
import dev.embargo.store.Tx;
import dev.embargo.store.release.Claim;
import dev.embargo.store.release.ClaimTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The publishes that were unconfirmed when their rounds ended, until their answers are recorded.
 */
final class LateAnswers {
  private final Host host;
  private final List<Published> waiting = new ArrayList<>();

  LateAnswers(Host host) {
    this.host = host;
  }

  void await(List<Published> more) {
    waiting.addAll(more);
  }

  boolean areAllIn() {
    return waiting.stream().allMatch(Published::isAnswered);
  }

  /** Records the answers that have come, and gives up on those that are long overdue. */
  void record() {
    waiting.stream()
        .map(Published::attempt)
        .filter(attempt -> attempt.waitedMillis() > (double) Timeouts.CONFIRM.toMillis())
        .forEach(attempt -> attempt.giveUp());
    List<Published> answered = new ArrayList<>();
    List<Published> open = new ArrayList<>();
    waiting.forEach(one -> (one.isAnswered() ? answered : open).add(one));
    if (!answered.isEmpty()) {
      Set<Destination> stillUnconfirmed =
          open.stream().map(one -> one.claim().destination()).collect(Collectors.toSet());
      host.database().change(tx -> record(tx, answered, stillUnconfirmed));
      waiting.clear();
      waiting.addAll(open);
    }
  }

  private void record(Tx tx, List<Published> answered, Set<Destination> stillUnconfirmed) {
    List<Claim> claims = answered.stream().map(Published::claim).toList();
    Set<Long> unchanged =
        Arrays.stream(ClaimTable.lockUnchanged(tx, claims)).boxed().collect(Collectors.toSet());
    OutcomeRecorder recorder = new OutcomeRecorder(host, tx);
    recorder.closingEvents.lockSuperseded(claims);
    for (Published one : answered) {
      if (unchanged.contains(one.claim().id())) {
        recorder.add(one.handled(host.backOff()));
      }
      if (!stillUnconfirmed.contains(one.claim().destination())) {
        recorder.destinations.noLongerUnconfirmed(one.claim().destination());
      }
    }
    recorder.write();
    recorder.finish();
  }
}
