package dev.embargo.release;

import dev.embargo.broker.Attempt;
import dev.embargo.message.Ending;
import dev.embargo.message.Reason;
import dev.embargo.message.State;
import dev.embargo.message.Texts;

/** What becomes of a claimed timer. Those with equal fates are recorded by one statement. */
sealed interface Fate {
  Fate CLOSED = new End(Ending.CLOSED);
  Fate UNDECODABLE =
      new End(Ending.of(State.FAILED, Reason.UNDECODABLE, "The stored message cannot be decoded."));

  /** The fates that need no more words. */
  enum Plain implements Fate {
    DELIVERED,
    /** It stays as it is, and keeps its turn. */
    KEPT,
    /** The same, but next time it goes by itself, since it may have closed a channel. */
    SUSPECTED,
    /** It waits in order, unpublished, until its destination takes messages again. */
    PARKED,
    /** The same, where it is destinations like its own that are stuck. */
    DEFERRED,
    /** It is parked too, but has been published, and its worker still waits for the answer. */
    UNCONFIRMED
  }

  record End(Ending ending) implements Fate {}

  /** It moves to the lane of a rule. */
  record Divert(int lane) implements Fate {}

  /** It is tried again; if {@code parked}, no sooner than its destination lets it. */
  record Retry(long waitMillis, Reason code, String reason, boolean suspect, boolean parked)
      implements Fate {}

  /** What the broker's answer means for a message that has now had so many attempts. */
  static Fate of(Attempt.Answer answer, int attempts, boolean needsNoQueue, BackOff backOff) {
    return switch (answer.verdict()) {
      case CONFIRMED -> Plain.DELIVERED;
      case LOST, NOT_SENT -> Plain.KEPT;
      case SUSPECT -> Plain.SUSPECTED;
      case UNROUTABLE -> needsNoQueue ? Plain.DELIVERED : refused(answer, attempts, backOff);
      case NO_ENTRY, CUT_OFF, REFUSED, REFUSED_ALONE, CULPRIT -> refused(answer, attempts, backOff);
    };
  }

  /**
   * Only a queue's refusal holds back the rest of the destination. After any other, a further
   * publish makes no copy, and may fare better: an exchange can route by headers.
   */
  private static Fate refused(Attempt.Answer answer, int attempts, BackOff backOff) {
    String reason = "The broker did not take it: " + Texts.storable(answer.words(), 1000) + ".";
    return backOff.isExhaustedAfter(attempts)
        ? new End(Ending.of(State.FAILED, answer.reason(), "Its retries ran out. " + reason))
        : new Retry(
            backOff.waitAfter(attempts),
            answer.reason(),
            reason,
            answer.verdict() == Attempt.Verdict.CULPRIT,
            answer.verdict() == Attempt.Verdict.REFUSED);
  }
}
