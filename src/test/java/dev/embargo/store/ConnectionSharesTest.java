package dev.embargo.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.embargo.store.ConnectionShares.Turn;
import dev.embargo.store.ConnectionShares.Use;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class ConnectionSharesTest {
  @Property(tries = 200, seed = "1")
  void whoeverTakesAllThatTheyCanLeavesSomeForEachOtherKindAndThePoolIsNeverExceeded(
      @ForAll @IntRange(min = 8, max = 100) int size, @ForAll Use greedy) throws Exception {
    ConnectionShares shares = new ConnectionShares(size, Duration.ZERO);
    int taken = takeAll(shares, greedy).size();
    for (Use other : Use.values()) {
      List<Turn> turns = takeAll(shares, other);
      assertThat(turns.isEmpty()).isEqualTo(other == greedy);
      taken += turns.size();
    }
    assertThat(taken).isEqualTo(size);
  }

  @Test
  void whatIsGivenBackCanBeTakenAgainAndSearchesBorrowNothing() throws Exception {
    ConnectionShares shares = new ConnectionShares(20, Duration.ZERO);
    assertThat(takeAll(shares, Use.SEARCHES)).hasSize(2);
    takeAll(shares, Use.REQUESTS).forEach(Turn::close);
    assertThat(takeAll(shares, Use.RELEASE)).hasSize(9);
    assertThat(takeAll(shares, Use.REQUESTS)).hasSize(4);
  }

  @Test
  void aPoolThatIsTooSmallToShareStopsTheStart() {
    assertThatThrownBy(() -> new ConnectionShares(7, Duration.ZERO))
        .hasMessageContaining("quarkus.datasource.jdbc.max-size")
        .hasMessageContaining("at least 8");
  }

  private static List<Turn> takeAll(ConnectionShares shares, Use use) throws InterruptedException {
    List<Turn> turns = new ArrayList<>();
    for (Optional<Turn> turn = shares.take(use); turn.isPresent(); turn = shares.take(use)) {
      turns.add(turn.get());
    }
    return turns;
  }
}
