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
import java.net.SocketException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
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
    byte[] heavy = batch(Shape.sized(trials.effort().of(15 << 20)), 4);
    byte[] light = batch(Shape.sized(trials.effort().of(100 << 10)), 10);
    AtomicInteger made = new AtomicInteger();
    flood(
        "8 batches of 60 MiB among 152 of 1 MiB",
        160,
        () -> made.getAndIncrement() % 20 == 0 ? heavy : light);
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
          Background.start(() -> {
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
    List<Http> connections = new ArrayList<>();
    for (int i = 0; i < trials.effort().of(clients); i++) {
      connections.add(embargo.connect());
    }
    AtomicBoolean over = new AtomicBoolean();
    List<Future<Boolean>> listers =
        connections.stream().map(http -> Background.start(() -> list(http, filter, over))).toList();
    Future<Double> slowestProbe = Background.start(() -> probeUntilDone(listers));
    bystanders.report(name, bystanders.watch(trials.soon(), 5_000));
    over.set(true);
    for (Http http : connections) {
      http.close();
    }
    Background.results(listers);
    trials.report(
        Figure.millis(name + ": the slowest probe").atMost(1_000), slowestProbe.get(), "");
  }

  /** Lists again and again, until its connection is closed. */
  private static boolean list(Http http, String filter, AtomicBoolean over) throws IOException {
    while (!over.get()) {
      try {
        isServed(http.send("GET", Embargo.API + "/messages?" + filter, new byte[0]));
      } catch (SocketException closed) {
        if (!over.get()) {
          throw closed;
        }
      }
    }
    return true;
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
