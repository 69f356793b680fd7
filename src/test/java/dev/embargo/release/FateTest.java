package dev.embargo.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.broker.Attempt.Answer;
import dev.embargo.broker.Attempt.Verdict;
import dev.embargo.message.Reason;
import dev.embargo.message.State;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class FateTest {
  /** Waits of 1, 2, 4, 8 and 8 seconds, and so six attempts. */
  private static final BackOff BACK_OFF = new BackOff(1_000, 8_000, 23_000);

  @Property(seed = "1")
  void anAnswerDeliversKeepsRetriesOrFailsItsMessage(
      @ForAll Verdict verdict,
      @ForAll @IntRange(min = 1, max = 8) int attempts,
      @ForAll boolean needsNoQueue) {
    Fate fate =
        Fate.of(new Answer(verdict, Reason.NO_EXCHANGE, "no"), attempts, needsNoQueue, BACK_OFF);

    if (verdict == Verdict.CONFIRMED || (verdict == Verdict.UNROUTABLE && needsNoQueue)) {
      assertThat(fate).isEqualTo(Fate.Plain.DELIVERED);
    } else if (verdict.keepsItsTurn()) {
      assertThat(fate)
          .isEqualTo(verdict == Verdict.SUSPECT ? Fate.Plain.SUSPECTED : Fate.Plain.KEPT);
    } else if (attempts >= 6) {
      assertThat(((Fate.End) fate).ending().state()).isEqualTo(State.FAILED);
      assertThat(((Fate.End) fate).ending().code()).isEqualTo(Reason.NO_EXCHANGE);
    } else {
      assertThat(fate)
          .isEqualTo(
              new Fate.Retry(
                  Math.min(8_000, 500L << attempts),
                  Reason.NO_EXCHANGE,
                  "The broker did not take it: no.",
                  verdict == Verdict.CULPRIT,
                  verdict == Verdict.REFUSED));
    }
  }
}
