package dev.embargo.bench.scenario;

import dev.embargo.bench.load.Http;
import dev.embargo.bench.load.Load;
import dev.embargo.bench.load.Receiver;
import dev.embargo.bench.load.Shape;
import dev.embargo.bench.load.Time;
import dev.embargo.bench.report.Figure;
import dev.embargo.bench.rig.Servers;
import dev.embargo.bench.system.Embargo;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Queues that stop confirming, or that refuse what they are sent. */
record Blockages(Embargo embargo, Trials trials, Bystanders bystanders) {
  private static final String FULL_QUEUE = "bench.full";

  void stuck() throws Exception {
    bystanders.measureQuiet();
    stuck("A stuck queue, 3 a second over 50 keys", Shape.routed("stuck", 50), 3, 15_000);
    stuck(
        "A stuck queue, 300 keyed of 4 KiB a second over 2,000 keys",
        Shape.routed("jammed", 2_000).withKeys().withBytes(4 << 10),
        300,
        10_000);
  }

  private void stuck(String name, Shape shape, int perSecond, long fullMillis) throws Exception {
    long millis = trials.effort().millis(fullMillis);
    int count = (int) (1 + perSecond * millis / 1_000);
    try (Receiver queue = embargo.receiver(Load.burst(shape.toQuorumQueue(), 1, 0));
        Http http = embargo.connect()) {
      onQueueProcess("suspend", queue.queue());
      try {
        long from = trials.soon();
        embargo.batches().sender().send(Load.flow(shape, count, perSecond, from));
        Shape urgent = Others.SHAPE.withWindow(Duration.ofSeconds(4));
        try (Others others = new Others(embargo, urgent, from)) {
          Others.Seen seen = others.until(from + millis);
          trials.report(
              new Figure(name + ": others lost", "messages").atMost(0), (double) seen.lost(), "");
          bystanders.report(name, seen);
        }
        int naming = 0;
        for (String path : List.of("/q/health/ready", Embargo.API + "/problems")) {
          naming += http.call("GET", path, "").contains(shape.topic() + ".") ? 1 : 0;
        }
        trials.report(
            new Figure(name + ": named by health and Problems", "of 2").atLeast(2), naming, "");
        long began = Time.micros();
        Control.pause(http, shape.routingKey(0), true);
        trials.report(
            Figure.millis(name + ": a pause").atMost(100), Time.secondsSince(began) * 1_000, "");
      } finally {
        onQueueProcess("resume", queue.queue());
      }
      Control.cancelAll(embargo);
      Control.removeSettings(http, shape.routingKey(0));
    }
  }

  private static void onQueueProcess(String action, String queue) throws Exception {
    Servers.inBroker(
        """
        {ok, Q} = rabbit_amqqueue:lookup(rabbit_misc:r(<<"/">>, queue, <<"%s">>)),
        {Name, _} = amqqueue:get_pid(Q), sys:%s(Name)\
        """
            .formatted(queue, action));
  }

  /** Three backlogs at once, each with a healthy queue of its own and all bound to the full one. */
  void refused() throws Exception {
    bystanders.measureQuiet();
    Effort effort = trials.effort();
    long from = trials.soon() + effort.millis(1_000);
    List<Load> loads =
        List.of(
            Load.flow(Shape.routed("trickle", 1), effort.of(80), 20, from),
            Load.burst(Shape.routed("heap", 1), effort.of(8_000), from),
            Load.flow(Shape.routed("spread", 8).withKeys(), effort.of(2_000), 400, from));
    List<Receiver> healthy = new ArrayList<>();
    try {
      declareFullQueue(loads);
      for (Load load : loads) {
        healthy.add(embargo.receiver(load));
        embargo.batches().sender().send(load);
      }
      bystanders.report("A full queue", bystanders.watch(from, 12_000));
      int few = healthy.get(0).ledger().doubled();
      trials.report(
          new Figure("A full queue: extra copies of 80 in a healthy one", "copies").atMost(20),
          few,
          "");
      reportGrowth("8,000 at once", healthy.get(1).ledger().doubled() - (double) few);
      reportGrowth(
          "2,000 keyed, for each of 8 keys", healthy.get(2).ledger().doubled() / 8.0 - few);
      Control.cancelAll(embargo);
    } finally {
      Servers.onBroker(embargo.broker(), channel -> channel.queueDelete(FULL_QUEUE));
      for (Receiver receiver : healthy) {
        receiver.close();
      }
    }
  }

  private void reportGrowth(String backlog, double more) {
    trials.report(
        new Figure("A full queue: copies beyond those, of " + backlog, "copies").atMost(5),
        more,
        "");
  }

  private void declareFullQueue(List<Load> loads) throws Exception {
    Map<String, Object> full = Map.of("x-max-length", 0, "x-overflow", "reject-publish");
    Servers.onBroker(
        embargo.broker(),
        channel -> {
          channel.queueDeclare(FULL_QUEUE, true, false, false, full);
          for (Load load : loads) {
            channel.queueBind(FULL_QUEUE, embargo.outbound(), load.shape().topic() + ".*");
          }
        });
  }
}
