package dev.embargo.bench.scenario;

import dev.embargo.bench.load.Http;
import dev.embargo.bench.load.Ledger;
import dev.embargo.bench.load.Shape;
import dev.embargo.bench.report.Figure;
import dev.embargo.bench.system.Embargo;

/** How closely three replicas together hold a destination's rate limit. */
record Pacing(Embargo embargo, Trials trials) {
  private static final int PER_SECOND = 1_000;
  private static final int SECONDS = 15;
  private static final Shape LIMITED = Shape.routed("limited", 1);

  @SuppressWarnings("try") // The replicas only have to run.
  void limit() throws Exception {
    int count = trials.effort().of(PER_SECOND * SECONDS);
    trials.bursts().rehearse(embargo.batches(), LIMITED, count);
    try (AutoCloseable second = embargo.another("second");
        AutoCloseable third = embargo.another("third");
        Http http = embargo.connect()) {
      String path = Embargo.API + "/destinations?routingKey=" + LIMITED.routingKey(0);
      http.call("PUT", path, "{\"perSecond\":" + PER_SECOND + "}");
      try (var burst = trials.bursts().store(embargo.batches(), LIMITED, count)) {
        Bursts.Phase release = burst.finish();
        Ledger ledger = burst.receiver().ledger();
        double rate = release.rate();
        trials.report(
            Figure.LIMIT_MISSED,
            100 * Math.abs(rate / PER_SECOND - 1),
            "%,.0f /s of %,d; half were out after %,.0f ms; %s"
                .formatted(rate, PER_SECOND, ledger.lateness(50), release.detail()));
      }
    }
  }
}
