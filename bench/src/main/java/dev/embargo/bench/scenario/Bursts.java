package dev.embargo.bench.scenario;

import dev.embargo.bench.load.Load;
import dev.embargo.bench.load.Receiver;
import dev.embargo.bench.load.Shape;
import dev.embargo.bench.load.Time;
import dev.embargo.bench.report.Results;
import dev.embargo.bench.rig.Cpu;
import dev.embargo.bench.system.Contender;
import dev.embargo.bench.system.Way;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Bursts on one system. It learns how long each kind takes to store, to pick a near instant. */
final class Bursts {
  private static final double MARGIN = 1.3;
  private static final long SLACK_MILLIS = 800;
  private static final int ATTEMPTS = 6;

  private final Contender system;
  private final Effort effort;
  private final Results results;
  private final Map<List<Object>, Double> secondsPerMessage = new HashMap<>();

  Bursts(Contender system, Effort effort, Results results) {
    this.effort = effort;
    this.system = system;
    this.results = results;
  }

  /** A checked run that is not timed, and in which release may overlap intake. */
  void rehearse(Way way, Shape shape, int count) throws Exception {
    try (Burst burst = takeIn(way, shape, count, leadMillis(way, shape, count) / 2)) {
      burst.finish();
    }
  }

  /** Returns once the whole burst is stored, with its instant still to come. */
  Burst store(Way way, Shape shape, int count) throws Exception {
    if (effort.warmUp() && !secondsPerMessage.containsKey(List.of(way.name(), shape))) {
      rehearse(way, shape, Math.max(1, Math.min(count / 4, 50_000)));
    }
    for (int attempt = 1; attempt <= ATTEMPTS; attempt++) {
      Burst burst = takeIn(way, shape, count, leadMillis(way, shape, count) << (attempt / 2));
      if (Time.millis() + SLACK_MILLIS / 4 < burst.load().start()) {
        return burst;
      }
      results.say("The burst was not stored before its instant, so it is repeated with more time");
      try (burst) {
        burst.finish();
      }
    }
    throw new IllegalStateException("No burst was stored before its instant");
  }

  /** How long before its instant a burst should be begun. */
  long leadMillis(Way way, Shape shape, int count) {
    double expected = count * secondsPerMessage.getOrDefault(List.of(way.name(), shape), 0.0);
    return SLACK_MILLIS + Math.round(expected * MARGIN * 1_000);
  }

  private Burst takeIn(Way way, Shape shape, int count, long leadMillis) throws Exception {
    Load load = Load.burst(shape, count, Time.millis() + leadMillis);
    Receiver receiver = system.receiver(load);
    try {
      Cpu cpu = new Cpu(system.pid());
      double seconds = system.takeIn(way, load);
      secondsPerMessage.put(List.of(way.name(), shape), seconds / count);
      return new Burst(system, load, receiver, new Phase(count, seconds, cpu.used()));
    } catch (Exception e) {
      receiver.close();
      throw e;
    }
  }

  /** The intake or the release of a burst. */
  record Phase(int count, double seconds, String cpu) {
    double rate() {
      return count / seconds;
    }

    String detail() {
      return "%,d in %.2f s; %s".formatted(count, seconds, cpu);
    }
  }

  /** A burst that has been taken in. */
  record Burst(Contender system, Load load, Receiver receiver, Phase intake)
      implements AutoCloseable {
    /** Waits for the release and checks it. */
    Phase finish() throws Exception {
      // Early enough to count what a system prepares just before the instant.
      Time.sleepUntil(load.start() - SLACK_MILLIS);
      Cpu cpu = new Cpu(system.pid());
      Time.sleepUntil(load.start());
      receiver.await(load.count());
      system.settle();
      String used = cpu.used();
      return new Phase(load.count(), receiver.verify(load.count()).secondsFromStartToLast(), used);
    }

    @Override
    public void close() throws IOException {
      receiver.close();
    }
  }
}
