package dev.embargo.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.message.Destination;
import dev.embargo.store.messages.Position;
import dev.embargo.store.release.RefusalTable.Parked;
import dev.embargo.store.release.RefusingDestination;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class ProbingTest {
  private static final BackOff BACK_OFF = new BackOff(1_000, 300_000, 86_400_000);
  private static final RefusingDestination NEW =
      new RefusingDestination(new Destination("out", "full"), 0, 1, null, 0, 0, "");

  @Property(seed = "1", tries = 100)
  void refusalsGrowWithTimeAndNotWithTheBacklogAndTheRestLeaveInOrder(
      @ForAll @IntRange(min = 1, max = 5_000) int backlog,
      @ForAll @IntRange(max = 300) int fullSeconds) {
    TreeMap<Position, Long> parked = new TreeMap<>();
    LongStream.range(0, backlog).forEach(id -> parked.put(new Position(0, id), id));
    List<Long> refused = new ArrayList<>();
    List<Long> delivered = new ArrayList<>();
    RefusingDestination row = Probing.refused(NEW, "full", BACK_OFF, 0);
    long now = 0;

    while (row != null) {
      now = Math.max(now, row.lookAt());
      List<Parked> first =
          parked.entrySet().stream()
              .limit(row.stride() + 1L)
              .map(timer -> new Parked(timer.getValue(), timer.getKey(), true, false))
              .toList();
      Probing.Step step = Probing.look(row, first, now);
      row = step.next();
      boolean full = now < fullSeconds * 1_000L;
      for (Parked timer : step.letThrough()) {
        parked.remove(timer.position());
        (full ? refused : delivered).add(timer.id());
        if (full) {
          parked.put(new Position(now + 1_000, timer.id()), timer.id());
        }
      }
      if (row != null && !step.letThrough().isEmpty()) {
        row = full ? Probing.refused(row, "full", BACK_OFF, now) : Probing.answered(row, now);
      }
    }

    assertThat(refused).hasSizeLessThanOrEqualTo(3 + fullSeconds / 10);
    assertThat(delivered).hasSize(backlog).doesNotHaveDuplicates();
    assertThat(delivered.stream().filter(id -> !refused.contains(id)).toList()).isSorted();
    assertThat(now).isLessThanOrEqualTo(fullSeconds * 1_000L + Probing.LONGEST_WAIT_MILLIS);
  }

  @Test
  void nothingIsLetThroughWhileAPublishIsUnconfirmedWhateverOtherLanesLearn() {
    RefusingDestination row = Probing.unconfirmed(NEW, 0);

    row = Probing.answered(Probing.parked(row, new Position(5, 5)), 10);
    row = Probing.refused(row, "full", BACK_OFF, 20);

    assertThat(row.lookAt()).isEqualTo(40_000);
    assertThat(Probing.noLongerUnconfirmed(row, 30).lookAt()).isEqualTo(30);
  }

  @Test
  void aTimerThatIsParkedLateTakesBackThePassOfThoseBehindIt() {
    RefusingDestination row =
        Probing.look(NEW, List.of(new Parked(9, new Position(5, 9), true, false)), 10).next();

    assertThat(Probing.parked(row, new Position(5, 3)).through()).isLessThan(new Position(5, 3));
  }

  @Test
  void timersThatAreClosingDoNotUseUpTheProbe() {
    List<Parked> parked =
        LongStream.range(0, 5)
            .mapToObj(id -> new Parked(id, new Position(5, id), true, id < 3))
            .toList();

    Probing.Step step = Probing.look(NEW, parked, 10);

    assertThat(step.letThrough()).isEqualTo(parked.subList(0, 4));
    assertThat(Probing.endedUnsent(step.next(), 20).lookAt()).isEqualTo(20);
    assertThat(Probing.endedUnsent(step.next(), 20).stride()).isOne();
  }
}
