package dev.embargo.bench.scenario;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.embargo.bench.load.Http;
import dev.embargo.bench.load.Load;
import dev.embargo.bench.load.Messages;
import dev.embargo.bench.load.Receiver;
import dev.embargo.bench.load.Shape;
import dev.embargo.bench.load.Time;
import dev.embargo.bench.report.Figure;
import dev.embargo.bench.rig.Cpu;
import dev.embargo.bench.system.Embargo;
import dev.embargo.bench.system.Kind;
import java.io.IOException;
import java.net.URLEncoder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/** What an operator does to waiting messages: one at a time, and in bulk. */
record Control(Embargo embargo, Trials trials) {
  private static final String MESSAGES = Embargo.API + "/messages";
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int PROBES = 2_000;
  private static final int PAGE = 10;
  private static final long MICROS_PER_CALL_KIND = 400_000;

  /** Reads each kind over and over, so that the empty store is not timed on cold code. */
  void warmUpLookups() throws Exception {
    for (int round = 0; trials.effort().warmUp() && round < 4; round++) {
      timeCalls();
    }
  }

  void lookups() throws Exception {
    timeCalls().forEach((figure, millis) -> trials.report(figure, millis, ""));
  }

  /** The median time of each kind of call, on probes that are cancelled at the end. */
  private Map<Figure, Double> timeCalls() throws Exception {
    Load probes = Load.waiting(Shape.KEYED, trials.effort().of(PROBES));
    Messages messages = new Messages(probes);
    int count = probes.count();
    Map<Figure, Double> times = new LinkedHashMap<>();
    try (Http http = embargo.connect()) {
      List<String> ids = new ArrayList<>();
      http.json("POST", MESSAGES + "/batch", messages.batchJson(0, count))
          .required("items")
          .forEach(item -> ids.add(item.required("id").asText()));
      IntFunction<String> one = i -> MESSAGES + "/" + ids.get(i);
      String page = MESSAGES + "?state=scheduled&limit=" + PAGE;
      String next =
          page
              + "&cursor="
              + URLEncoder.encode(http.json("GET", page, "").required("next").asText(), UTF_8);
      String scheduled = "\"state\":\"scheduled\"";
      String later = Instant.ofEpochMilli(probes.start() + probes.spread() / 4).toString();
      Map<Figure, Call> calls = new LinkedHashMap<>();
      calls.put(Figure.BY_ID, i -> get(http, one.apply(i), probes.messageId(i)));
      calls.put(
          Figure.BY_KEY,
          i -> get(http, Embargo.API + "/keys/" + probes.key(i), probes.messageId(i)));
      calls.put(
          Figure.BY_MESSAGE_ID,
          i -> get(http, MESSAGES + "?messageId=" + probes.messageId(i), probes.key(i)));
      calls.put(
          Figure.BY_CORRELATION_ID,
          i -> get(http, MESSAGES + "?correlationId=" + probes.correlationId(i), probes.key(i)));
      calls.put(Figure.FIRST_PAGE, i -> get(http, page, scheduled));
      calls.put(Figure.NEXT_PAGE, i -> get(http, next, scheduled));
      calls.put(
          Figure.millis("List scheduled by dueAfter"),
          i -> get(http, page + "&dueAfter=" + later, scheduled));
      calls.put(
          Figure.millis("List scheduled by routingKey"),
          i -> get(http, page + "&routingKey=keyed.0", scheduled));
      calls.put(
          Figure.millis("List by keyPrefix"),
          i -> get(http, MESSAGES + "?keyPrefix=" + probes.key(i).substring(0, 12), probes.key(i)));
      calls.put(
          Figure.millis("List failed, of which there are none"),
          i -> get(http, MESSAGES + "?state=failed", "[]"));
      calls.put(Figure.millis("Stats"), i -> get(http, Embargo.API + "/stats", "counts"));
      calls.put(Figure.millis("Forecast"), i -> http.call("GET", Embargo.API + "/forecast", ""));
      calls.put(
          Figure.millis("Edit the start"),
          i -> http.call("PATCH", one.apply(i), "{\"visibleFrom\":\"" + later + "\"}"));
      calls.put(
          Figure.millis("Pause or resume a destination"),
          i -> pause(http, "waiting.0", i % 2 == 0));
      calls.put(Figure.CANCEL, i -> http.call("DELETE", one.apply(i), ""));
      for (var call : calls.entrySet()) {
        times.put(call.getKey(), medianMillis(count, call.getValue()));
      }
      pause(http, "waiting.0", false);
      inBulk(http, "cancel", "keyed.0", "");
    }
    embargo.settle();
    return times;
  }

  /** A filtered page may be short, even empty, so this goes on until it has found something. */
  private static void get(Http http, String path, String expected) throws IOException {
    String reply = http.call("GET", path, "");
    while (!reply.contains(expected)) {
      JsonNode page = JSON.readTree(reply);
      if (!page.hasNonNull("next")) {
        throw new IOException("GET " + path + " lacks " + expected + ": " + reply);
      }
      reply =
          http.call(
              "GET", path + "&cursor=" + URLEncoder.encode(page.get("next").asText(), UTF_8), "");
    }
  }

