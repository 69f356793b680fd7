package dev.embargo.intake;

import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.store.intake.OutboxTable.Span;
import java.util.Random;
import java.util.TreeMap;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class OutboxBacklogTest {
  /** Ids are drawn at random, as if transactions committed in any order. */
  @Property(seed = "1", tries = 300)
  void noRowThatWasCommittedByTheTimeGivenStillWaits(@ForAll long seed) {
    Random random = new Random(seed);
    TreeMap<Long, Long> committedAt = new TreeMap<>();
    OutboxBacklog backlog = new OutboxBacklog();
    for (long time = 1; time < 200; time++) {
      if (random.nextBoolean()) {
        committedAt.putIfAbsent(time + random.nextInt(30), time);
      } else {
        committedAt.pollFirstEntry();
      }
      Span span =
          committedAt.isEmpty() ? null : new Span(committedAt.firstKey(), committedAt.lastKey());

      long readUpTo = backlog.readUpTo(time, span);

      assertThat(committedAt.values()).allMatch(committed -> committed > readUpTo);
    }
  }

  @Test
  void anOutboxThatIsNeverEmptyIsStillReadUpToTheLastLook() {
    OutboxBacklog backlog = new OutboxBacklog();
    backlog.readUpTo(100, new Span(1, 10));

    assertThat(backlog.readUpTo(200, new Span(5, 20))).isZero();
    assertThat(backlog.readUpTo(300, new Span(11, 30))).isEqualTo(100);
    assertThat(backlog.readUpTo(400, new Span(31, 40))).isEqualTo(300);
  }
}
