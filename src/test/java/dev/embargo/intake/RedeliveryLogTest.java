package dev.embargo.intake;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RedeliveryLogTest {
  /** Each letter is an instruction: say s for a schedule and c for its cancel. */
  @ParameterizedTest
  @CsvSource({
    "'',sc,0",
    "sc,'',0",
    "sc,sc,2",
    "sc,scs,2",
    "sc,cs,1",
    "s,ss,1",
    "scs,scsc,3",
    "sc,xsc,0"
  })
  void whatEndsTheCommittedAndBeginsTheRedeliveredIsSkipped(
      String committed, String redelivered, int skipped) {
    assertThat(RedeliveryLog.overlap(digests(committed), digests(redelivered))).isEqualTo(skipped);
  }

  @Property(seed = "1")
  void exactlyWhatWasCommittedButNotAcknowledgedIsSkipped(
      @ForAll @IntRange(max = 9) int acknowledged,
      @ForAll @IntRange(max = 9) int inDoubt,
      @ForAll @IntRange(max = 9) int uncommitted) {
    List<Long> all = LongStream.range(0, acknowledged + inDoubt + uncommitted).boxed().toList();

    assertThat(
            RedeliveryLog.overlap(
                all.subList(0, acknowledged + inDoubt), all.subList(acknowledged, all.size())))
        .isEqualTo(inDoubt);
  }

  private static List<Long> digests(String letters) {
    return letters.chars().asLongStream().boxed().toList();
  }
}
