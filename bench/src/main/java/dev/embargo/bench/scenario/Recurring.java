package dev.embargo.bench.scenario;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.embargo.bench.load.Http;
import dev.embargo.bench.load.Load;
import dev.embargo.bench.load.Messages;
import dev.embargo.bench.load.Receiver;
import dev.embargo.bench.load.Shape;
import dev.embargo.bench.load.Time;
import dev.embargo.bench.report.Figure;
import dev.embargo.bench.rig.Cpu;
import dev.embargo.bench.system.Embargo;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Many schedules that fire at one instant, beside as many plain messages. */
record Recurring(Embargo embargo, Trials trials) {
  private static final int SCHEDULES = 10_000;
  private static final int CLIENTS = 8;

  /** Occurrences are made 8 to 10 seconds ahead, which at this interval is between two firings. */
  private static final long EVERY_MILLIS = 6_000;

  void schedules() throws Exception {
    int count = trials.effort().of(SCHEDULES);
    int repeats = trials.effort().repeats();
    if (trials.effort().warmUp()) {
      trials.bursts().rehearse(embargo.batches(), Shape.PLAIN, 3 * count);
    }
    // A fifth as many, which never fire here, show how much time the others need to be created.
    Load idle = Load.waiting(Shape.PLAIN, count / 5);
    double pace = create(idle, idle.start());
    long lead = 3_000 + Math.round(count * 1_000 / pace);
    Load first = Load.burst(Shape.PLAIN, count, Time.millis() + lead);
    trials.report(
        Figure.rate("Schedules created"),
        create(first, first.start() + (repeats - 1) * EVERY_MILLIS),
        "");
    for (int repeat = 0; repeat < repeats; repeat++) {
      fire(
          new Load(
              first.run(), first.shape(), count, first.start() + repeat * EVERY_MILLIS, 0, 0, 0));
    }
    embargo.settle();
    for (int repeat = 0; repeat < repeats; repeat++) {
      try (var burst = trials.bursts().store(embargo.batches(), Shape.PLAIN, count)) {
        Bursts.Phase release = burst.finish();
        trials.report(Figure.PLAIN_FIRING, release.seconds() * 1_000, release.detail());
      }
    }
  }

  private void fire(Load load) throws Exception {
    try (Receiver receiver = embargo.receiver(load)) {
      if (Time.millis() >= load.start()) {
        throw new IllegalStateException("The schedules fired before the measurement could begin");
      }
      Time.sleepUntil(load.start() - 100);
      Cpu cpu = new Cpu(embargo.pid());
      receiver.await(load.count());
      String used = cpu.used();
      double seconds = receiver.verify(load.count()).secondsFromStartToLast();
      trials.report(Figure.FIRING, seconds * 1_000, "%,d; %s".formatted(load.count(), used));
    }
  }

  /** Returns how many it created in a second. */
  private double create(Load load, long last) {
    long began = Time.micros();
    String timing =
        "\"every\":%d,\"startAt\":\"%s\",\"endAt\":\"%s\""
            .formatted(
                EVERY_MILLIS, Instant.ofEpochMilli(load.start()), Instant.ofEpochMilli(last));
    IntStream.range(0, CLIENTS)
        .mapToObj(client ->
            CompletableFuture.runAsync(
                () -> createShare(load, timing, client), task -> new Thread(task).start()))
        .toList()
        .forEach(CompletableFuture::join);
    return load.count() / Time.secondsSince(began);
  }

  private void createShare(Load load, String timing, int client) {
    Messages messages = new Messages(load);
    try (Http http = embargo.connect()) {
      for (int index = client; index < load.count(); index += CLIENTS) {
        http.call(
            "PUT",
            Embargo.API + "/schedules/" + load.messageId(index),
            "{%s,\"message\":{\"routingKey\":\"%s\",\"payloadText\":\"%s\"}}"
                .formatted(
                    timing,
                    load.shape().routingKey(index),
                    new String(messages.body(index), US_ASCII)));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
