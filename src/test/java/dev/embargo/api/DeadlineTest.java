package dev.embargo.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class DeadlineTest {
  private final Deadline deadline = new Deadline(100, Duration.ofNanos(10), 0);

  @Test
  void aTransferThatKeepsUpNeverPassesIt() {
    for (int time = 9; time < 900; time += 9) {
      assertThat(deadline.hasPassed(time * 12L, time)).isFalse();
    }
  }

  @Test
  void aFastStartBuysNoTimeForATrickle() {
    assertThat(deadline.hasPassed(1_000_000, 1)).isFalse();
    assertThat(deadline.hasPassed(1_000_050, 10)).isFalse();
    assertThat(deadline.hasPassed(1_000_099, 11)).isTrue();
  }
}
