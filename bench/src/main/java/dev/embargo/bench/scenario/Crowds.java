package dev.embargo.bench.scenario;

import dev.embargo.bench.load.Http;
import dev.embargo.bench.load.Load;
import dev.embargo.bench.load.Receiver;
import dev.embargo.bench.load.Shape;
import dev.embargo.bench.load.Time;
import dev.embargo.bench.report.Figure;
import dev.embargo.bench.rig.Servers;
import dev.embargo.bench.system.Embargo;
import java.sql.Connection;

/** Very many destinations at once: in a burst, with no queue bound, or each with a rate limit. */
record Crowds(Embargo embargo, Trials trials, Bystanders bystanders) {
  void crowd() throws Exception {
    crowd("200,000 with a routing key each", Shape.routed("user", 200_000), 200_000);
    crowd(
        "80,000 keyed of 2 KiB over 3,000 routing keys",
        Shape.routed("team", 3_000).withKeys().withBytes(2 << 10),
        80_000);
  }

  private void crowd(String name, Shape shape, int messages) throws Exception {
    int count = trials.effort().of(messages);
    try (var burst = trials.bursts().store(embargo.batches(), shape.ofTenant("large"), count);
        Others same = new Others(embargo, Others.SHAPE.ofTenant("large"), burst.load().start());
        Others apart =
            new Others(
                embargo, Shape.routed("apart", 20).ofTenant("small"), burst.load().start())) {
      burst.receiver().await(count);
      long end = Time.millis();
      apart.endAt(end);
      Others.Seen inTenant = same.until(end);
      Others.Seen inAnother = apart.until(end);
      double millis = burst.finish().seconds() * 1_000;
      trials.report(Figure.millis(name + ": the burst"), millis, "");
      reportShare(name + ": others' p90 in its tenant", inTenant, millis);
      reportShare(name + ": others' p90 in another tenant", inAnother, millis);
    }
  }

  private void reportShare(String name, Others.Seen seen, double burstMillis) {
    trials.report(
        new Figure(name, "% of the burst").atMost(2),
        100 * seen.lateness(90) / burstMillis,
        seen.detail());
  }

  void unroutable() throws Exception {
    bystanders.measureQuiet();
    retrying(
        "100,000 unroutable with a routing key each",
        Shape.routed("lost", 100_000),
        100_000,
        10_000);
    retrying(
        "20,000 of 4 KiB for 200 missing exchanges",
        Shape.routed("missing", 7).withBytes(4 << 10).overExchanges(200),
        20_000,
        6_000);
  }

  /** The first attempts are a burst like any other, so they are measured apart from the retries. */
  private void retrying(String name, Shape shape, int messages, long millis) throws Exception {
    int count = trials.effort().of(messages);
    long from = trials.soon();
    try (Others others = new Others(embargo, Others.SHAPE, from);
        Connection store = Servers.connect(Servers.DATABASE)) {
      embargo.takeIn(embargo.batches(), Load.burst(shape, count, from));
      Time.awaitCount(
          "first attempts",
          count,
          () ->
              Long.parseLong(
                  Servers.query(store, "select count(*) from timer where attempts > 0")));
      Others.Seen seen = others.until(Time.millis());
      trials.report(
          Figure.millis(name + ": others' p99 during intake and first attempts"),
          seen.lateness(99),
          seen.detail());
    }
    bystanders.report(name, bystanders.watch(Time.millis(), millis));
    Control.cancelAll(embargo);
  }

  void limits() throws Exception {
    bystanders.measureQuiet();
    limits("500 limits of 5 a second", Shape.routed("slow", trials.effort().of(500)), 5);
    limits(
        "35 limits of 60 a second, keyed",
        Shape.routed("brisk", trials.effort().of(35)).withKeys().withBytes(1 << 10),
        60);
  }

  /** Each backlog outlasts the measurement, and the allowance at its start is left out. */
  private void limits(String name, Shape shape, int perSecond) throws Exception {
    Effort effort = trials.effort();
    long millis = effort.millis(6_000);
    int limits = shape.routingKeys();
    try (Http http = embargo.connect()) {
      for (int i = 0; i < limits; i++) {
        String path = Embargo.API + "/destinations?routingKey=" + shape.routingKey(i);
        http.call("PUT", path, "{\"perSecond\":" + perSecond + "}");
      }
      int each = (int) (perSecond * (millis / 1_000 + 5));
      Load load = Load.burst(shape, limits * each, trials.soon());
      try (Receiver receiver = embargo.receiver(load)) {
        embargo.takeIn(embargo.batches(), load);
        long from = Math.max(load.start(), Time.millis()) + effort.millis(1_100);
        try (Others others = new Others(embargo, Others.SHAPE, from)) {
          others.endAt(from + millis);
          Time.sleepUntil(from);
          long before = receiver.ledger().arrived();
          Time.sleepUntil(from + millis);
          double rate = (receiver.ledger().arrived() - before) * 1_000.0 / millis;
          trials.report(
              new Figure(name + ": distance from the rate", "%").atMost(5),
              100 * Math.abs(rate / (limits * perSecond) - 1),
              "%,.0f /s of %,d".formatted(rate, limits * perSecond));
          bystanders.report(name, others.until(from + millis));
        }
        Control.cancelAll(embargo);
        receiver.verifyWhatCame();
      }
      for (int i = 0; i < limits; i++) {
        Control.removeSettings(http, shape.routingKey(i));
      }
    }
  }
}
