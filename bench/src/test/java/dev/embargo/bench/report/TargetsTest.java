package dev.embargo.bench.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.embargo.bench.report.Targets.Verdict;
import dev.embargo.bench.system.Kind;
import org.junit.jupiter.api.Test;

class TargetsTest {
  private final Results results = new Results(line -> {});

  @Test
  void comparesTheMedianRateWithTheFastestDurablePeerAndTheBroker() {
    add(Kind.EMBARGO, Figure.RELEASE, 10, 90, 60);
    add(Kind.DB_SCHEDULER, Figure.RELEASE, 10);
    add(Kind.QUARTZ, Figure.RELEASE, 1);
    add(Kind.PLUGIN, Figure.RELEASE, 500);
    add(Kind.BROKER, Figure.RELEASE, 100);

    assertThat(Targets.judge(results))
        .extracting(Verdict::ratio, Verdict::met)
        .containsExactly(tuple(6.0, true), tuple(0.6, false));
  }

  @Test
  void comparesLatenessWithTheMostPunctualPeer() {
    add(Kind.EMBARGO, Figure.LATENESS, 5);
    add(Kind.DB_SCHEDULER, Figure.LATENESS, 20);
    add(Kind.JOBRUNR, Figure.LATENESS, 8_000);

    assertThat(Targets.judge(results))
        .extracting(Verdict::ratio, Verdict::met)
        .containsExactly(tuple(0.25, false));
  }

  @Test
  void judgesAFigureThatCarriesItsBoundByItsMedian() {
    add(Kind.EMBARGO, Figure.millis("Later than a quiet run").atMost(50), 70, 3, 50);
    add(Kind.EMBARGO, new Figure("Against plain", "x").atLeast(0.75), 0.7);

    assertThat(Targets.judge(results))
        .extracting(Verdict::target, Verdict::met)
        .containsExactly(tuple("at most 50 ms", true), tuple("at least 0.75 x", false));
  }

  private void add(Kind kind, Figure figure, double... values) {
    for (double value : values) {
      results.add(new Subject(kind, 0), figure, value, "");
    }
  }
}
