package dev.embargo.bench.scenario;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.embargo.bench.load.Http;
import dev.embargo.bench.load.Load;
import dev.embargo.bench.load.Messages;
import dev.embargo.bench.load.Shape;
import dev.embargo.bench.load.Time;
import dev.embargo.bench.report.Figure;
import dev.embargo.bench.rig.Servers;
import dev.embargo.bench.system.Embargo;
import java.io.IOException;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;

/** What requests that stand still do to the requests beside them. */
record Stalls(Embargo embargo, Trials trials) {
  private static final String MESSAGES = Embargo.API + "/messages";
  private static final double MOST_MILLIS_SLOWER = 250;
  private static final long WATCH_MILLIS = 2_000;

  void transfers() throws Exception {
    String large = MESSAGES + "/" + post(one(Shape.sized(16 << 20))) + "/payload";
    String medium = MESSAGES + "/" + post(one(Shape.sized(6 << 20))) + "/payload";
    Shape beside = Shape.sized(200 << 10);
    slowest(beside);
    double quiet = slowest(beside);
    stalled("One stalled upload, two stalled downloads", 1, 2, large, beside, quiet);
    stalled("300 stalled uploads, 25 stalled downloads", 300, 25, medium, beside, quiet);
  }

  /** Every other upload is chunked, and the rest state a length of 60 MB. */
  private void stalled(
      String name, int uploads, int downloads, String payload, Shape beside, double quiet)
      throws Exception {
    String begun = "[" + " ".repeat(0xffff);
    List<Http> clients = new ArrayList<>();
    try {
      for (int i = 0; i < trials.effort().of(uploads); i++) {
        Http http = embargo.connect();
        clients.add(http);
        boolean chunked = i % 2 == 0;
        http.begin(
            "POST",
            MESSAGES + "/batch",
            chunked ? "Transfer-Encoding: chunked" : "Content-Length: 60000000",
            (chunked ? "10000\r\n" + begun + "\r\n" : begun).getBytes(UTF_8));
      }
      for (int i = 0; i < trials.effort().of(downloads); i++) {
        Http http = embargo.connect();
        clients.add(http);
        http.begin("GET", payload, "Content-Length: 0", new byte[0]);
      }
      Thread.sleep(trials.effort().millis(1_000));
      report(name + ": the slowest POST of 200 KiB or probe", slowest(beside), quiet);
    } finally {
      for (Http http : clients) {
        http.close();
      }
    }
  }

  /** A transaction of ours holds messages as a round of the release does while it publishes. */
  void lockedMessage() throws Exception {
    slowest(Shape.KEYED);
    double quiet = slowest(Shape.KEYED);
    for (int waiters : List.of(1, 40)) {
      List<Future<String>> corrections = new ArrayList<>();
      try (Connection round = Servers.connect(Servers.DATABASE)) {
        round.setAutoCommit(false);
        List<String> messages = new ArrayList<>();
        for (int i = 0; i < trials.effort().of(waiters); i++) {
          String message = one(Shape.KEYED);
          Servers.query(round, "select id from timer where id = " + post(message) + " for update");
          messages.add(message.replace("\"payloadText\":\"", "\"payloadText\":\"corrected "));
        }
        messages.forEach(message -> corrections.add(Background.start(() -> post(message))));
        Future<Double> keyed = Background.start(() -> slowest(Shape.KEYED));
        Future<Double> plain = Background.start(() -> slowest(Shape.PLAIN));
        Thread.sleep(trials.effort().millis(WATCH_MILLIS));
        round.rollback();
        report(
            "Keyed POSTs that wait, %d: the slowest other POST".formatted(waiters),
            Math.max(keyed.get(), plain.get()),
            quiet);
      }
      Background.results(corrections);
    }
  }

  private void report(String name, double millis, double quiet) {
    trials.report(
        Figure.millis(name + ", above a quiet run's").atMost(MOST_MILLIS_SLOWER),
        millis - quiet,
        "quiet %.1f".formatted(quiet));
  }

  /** Posts and probes in turn for a while. A refusal fails the run. */
  private double slowest(Shape shape) throws Exception {
    long until = Time.millis() + trials.effort().millis(WATCH_MILLIS);
    double slowest = 0;
    try (Http http = embargo.connect()) {
      do {
        String message = one(shape);
        long began = Time.micros();
        http.call("POST", MESSAGES, message);
        http.call("GET", "/q/health/live", "");
        slowest = Math.max(slowest, Time.secondsSince(began) * 1_000);
        Thread.sleep(20);
      } while (Time.millis() < until);
    }
    return slowest;
  }

  private static String one(Shape shape) {
    return new Messages(Load.waiting(shape, 1)).appendJson(new StringBuilder(), 0).toString();
  }

  private String post(String message) throws IOException {
    try (Http http = embargo.connect()) {
      return http.json("POST", MESSAGES, message).required("id").asText();
    }
  }
}
