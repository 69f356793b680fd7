package dev.embargo.release;

import dev.embargo.broker.Attempt;
import dev.embargo.store.release.Claim;
import java.util.Objects;

/**
 * A claim that has been published.
 *
 * @param lateMillis how long after its due time, at most
 * @param needsNoQueue whether a rule lets it count as delivered if it is returned
 */
record Published(Claim claim, Attempt attempt, double lateMillis, boolean needsNoQueue) {
  boolean isAnswered() {
    return attempt.answer() != null;
  }

  /** Its fate, once it is answered. */
  Handled handled(BackOff backOff) {
    Attempt.Answer answer = Objects.requireNonNull(attempt.answer());
    Fate fate = Fate.of(answer, claim.timer().attempts() + 1, needsNoQueue, backOff);
    return new Handled(claim, fate, attempt, lateMillis);
  }
}
