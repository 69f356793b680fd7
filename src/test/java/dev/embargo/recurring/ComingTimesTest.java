package dev.embargo.recurring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.message.Timing;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;

class ComingTimesTest {
  private static final long HOUR = 3_600_000;
  private static final long[] BOUNDS = {0, HOUR, 2 * HOUR, 4 * HOUR};

  @Property(seed = "18", tries = 200)
  void anIntervalsTimesAreThoseThatWalkingThemGives(
      @ForAll @LongRange(min = 10_000, max = 2 * HOUR) long every,
      @ForAll @LongRange(min = -HOUR, max = 3 * HOUR) long start,
      @ForAll @LongRange(min = 0, max = 5 * HOUR) long length,
      @ForAll @LongRange(min = -HOUR, max = 3 * HOUR) long notYetStored) {
    Timing timing = new Timing(null, every, "UTC", start, start + length);
    ComingTimes coming = new ComingTimes(BOUNDS, 3);

    coming.add(timing, 0, notYetStored);

    for (int i = 0; i < BOUNDS.length - 1; i++) {
      long from = Math.max(BOUNDS[i], notYetStored);
      assertThat(coming.in(i))
          .isEqualTo(new Recurrence(timing, 0).between(from - 1, BOUNDS[i + 1] - 1, 9_999).size());
    }
    assertThat(coming.isComplete()).isTrue();
  }

  @Test
  void aCronTextIsWalkedOnlyAsFarAsTheStepsGo() {
    ComingTimes coming = new ComingTimes(BOUNDS, 70);

    coming.add(new Timing("* * * * *", null, "UTC", null, null), -1, 0);

    assertThat(new long[] {coming.in(0), coming.in(1), coming.in(2)}).containsExactly(60, 10, 0);
    assertThat(coming.isComplete()).isFalse();
  }
}
