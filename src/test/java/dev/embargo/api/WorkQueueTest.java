package dev.embargo.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

class WorkQueueTest {
  private static final int CAPACITY = 10;

  @Property(tries = 300, seed = "1")
  void whatDoesNotLeaveStartsOnceInOrderAndWithinTheCapacityOrAlone(
      @ForAll @Size(max = 30) List<@IntRange(min = 1, max = 15) Integer> costs, @ForAll long seed) {
    Random random = new Random(seed);
    WorkQueue queue = new WorkQueue(CAPACITY);
    List<WorkQueue.Place> places = new ArrayList<>();
    List<Integer> started = new ArrayList<>();
    List<Integer> running = new ArrayList<>();
    int left = 0;
    while (places.size() < costs.size() || !running.isEmpty()) {
      int step = random.nextInt(4);
      if (step < 2 && places.size() < costs.size()) {
        int index = places.size();
        Runnable start =
            () -> {
              started.add(index);
              running.add(index);
            };
        places.add(queue.placeFor(costs.get(index), start));
        queue.join(places.get(index));
      } else if (step == 2 && !places.isEmpty()) {
        left += places.get(random.nextInt(places.size())).leave() ? 1 : 0;
      } else if (!running.isEmpty()) {
        places.get(running.remove(/* index */ random.nextInt(running.size()))).finish();
      }
      if (running.size() > 1) {
        assertThat(running.stream().mapToInt(costs::get).sum()).isLessThanOrEqualTo(CAPACITY);
      }
    }
    assertThat(started).isSorted().doesNotHaveDuplicates().hasSize(costs.size() - left);
    assertThat(queue.anyWaiting()).isFalse();
  }
}
