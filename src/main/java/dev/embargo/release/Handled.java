package dev.embargo.release;

import dev.embargo.broker.Attempt;
import dev.embargo.store.release.Claim;
import org.jspecify.annotations.Nullable;

/**
 * A claim whose fate is known.
 *
 * @param attempt its publish, or null if there was none
 * @param lateMillis how long after its due time that began, at most
 */
record Handled(Claim claim, Fate fate, @Nullable Attempt attempt, double lateMillis) {
  Handled(Claim claim, Fate fate) {
    this(claim, fate, null, 0);
  }

  Attempt.@Nullable Answer answer() {
    return attempt == null ? null : attempt.answer();
  }

  boolean mayHaveLeft() {
    Attempt.Answer answer = answer();
    return attempt != null && (answer == null || answer.verdict().mayHaveLeft());
  }
}
