package dev.embargo.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.message.Destination;
import dev.embargo.store.release.Rule;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class RatesTest {
  private static final double START = 1.8e12;
  private static final int EXCHANGE = 1000;
  private static final int FIRST_KEY = 1001;
  private static final int SECOND_KEY = 1002;

  @Property(seed = "1", tries = 60)
  void aBacklogLeavesAtItsRateAndNeverMoreThanAFifthOfASecondAhead(
      @ForAll @IntRange(min = 1, max = 2_000) int perSecond, @ForAll long seed) {
    Rules rules = new Rules("", List.of(rule(FIRST_KEY, "a", (double) perSecond)), Map.of());

    List<Double> times = release(rules, 30_000, new Random(seed));

    assertThat((double) times.size()).isBetween(perSecond * 30 * 0.98, perSecond * 30.2 + 1);
    int stride = Math.max(1, times.size() / 50);
    for (int from = 0; from < times.size(); from += stride) {
      for (int to = from; to < times.size(); to += 1 + (to - from) / 2) {
        double allowed = perSecond * (times.get(to) - times.get(from) + 200) / 1000;
        assertThat((double) to - from).isLessThanOrEqualTo(allowed);
      }
    }
  }

  @Property(seed = "1", tries = 30)
  void routingKeysShareTheRateOfTheirExchange(
      @ForAll @IntRange(min = 5, max = 500) int perSecond, @ForAll long seed) {
    Rules rules =
        new Rules(
            "",
            List.of(
                rule(EXCHANGE, null, (double) perSecond),
                rule(FIRST_KEY, "a", 1e6),
                rule(SECOND_KEY, "b", null)),
            Map.of());

    assertThat((double) release(rules, 10_000, new Random(seed)).size())
        .isBetween(perSecond * 9.8, perSecond * 10.2 + 1);
  }

  @Test
  void aMessagePassesItsExchangesRuleAndThenItsRoutingKeys() {
    Rules rules =
        new Rules("", List.of(rule(EXCHANGE, null, 1.0), rule(FIRST_KEY, "a", 1.0)), Map.of());
    Destination a = new Destination("out", "a");

    assertThat(rules.nextLane(0, a)).isEqualTo(EXCHANGE);
    assertThat(rules.nextLane(EXCHANGE, a)).isEqualTo(FIRST_KEY);
    assertThat(rules.nextLane(FIRST_KEY, a)).isNull();
    assertThat(rules.nextLane(EXCHANGE, new Destination("out", "b"))).isNull();
    assertThat(rules.nextLane(0, new Destination("other", "a"))).isNull();
  }

  /** A round at each time that the rates name, up to 30 ms late. Returns when each message left. */
  private static List<Double> release(Rules rules, int millis, Random random) {
    Map<Integer, Double> paidUntil = new HashMap<>();
    List<Double> times = new ArrayList<>();
    for (double now = START; now < START + millis; ) {
      Rates rates = new Rates(rules, paidUntil);
      double at = now;
      rates
          .share(rules.openLanes(), at, 400)
          .forEach((lane, share) -> {
            for (int i = 0; i < share; i++) {
              rates.pay(lane, at);
              times.add(at);
            }
          });
      now =
          rules.openLanes().stream()
              .mapToDouble(lane -> rates.nextAllowed(lane, at))
              .min()
              .orElseThrow();
      now += 30 * random.nextDouble();
      paidUntil.putAll(rates.paid());
    }
    return times;
  }

  private static Rule rule(int lane, String routingKey, Double perSecond) {
    return new Rule(lane, "out", routingKey, 0, null, perSecond, false, true, 0);
  }
}