  /** Bounded by time, so that a call that scans the store does not hold up the run. */
  private static double medianMillis(int atMost, Call call) throws IOException {
    long[] nanos = new long[atMost];
    long until = Time.micros() + MICROS_PER_CALL_KIND;
    int made = 0;
    while (made < atMost && (made < 3 || Time.micros() < until)) {
      long began = System.nanoTime();
      call.make(made);
      nanos[made++] = System.nanoTime() - began;
    }
    Arrays.sort(nanos, 0, made);
    return nanos[made / 2] / 1e6;
  }

  static void pause(Http http, String routingKey, boolean paused) throws IOException {
    String destination = "/destinations?exchange=embargo.outbound&routingKey=" + routingKey;
    http.call("PUT", Embargo.API + destination, "{\"paused\":" + paused + "}");
  }

  static void removeSettings(Http http, String routingKey) throws IOException {
    http.call("DELETE", Embargo.API + "/destinations?routingKey=" + routingKey, "");
  }

  void bulk() throws Exception {
    for (int repeat = 0; repeat < trials.effort().repeats(); repeat++) {
      Load load =
          Load.waiting(Shape.routed("bulk" + repeat, 1), trials.effort().of(Kind.EMBARGO.burst()));
      try (Receiver receiver = embargo.receiver(load);
          Http http = embargo.connect()) {
        Cpu cpu = new Cpu(embargo.pid());
        double seconds = embargo.takeIn(embargo.amqp(), load);
        trials.report(Figure.BULK_INTAKE, new Bursts.Phase(load.count(), seconds, cpu.used()));
        String later =
            ",\"visibleFrom\":\"" + Instant.ofEpochMilli(load.start() + load.spread()) + "\"";
        timeBulk(Figure.rate("Bulk reschedule"), http, "reschedule", load, later);
        timeBulk(Figure.rate("Bulk shift"), http, "reschedule", load, ",\"shift\":\"2h\"");
        timeBulk(Figure.BULK_CANCEL, http, "cancel", load, "");
        embargo.settle();
        receiver.verify(0);
      }
    }
  }

  /** The messages fail for want of a bound queue, which on the defaults would take a day. */
  void retry() throws Exception {
    embargo.restart(Map.of("EMBARGO_RETRY_GIVE_UP_AFTER", "1ms"));
    Load load =
        Load.burst(
            Shape.routed("retried", 1), trials.effort().of(Kind.EMBARGO.burst()), Time.millis());
    embargo.takeIn(embargo.amqp(), load);
    Time.awaitCount("failed", load.count(), () -> embargo.count("failed"));
    try (Receiver receiver = embargo.receiver(load);
        Http http = embargo.connect()) {
      timeBulk(Figure.rate("Bulk retry, while they are released"), http, "retry", load, "");
      receiver.await(load.count());
      embargo.settle();
      receiver.verify(load.count());
    }
    try (Receiver receiver = embargo.receiver(load);
        Http http = embargo.connect()) {
      timeBulk(Figure.rate("Bulk replay, while they are released"), http, "replay", load, "");
      receiver.await(load.count());
      embargo.settle();
      receiver.verify(load.count());
    }
  }

  private void timeBulk(Figure figure, Http http, String action, Load load, String more)
      throws IOException {
    Cpu cpu = new Cpu(embargo.pid());
    long began = Time.micros();
    long changed = inBulk(http, action, load.shape().routingKey(0), more);
    double seconds = Time.secondsSince(began);
    if (changed != load.count()) {
      throw new IllegalStateException(
          "Bulk %s changed %,d of %,d".formatted(action, changed, load.count()));
    }
    trials.report(figure, new Bursts.Phase(load.count(), seconds, cpu.used()));
  }

  /** Follows the cursor to the end and returns how many messages were changed. */
  private static long inBulk(Http http, String action, String routingKey, String more)
      throws IOException {
    return inBulk(http, action, "{\"filter\":{\"routingKey\":\"" + routingKey + "\"}" + more);
  }

  /** Cancels whatever a scenario has left waiting, but for closing events. */
  static void cancelAll(Embargo embargo) throws Exception {
    try (Http http = embargo.connect()) {
      Time.awaitCount(
          "(waiting less scheduled)",
          0,
          () -> {
            inBulk(http, "cancel", "{\"filter\":{\"state\":\"scheduled\"}");
            return -embargo.unexpectedlyWaiting();
          });
    }
  }

  private static long inBulk(Http http, String action, String request) throws IOException {
    long changed = 0;
    String cursor = "";
    do {
      JsonNode reply = http.json("POST", MESSAGES + "/" + action, request + cursor + "}");
      changed += reply.required("changed").asLong();
      cursor = reply.hasNonNull("next") ? ",\"cursor\":" + reply.get("next") : "";
    } while (!cursor.isEmpty());
    return changed;
  }

  private interface Call {
    void make(int probe) throws IOException;
  }
}
