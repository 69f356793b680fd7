package dev.embargo.release;

import dev.embargo.loop.Timeouts;

/**
 * Decides when a round goes on and when it commits. A round that commits makes its lane wait for
 * the last confirms and the disk, so it stays open while timers keep falling due. It never makes
 * the lane wait for a confirm that is overdue.
 */
final class RoundPlan {
  /**
   * What the rounds of four hashed lanes and of two others claim is the most that a fault repeats.
   */
  static final int MOST_IN_HASHED_LANE = 4_400;

  static final int MOST_IN_OTHER_LANE = 1_200;

  /** A round begins this long before a due time, and stays open for one that is as near. */
  static final double AHEAD_MILLIS = 10;

  /** So much of a round is kept for destinations that are not part of the backlog. */
  static final int KEPT_FOR_OTHERS = 200;

  private static final double USUAL_ROUND_MILLIS = 500;
  private static final double LEAST_PATIENCE_MILLIS = 20;
  private static final double MOST_PATIENCE_MILLIS = 500;

  /** How soon the round should end for reasons other than its size and age. */
  enum Urgency {
    NONE,
    SOON,
    NOW
  }

  enum Move {
    /** Claim what is due. */
    CLAIM,
    /** Claim only for destinations that should not wait for the backlog. */
    CLAIM_AHEAD,
    /** Claim nothing, since the last confirms are about to come. */
    WAIT,
    /** Publish nothing more, and commit. */
    END
  }

  /**
   * Where a round stands. Times are in milliseconds.
   *
   * @param room how many more timers it may claim
   * @param queued how many claims wait to be published
   * @param longestWait how long the oldest unconfirmed publish has waited
   * @param slowestAnswer the longest that an answer has taken in this round
   */
  record Progress(
      double age,
      int room,
      int queued,
      int unconfirmed,
      double longestWait,
      double slowestAnswer,
      double untilDue,
      Urgency urgency) {}

  private RoundPlan() {}

  /** A confirm is overdue after so long. A slow queue raises this, and a stuck one does not. */
  static double patience(double slowestAnswer) {
    return Math.clamp(2 * slowestAnswer, LEAST_PATIENCE_MILLIS, MOST_PATIENCE_MILLIS);
  }

  static Move next(Progress round) {
    if (round.urgency() == Urgency.NOW
        || round.room() < 2
        || round.age() > (double) Timeouts.LONGEST_ROUND.toMillis()
        || round.longestWait() > (double) Timeouts.CONFIRM_IN_ROUND.toMillis()) {
      return Move.END;
    }
    boolean full = round.room() <= KEPT_FOR_OTHERS;
    boolean shouldEnd = full || round.urgency() == Urgency.SOON || round.age() > USUAL_ROUND_MILLIS;
    if (round.queued() == 0 && round.unconfirmed() == 0) {
      return shouldEnd || round.untilDue() > AHEAD_MILLIS ? Move.END : Move.CLAIM;
    }
    if (shouldEnd && round.longestWait() <= patience(round.slowestAnswer())) {
      return round.queued() > 0 ? Move.CLAIM_AHEAD : Move.WAIT;
    }
    return full ? Move.CLAIM_AHEAD : Move.CLAIM;
  }
}
