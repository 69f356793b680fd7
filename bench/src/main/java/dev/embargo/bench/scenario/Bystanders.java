package dev.embargo.bench.scenario;

import dev.embargo.bench.load.Time;
import dev.embargo.bench.report.Figure;
import dev.embargo.bench.system.Embargo;

/** Compares the lateness of {@link Others} beside some trouble with that of a quiet run. */
final class Bystanders {
  private static final long QUIET_MILLIS = 5_000;
  private static final double MOST_MILLIS_LATER = 50;

  private final Embargo embargo;
  private final Trials trials;
  private double quietP99 = Double.NaN;

  Bystanders(Embargo embargo, Trials trials) {
    this.embargo = embargo;
    this.trials = trials;
  }

  /** Makes the quiet run, unless it has been made. Call it before the trouble begins. */
  void measureQuiet() throws Exception {
    if (Double.isNaN(quietP99)) {
      Others.Seen quiet = watch(trials.soon(), QUIET_MILLIS);
      quietP99 = quiet.lateness(99);
      trials.report(Figure.millis("Others' p99 in a quiet run"), quietP99, quiet.detail());
    }
  }

  Others.Seen watch(long from, long millis) throws Exception {
    try (Others others = new Others(embargo, Others.SHAPE, from)) {
      return others.until(Math.max(from, Time.millis()) + trials.effort().millis(millis));
    }
  }

  void report(String trouble, Others.Seen seen) {
    trials.report(
        Figure.millis(trouble + ": others' p99 above a quiet run's").atMost(MOST_MILLIS_LATER),
        seen.lateness(99) - quietP99,
        seen.detail());
  }
}
