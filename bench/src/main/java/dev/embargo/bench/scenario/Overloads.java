package dev.embargo.bench.scenario;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.embargo.bench.load.Http;
import dev.embargo.bench.load.Load;
import dev.embargo.bench.load.Messages;
import dev.embargo.bench.load.Shape;
import dev.embargo.bench.load.Time;
import dev.embargo.bench.report.Figure;
import dev.embargo.bench.system.Embargo;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** More requests at once than a replica can work on. Any answer but 200 or "busy" fails the run. */
record Overloads(Embargo embargo, Trials trials, Bystanders bystanders) {
  private static final String BATCH = Embargo.API + "/messages/batch";

  void flood() throws Exception {
    flood("128 batches of 10,000 small messages", 128, () -> batch(Shape.sized(16), 10_000));
    byte[] invalid =
        String.join("\n", Collections.nCopies(trials.effort().of(10_000), "{}")).getBytes(UTF_8);
    flood("90 batches of 10,000 invalid messages", 90, () -> invalid);
    byte[] heavy = batch(Shape.sized(trials.effort().of(1 << 20)), 20);
    flood("30 batches of 20 MiB", 30, () -> heavy);
  }

  void keyedBatches() throws Exception {
    keyed("32 keyed batches of 5,000", 32, () -> batch(Shape.KEYED, 5_000));
    keyed("150 keyed batches of 300", 150, () -> batch(Shape.KEYED.withBytes(1 << 10), 300));
  }

  private void keyed(String name, int clients, Supplier<byte[]> body) throws Exception {
    long refused = flood(name, clients, body);
    trials.report(new Figure(name + ": refused", "batches").atMost(0), (double) refused, "");
  }

  /** Returns how many were refused as busy. */
  private long flood(String name, int clients, Supplier<byte[]> body) throws Exception {
    List<byte[]> bodies = Stream.generate(body).limit(trials.effort().of(clients)).toList();
    long began = Time.micros();
    List<Future<Boolean>> calls = new ArrayList<>();
    for (byte[] batch : bodies) {
      calls.add(
          Background.start(
              () -> {
                try (Http http = embargo.connect()) {
                  return isServed(http.send("POST", BATCH, batch));
                }
              }));
    }
    double slowestProbe = probeUntilDone(calls);
    long refused = Background.results(calls).stream().filter(served -> !served).count();
    trials.report(
        Figure.millis(name + ": the slowest probe").atMost(1_000),
        slowestProbe,
        "%d of %d refused, in %.1f s".formatted(refused, calls.size(), Time.secondsSince(began)));
    return refused;
  }

  void listing() throws Exception {
    bystanders.measureQuiet();
    Load store = Load.waiting(Shape.routed("listed", 100), trials.effort().of(100_000));
    embargo.takeIn(embargo.batches(), store);
    listing("80 clients that list with no match", 80, "type=none");
    listing(
        "300 clients that list scheduled ones with no match", 300, "state=scheduled&appId=none");
  }

  private void listing(String name, int clients, String filter) throws Exception {
    long from = trials.soon();
    long until = from + trials.effort().millis(5_000);
    List<Future<Boolean>> listers =
        Background.start(
            trials.effort().of(clients),
            () -> {
              try (Http http = embargo.connect()) {
                while (Time.millis() < until) {
                  isServed(http.send("GET", Embargo.API + "/messages?" + filter, new byte[0]));
                }
              }
              return true;
            });
    Future<Double> slowestProbe = Background.start(() -> probeUntilDone(listers));
    bystanders.report(name, bystanders.watch(from, 5_000));
    Background.results(listers);
    trials.report(
        Figure.millis(name + ": the slowest probe").atMost(1_000), slowestProbe.get(), "");
  }

  /** Fails if the replica ever says that it is not ready. */
  private double probeUntilDone(List<Future<Boolean>> calls) throws Exception {
    double slowest = 0;
    try (Http http = embargo.connect()) {
      do {
        long began = Time.micros();
        http.call("GET", "/q/health/ready", "");
        slowest = Math.max(slowest, Time.secondsSince(began) * 1_000);
        Thread.sleep(50);
      } while (!calls.stream().allMatch(Future::isDone));
    }
    return slowest;
  }

  private static boolean isServed(Http.Reply reply) throws IOException {
    if (reply.status() == 200) {
      return true;
    }
    String problem = new String(reply.body(), UTF_8);
    if (reply.status() == 503 && problem.contains("busy")) {
      return false;
    }
    throw new IOException("Under load it answered " + reply.status() + ": " + problem);
  }

  private byte[] batch(Shape shape, int messages) {
    int count = trials.effort().of(messages);
    return new Messages(Load.waiting(shape, count)).batchJson(0, count).getBytes(UTF_8);
  }
}
