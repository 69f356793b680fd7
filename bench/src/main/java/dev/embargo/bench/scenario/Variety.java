package dev.embargo.bench.scenario;

import dev.embargo.bench.load.Shape;
import dev.embargo.bench.report.Figure;
import dev.embargo.bench.rig.Servers;
import dev.embargo.bench.system.Embargo;
import dev.embargo.bench.system.Way;
import java.util.Map;

/** Bursts that ask more of the release than a plain one does, each beside its plain twin. */
record Variety(Embargo embargo, Trials trials) {
  static Map<String, String> settings() {
    return Map.of("EMBARGO_ALLOWED_EXCHANGES", "bench.*");
  }

  void exchanges() throws Exception {
    Shape plain = Shape.routed("fanned", 1);
    declare(plain.overExchanges(trials.effort().of(1_000)));
    exchanges("A burst", plain, 40_000, 170, 1_000);
    exchanges("A keyed burst of 4 KiB", plain.withKeys().withBytes(4 << 10), 15_000, 400);
  }

  private void exchanges(String name, Shape shape, int messages, int... counts) throws Exception {
    Bursts.Phase few = release(shape.overExchanges(3), messages);
    for (int count : counts) {
      Bursts.Phase many = release(shape.overExchanges(trials.effort().of(count)), messages);
      trials.report(
          new Figure("%s over %,d exchanges".formatted(name, count), "x the time over 3").atMost(2),
          many.seconds() / few.seconds(),
          "%.2f s over 3; %s".formatted(few.seconds(), many.detail()));
    }
  }

  /** Each passes on to the outbound exchange, so the broker does the same work for any number. */
  private void declare(Shape shape) throws Exception {
    Servers.onBroker(
        embargo.broker(),
        channel -> {
          for (int i = 0; i < shape.extras().exchanges(); i++) {
            channel.exchangeDeclare(shape.exchange(i), "fanout");
            channel.exchangeBind(embargo.outbound(), shape.exchange(i), "");
          }
        });
  }

  void closing() throws Exception {
    closing("A burst with closing events", Shape.PLAIN, 60_000);
    closing(
        "The same, keyed, of 2 KiB, over 300 routing keys",
        Shape.routed("stories", 300).withKeys().withBytes(2 << 10),
        20_000);
  }

  private void closing(String name, Shape shape, int messages) throws Exception {
    Bursts.Phase plain = release(shape, messages);
    Bursts.Phase closing = release(shape.withClosingEvents(), messages);
    trials.report(
        new Figure(name, "x the rate without").atLeast(0.75),
        closing.rate() / plain.rate(),
        "%.2f s without; %s".formatted(plain.seconds(), closing.detail()));
  }

  private Bursts.Phase release(Shape shape, int messages) throws Exception {
    Way way =
        new Way(
            "batches",
            load -> {
              embargo.expectWaiting(shape.extras().closing() ? load.count() : 0);
              embargo.batches().sender().send(load);
            });
    try (var burst = trials.bursts().store(way, shape, trials.effort().of(messages))) {
      return burst.finish();
    }
  }
}
