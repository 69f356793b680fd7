package dev.embargo.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.api.UploadBudget.Answer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class UploadBudgetTest {
  static final int LARGEST = 1 << 20;
  private static final int BUDGET = LARGEST * 5 / 4;
  private static final int PART = 8 << 10;

  private final UploadBudget budget = new UploadBudget(BUDGET, 40);

  private static final class Upload {
    final int size;
    final UploadBudget.Share share;
    int received;
    boolean waits;

    Upload(UploadBudget budget, int size, boolean stated) {
      this.size = size;
      this.share = budget.shareFor(stated ? size : LARGEST, () -> waits = false);
    }
  }

  @Property(tries = 300, seed = "1")
  void uploadsInAnyOrderAllFinishAndStayWithinTheBudget(
      @ForAll @Size(max = 40) List<@IntRange(min = 1, max = LARGEST) Integer> sizes,
      @ForAll long seed) {
    Random random = new Random(seed);
    UploadBudget fresh = new UploadBudget(BUDGET, 40);
    List<Upload> open = new ArrayList<>();
    sizes.forEach(size -> open.add(new Upload(fresh, size, random.nextBoolean())));
    while (!open.isEmpty()) {
      List<Upload> able = open.stream().filter(upload -> !upload.waits).toList();
      assertThat(able).as("uploads that can go on").isNotEmpty();
      Upload next = able.get(random.nextInt(able.size()));
      if (next.received == next.size) {
        open.remove(next);
        next.share.giveBack();
      } else {
        next.received = Math.min(next.size, next.received + PART);
        next.waits = next.share.received(next.received) != Answer.GO_ON;
      }
      assertThat(open.stream().mapToLong(u -> Math.max(0, u.received - UploadBudget.FREE)).sum())
          .isLessThanOrEqualTo(BUDGET + (long) open.size() * PART);
    }
  }

  @Test
  void aSlowUploadOfUnknownLengthHoldsOnlyWhatHasArrived() {
    UploadBudget.Share slow = budget.shareFor(LARGEST, () -> {});
    assertThat(slow.received(64 << 10)).isEqualTo(Answer.GO_ON);

    assertThat(budget.shareFor(LARGEST, () -> {}).received(LARGEST)).isEqualTo(Answer.GO_ON);
    assertThat(slow.isInTheWay()).isFalse();
  }

  @Test
  void whenItIsFullSmallRequestsPassAndOnlySoManyOthersWait() {
    UploadBudget.Share first = budget.shareFor(LARGEST, () -> {});
    first.received(LARGEST);
    for (int i = 0; i < 40; i++) {
      assertThat(budget.shareFor(LARGEST, () -> {}).received(32 << 10)).isEqualTo(Answer.WAIT);
    }

    assertThat(first.isInTheWay()).isTrue();
    assertThat(budget.shareFor(LARGEST, () -> {}).received(1_000)).isEqualTo(Answer.GO_ON);
    assertThat(budget.shareFor(LARGEST, () -> {}).received(32 << 10))
        .isEqualTo(Answer.TOO_MANY_WAIT);
  }
}
