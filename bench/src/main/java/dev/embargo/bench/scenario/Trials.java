package dev.embargo.bench.scenario;

import dev.embargo.bench.load.Ledger;
import dev.embargo.bench.load.Load;
import dev.embargo.bench.load.Receiver;
import dev.embargo.bench.load.Shape;
import dev.embargo.bench.load.Time;
import dev.embargo.bench.report.Figure;
import dev.embargo.bench.report.Results;
import dev.embargo.bench.report.Subject;
import dev.embargo.bench.rig.Cpu;
import dev.embargo.bench.scenario.Bursts.Burst;
import dev.embargo.bench.scenario.Bursts.Phase;
import dev.embargo.bench.system.Contender;
import dev.embargo.bench.system.Kind;
import dev.embargo.bench.system.Way;
import java.util.List;
import java.util.Locale;

/** The measurements that any system can be put through, on one running system. */
final class Trials {
  private static final int STEADY_SECONDS = 8;

  private final Contender system;
  private final Effort effort;
  private final Results results;
  private final Bursts bursts;
  private Subject subject;

  Trials(Contender system, Effort effort, Results results) {
    this.system = system;
    this.effort = effort;
    this.results = results;
    bursts = new Bursts(system, effort, results);
    subject = new Subject(system.kind(), 0);
  }

  Bursts bursts() {
    return bursts;
  }

  Effort effort() {
    return effort;
  }

  /** A start that leaves time to send a message ahead of it. */
  long soon() {
    return Time.millis() + effort.millis(1_200);
  }

  /** Files what follows under a store of this size. */
  void nowWaiting(int waiting) {
    subject = new Subject(system.kind(), waiting);
  }

  void report(Figure figure, double value, String detail) {
    results.add(subject, figure, value, detail);
  }

  void report(Figure figure, Phase phase) {
    report(figure, phase.rate(), phase.detail());
  }

  /** Lets the compiler finish with the paths of intake and release. */
  void warmUp(Way way, int messages) throws Exception {
    if (effort.warmUp()) {
      results.say(subject + ": warming up " + way.name());
      // In tenths. A peer runs its code per message, and is warm sooner than code per batch is.
      List<Integer> shares =
          switch (system.kind()) {
            case QUARTZ, JOBRUNR -> List.of(5);
            case DB_SCHEDULER -> List.of(2, 4);
            default -> List.of(2, 5, 5);
          };
      for (int share : shares) {
        bursts.rehearse(way, Shape.PLAIN, effort.of(messages * share / 10));
      }
    }
  }

  void burst() throws Exception {
    for (int repeat = 0; repeat < effort.repeats(); repeat++) {
      try (Burst burst =
          bursts.store(system.amqp(), Shape.PLAIN, effort.of(system.kind().burst()))) {
        Phase release = burst.finish();
        if (system.kind() == Kind.BROKER) {
          report(Figure.RELEASE, release);
        } else {
          report(Figure.INTAKE, burst.intake());
          report(Figure.RELEASE, release);
          report(
              Figure.END_TO_END,
              release.count() / (burst.intake().seconds() + release.seconds()),
              "");
        }
      }
    }
  }

  /** Times the intake alone. The messages are still released, to check them. */
  void intake(Figure figure, Way way, Shape shape, int messages) throws Exception {
    for (int repeat = 0; repeat < effort.repeats(); repeat++) {
      try (Burst burst = bursts.store(way, shape, effort.of(messages))) {
        burst.finish();
        report(figure, burst.intake());
      }
    }
  }

  void steady() throws Exception {
    int rate = system.kind().steadyRate();
    if (effort.warmUp() && subject.waiting() == 0 && !system.kind().isSlow()) {
      // Batches of one take other paths than a burst does, and those must be compiled too.
      flow(rate, STEADY_SECONDS);
    }
    Figure figure = Figure.millis(String.format(Locale.ROOT, "Lateness p99 at %,d a second", rate));
    for (int repeat = 0; repeat < effort.repeats(); repeat++) {
      lateness(figure, rate, STEADY_SECONDS);
    }
  }

  void lateness(Figure figure, int rate, int seconds) throws Exception {
    Cpu cpu = new Cpu(system.pid());
    Ledger ledger = flow(rate, seconds);

    report(
        figure,
        ledger.lateness(99),
        "p50 %.2f, p90 %.2f, max %.1f; %s"
            .formatted(ledger.lateness(50), ledger.lateness(90), ledger.lateness(100), cpu.used()));
  }

  /** Runs a steady load to its end and checks it. */
  Ledger flow(int rate, int seconds) throws Exception {
    Load load = Load.steady(Shape.PLAIN, effort.of(rate * seconds), rate, Time.millis() + 300);
    try (Receiver receiver = system.receiver(load)) {
      system.amqp().sender().send(load);
      receiver.await(load.count());
      system.settle();
      return receiver.verify(load.count());
    }
  }
}
