package dev.embargo.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.release.RoundPlan.Move;
import dev.embargo.release.RoundPlan.Progress;
import dev.embargo.release.RoundPlan.Urgency;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class RoundPlanTest {
  @Provide
  Arbitrary<Progress> rounds() {
    return Combinators.combine(
            Arbitraries.integers().between(0, 4_000),
            Arbitraries.integers().between(0, RoundPlan.MOST_IN_HASHED_LANE),
            Arbitraries.of(0, 300),
            Arbitraries.of(0, 1, 150),
            Arbitraries.of(1, 15, 30, 300, 900, 1_100),
            Arbitraries.of(0, 2, 200),
            Arbitraries.of(-50, 0, 5, 50),
            Arbitraries.of(Urgency.class))
        .as((age, claimed, queued, open, wait, slowest, untilDue, urgency) ->
            new Progress(
                age, claimed, queued, open, open == 0 ? 0 : wait, slowest, untilDue, urgency));
  }

  @Property(seed = "1")
  void aLaneNeverStandsStillForAnOverdueConfirm(@ForAll("rounds") Progress round) {
    if (RoundPlan.next(round) == Move.WAIT) {
      assertThat(round.unconfirmed()).isPositive();
      assertThat(round.longestWait()).isLessThanOrEqualTo(Math.max(20, 2 * round.slowestAnswer()));
    }
  }

  @Property(seed = "1")
  void aRoundIsBoundedInSizeAndInTime(@ForAll("rounds") Progress round) {
    Move move = RoundPlan.next(round);

    if (round.room() <= RoundPlan.KEPT_FOR_OTHERS) {
      assertThat(move).isNotEqualTo(Move.CLAIM);
    }
    if (round.room() < 2
        || round.age() > 3_000
        || round.longestWait() > 1_000
        || round.urgency() == Urgency.NOW) {
      assertThat(move).isEqualTo(Move.END);
    } else if (round.queued() + round.unconfirmed() > 0) {
      assertThat(move).as("with work in hand").isNotEqualTo(Move.END);
    }
  }

  @Test
  void allLanesTogetherHoldNoMoreThanAFaultMayRepeat() {
    assertThat(4 * RoundPlan.MOST_IN_HASHED_LANE + 2 * RoundPlan.MOST_IN_OTHER_LANE)
        .isLessThanOrEqualTo(20_000);
  }

  @Test
  void anIdleRoundStaysOpenOnlyForATimerThatIsNearAndOnlyWhileNobodyWaits() {
    assertThat(RoundPlan.next(new Progress(1, 1_000, 0, 0, 0, 0, 8, Urgency.NONE)))
        .isEqualTo(Move.CLAIM);
    assertThat(RoundPlan.next(new Progress(1, 1_000, 0, 0, 0, 0, 12, Urgency.NONE)))
        .isEqualTo(Move.END);
    assertThat(RoundPlan.next(new Progress(1, 1_000, 0, 0, 0, 0, 8, Urgency.SOON)))
        .isEqualTo(Move.END);
  }
}
