package dev.embargo.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.parallel.Isolated;

/** Every fault on every layout, for {@code scripts/test --faults}. See docs/guarantees.md. */
@EnabledIfSystemProperty(named = "faults", matches = "true")
@Isolated("It kills the servers")
class FaultSuiteIT {
  private static final long SEED =
      Long.getLong("faults.seed", System.currentTimeMillis() % 100_000);
  private static final List<String> ONLY =
      Pattern.compile(",")
          .splitAsStream(System.getProperty("faults.only", ""))
          .map(String::strip)
          .filter(name -> !name.isEmpty())
          .toList();
  private static final int MESSAGES =
      Integer.getInteger("faults.messages", ONLY.isEmpty() ? 1_000_000 : 0);
  private static final Integer TIMES = Integer.getInteger("faults.times");

  private static final int PER_SECOND = 1_200;
  private static final int PER_SECOND_WHEN_ENOUGH = 500;
  private static final int PER_SECOND_TO_CATCH_UP = 8_000;

  private final Report report = new Report();

  @Test
  void noFaultBreaksAPromise() throws Exception {
    assertThat(Stage.ALL.stream().flatMap(stage -> stage.doses().stream()))
        .extracting(dose -> dose.mishap().name())
        .as("the names for -Dfaults.only")
        .containsAll(ONLY);
    System.out.println("-Dfaults.seed=" + SEED);
    for (Stage stage : Stage.ALL) {
      List<Mishap> mishaps = chosenFrom(stage);
      if (!mishaps.isEmpty()) {
        run(stage, mishaps);
        Files.writeString(Path.of("target", "faults.md"), report.toString());
        System.out.println(report);
      }
    }

    assertThat(report.findings()).isEmpty();
    assertThat(report.acknowledged()).isGreaterThanOrEqualTo(MESSAGES);
    if (ONLY.isEmpty() && TIMES == null) {
      assertThat(report.faults()).isGreaterThanOrEqualTo(200);
    }
  }

  private static List<Mishap> chosenFrom(Stage stage) {
    List<Mishap> mishaps = new ArrayList<>();
    for (Stage.Dose dose : stage.doses()) {
      if (ONLY.isEmpty() || ONLY.contains(dose.mishap().name())) {
        mishaps.addAll(Collections.nCopies(TIMES == null ? dose.times() : TIMES, dose.mishap()));
      }
    }
    Collections.shuffle(mishaps, new Random(SEED));
    return mishaps;
  }

  private void run(Stage stage, List<Mishap> mishaps) throws Exception {
    long quota = (MESSAGES * (long) stage.percent() + 99) / 100;
    try (Site site = new Site(stage.layout())) {
      site.start();
      try (Trial trial = new Trial(site, "suite", SEED, PER_SECOND)) {
        for (Mishap mishap : mishaps) {
          Episode episode = trial.suffer(mishap);
          System.out.printf(
              "%s: %s; %,d sent%n",
              episode,
              episode
                  .resumedAfter()
                  .map(time -> "resumed after " + time.toMillis() + " ms")
                  .orElse("resumed with no new traffic"),
              trial.ledger.size());
          if (quota > 0 && trial.ledger.acknowledged() > quota) {
            trial.load.setRate(PER_SECOND_WHEN_ENOUGH);
          }
        }
        trial.load.setRate(PER_SECOND_TO_CATCH_UP);
        while (trial.ledger.acknowledged() < quota) {
          trial.suffer(stage.doses().get(0).mishap());
        }
        report.add(stage.layout(), trial, trial.finish(Duration.ofSeconds(20)));
      }
    }
  }
}
