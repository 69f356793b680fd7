package dev.embargo.intake;

import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.broker.Priorities;
import dev.embargo.store.intake.KeyOrderTable.Place;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyOrderTest {
  private record Sent(int number, long key, Place place) {}

  /** A queue that hands out the highest rank first, while more is being published. */
  @Property(seed = "1", tries = 500)
  void aMessageNeverCountsAfterAnInstructionThatWasSentLater(
      @ForAll long seed, @ForAll Priorities priorities) {
    Random random = new Random(seed);
    List<Sent> queue = new ArrayList<>();
    Map<Long, Place> stored = new HashMap<>();
    Map<Long, Integer> latestToCount = new HashMap<>();
    KeyOrder order = new KeyOrder(stored);
    for (int number = 0; number < 60; number++) {
      int rank = priorities.rank(random.nextBoolean() ? null : random.nextInt(10));
      queue.add(new Sent(number, random.nextInt(3), place(rank, random.nextInt(4) == 0)));
      while (!queue.isEmpty() && random.nextInt(3) == 0) {
        Sent next = queue.stream().max(Comparator.comparingInt(sent -> sent.place.rank())).get();
        queue.remove(next);
        boolean counts = order.admits(next.key, next.place);
        if (counts) {
          assertThat(next.number).isGreaterThan(latestToCount.getOrDefault(next.key, -1));
        }
        // A cancel in doubt stops the message all the same.
        if (counts || next.place.cancel()) {
          latestToCount.merge(next.key, next.number, Math::max);
        }
        assertThat(counts || priorities != Priorities.IGNORED).isTrue();
        if (random.nextBoolean()) {
          stored.putAll(order.changed());
          order = new KeyOrder(stored);
        }
      }
    }
  }

  @Test
  void versionsOnBothSettleTheOrder() {
    assertThat(after(new Place(9, false, false, true), new Place(0, false, false, true))).isTrue();
    assertThat(after(place(9, false), new Place(0, false, false, true))).isFalse();
  }

  @Test
  void whatExpiredIsInDoubtOnlyIfItIsReadLastOrIsACancel() {
    Place expired = new Place(4, true, false, false);

    assertThat(after(expired, place(4, true))).isTrue();
    assertThat(after(expired, expired)).isTrue();
    assertThat(after(place(4, true), expired)).isFalse();
    assertThat(after(new Place(4, true, true, false), place(4, false))).isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "3.10.8, 9, , false",
    "4.0.0, 5, 4, true",
    "4.2.5, 9, 5, false",
    "4.2.5, , 0, false",
    "4.3.0, , 0, true",
    "4.3.0, 9, 5, true",
    "4.10.1, 200, 31, false",
    "unknown, , 0, true"
  })
  void whatCanPassDependsOnTheBroker(String version, Integer one, Integer other, boolean passes) {
    Priorities priorities = Priorities.of(version);

    assertThat(priorities.rank(one) > priorities.rank(other)).isEqualTo(passes);
  }

  @Test
  void aDeliveryHasWaitedOnlyIfItsRoomCameAfterItMayHaveBeenSent() {
    PrefetchRoom room = new PrefetchRoom(100, 1_000);

    assertThat(room.mayHaveWaited(1, 999)).isTrue();
    assertThat(room.mayHaveWaited(100, 1_000)).isFalse();
    room.settled(100, 5_000);
    assertThat(room.mayHaveWaited(101, 5_000)).isTrue();
    assertThat(room.mayHaveWaited(200, 6_000)).isFalse();
  }

  private static boolean after(Place first, Place second) {
    return new KeyOrder(Map.of(1L, first)).admits(1, second);
  }

  private static Place place(int rank, boolean cancel) {
    return new Place(rank, false, cancel, false);
  }
}
