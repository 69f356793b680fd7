package dev.embargo.bench.scenario;

import dev.embargo.bench.load.Http;
import dev.embargo.bench.load.Ledger;
import dev.embargo.bench.load.Shape;
import dev.embargo.bench.report.Figure;
import dev.embargo.bench.system.Embargo;
import java.time.LocalTime;

/** How closely three replicas hold a rate limit, and how fast a backlog leaves when hours open. */
record Pacing(Embargo embargo, Trials trials) {
  private static final int PER_SECOND = 1_000;
  private static final int SECONDS = 15;
  private static final Shape LIMITED = Shape.routed("limited", 1);

  /** The burst falls due while closed, and waits under two patterns that overlap. */
  void hours() throws Exception {
    int count = trials.effort().of(30_000);
    Shape shape = Shape.routed("hours", 1);
    Bursts.Phase plain;
    try (var burst = trials.bursts().store(embargo.batches(), shape, count)) {
      plain = burst.finish();
    }
    String wide = Embargo.API + "/destinations?routingKey=%23." + shape.routingKey(0);
    String withHours = wide + ".%23";
    try (Http http = embargo.connect()) {
      http.call("PUT", wide, "{\"perSecond\":1000000}");
      try (var burst = trials.bursts().store(embargo.batches(), shape, count)) {
        long opens = burst.load().start() / 1000 + 2 + (long) plain.seconds();
        http.call(
            "PUT",
            withHours,
            """
            {"hours": {"zone": "UTC", "weekly": [{"days": ["MON-SUN"], "from": "%s", "to": "%s"}]}}\
            """
                .formatted(clock(opens), clock(opens + 3600)));
        double seconds =
            burst.finish().seconds() - (double) (opens * 1000 - burst.load().start()) / 1000;
        if (seconds <= 0) {
          throw new IllegalStateException("The burst left before the hours opened");
        }
        trials.report(
            new Figure("A backlog when its hours open", "x a burst's time"),
            seconds / plain.seconds(),
            "%,d in %.2f s; the burst took %.2f s".formatted(count, seconds, plain.seconds()));
      }
      http.call("PUT", wide, "{}");
      http.call("PUT", withHours, "{}");
    }
  }

  private static LocalTime clock(long epochSecond) {
    return LocalTime.ofSecondOfDay(epochSecond % 86_400);
  }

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
