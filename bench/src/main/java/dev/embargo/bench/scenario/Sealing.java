package dev.embargo.bench.scenario;

import dev.embargo.bench.load.Shape;
import dev.embargo.bench.report.Figure;
import dev.embargo.bench.system.Embargo;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The same bursts on a service without an encryption key, and then on one with a key. */
final class Sealing {
  private static final int MESSAGES = 100_000;

  /** The best of the repeats, since whatever else uses the cores can only slow one down. */
  private record Rates(double intake, double release) {}

  private final List<Rates> plain = new ArrayList<>();

  static Map<String, String> settings() {
    return Map.of("EMBARGO_ENCRYPTION_KEYS", "5e".repeat(32));
  }

  void without(Embargo embargo, Trials trials) throws Exception {
    plain.add(measure(embargo, trials));
  }

  void with(Embargo embargo, Trials trials) throws Exception {
    Rates sealed = measure(embargo, trials);
    for (Rates without : plain) {
      report(trials, "AMQP intake, encrypted", sealed.intake(), without.intake());
      report(trials, "Burst release, encrypted", sealed.release(), without.release());
    }
  }

  private static void report(Trials trials, String name, double sealed, double without) {
    trials.report(
        new Figure(name, "x the rate without").atLeast(0.9),
        sealed / without,
        "%,.0f a second; %,.0f without".formatted(sealed, without));
  }

  private static Rates measure(Embargo embargo, Trials trials) throws Exception {
    trials.warmUp(embargo.amqp(), MESSAGES);
    double intake = 0;
    double release = 0;
    for (int repeat = 0; repeat < trials.effort().repeats(); repeat++) {
      try (var burst =
          trials.bursts().store(embargo.amqp(), Shape.PLAIN, trials.effort().of(MESSAGES))) {
        release = Math.max(release, burst.finish().rate());
        intake = Math.max(intake, burst.intake().rate());
      }
    }
    return new Rates(intake, release);
  }
}
