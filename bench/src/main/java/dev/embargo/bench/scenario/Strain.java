package dev.embargo.bench.scenario;

import dev.embargo.bench.load.Http;
import dev.embargo.bench.load.Ledger;
import dev.embargo.bench.load.Load;
import dev.embargo.bench.load.Producer;
import dev.embargo.bench.load.Receiver;
import dev.embargo.bench.load.Shape;
import dev.embargo.bench.load.Time;
import dev.embargo.bench.report.Figure;
import dev.embargo.bench.rig.Cpu;
import dev.embargo.bench.rig.Servers;
import dev.embargo.bench.system.Embargo;
import dev.embargo.bench.system.Kind;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Whether Embargo stays punctual, or quiet, when something else is going on. */
record Strain(Embargo embargo, Trials trials) {
  private static final int MILLION = 1_000_000;
  private static final int RATE = Kind.EMBARGO.steadyRate();
  private static final int PUNCTUAL_RATE = 200;

  void fairness() throws Exception {
    try (var burst =
        trials.bursts().store(embargo.batches(), Shape.PLAIN, trials.effort().of(MILLION))) {
      long instant = burst.load().start();
      int count = burst.load().count();
      // It begins early enough to be in full flow at the instant, and is cut off with the burst.
      long from = instant - 3_000;
      Load punctual =
          Load.steady(Shape.routed("punctual", 20), PUNCTUAL_RATE * 1_800, PUNCTUAL_RATE, from);
      try (Receiver receiver = embargo.receiver(punctual);
          Producer producer = new Producer(embargo.broker(), "embargo.intake", false)) {
        Cpu cpu = new Cpu(embargo.pid());
        int sent = producer.pace(punctual, _ -> burst.receiver().ledger().arrived() == count);
        String used = cpu.used();
        receiver.await(sent);
        double millis = burst.finish().seconds() * 1_000;
        Ledger ledger = receiver.verify(sent);
        IntPredicate during =
            i -> punctual.dueAt(i) >= instant && punctual.dueAt(i) <= instant + millis;
        trials.report(
            Figure.LONG_BURST,
            millis,
            "%,d at %,.0f /s; %s".formatted(count, count * 1_000.0 / millis, used));
        trials.report(
            Figure.PUNCTUAL,
            ledger.lateness(90, during),
            "max %.1f".formatted(ledger.lateness(100, during)));
      }
    }
  }

  /** A million fall due behind a paused destination, wait there, and then expire at one instant. */
  void expiry() throws Exception {
    int count = trials.effort().of(MILLION);
    long intakeMillis = trials.bursts().leadMillis(embargo.batches(), Shape.PLAIN, count);
    long now = Time.millis();
    Load load =
        Load.burst(Shape.routed("paused", 1), count, now).closingAt(now + intakeMillis + 20_000);
    long before = embargo.count("expired");
    try (Receiver receiver = embargo.receiver(load)) {
      try (Http http = embargo.connect()) {
        Control.pause(http, load.shape().routingKey(0), true);
      }
      embargo.takeIn(embargo.batches(), load);
      embargo.expectWaiting(count);
      trials.lateness(Figure.millis("Lateness p99 beside a paused backlog"), RATE, 8);
      embargo.expectWaiting(-count);
      if (Time.millis() >= load.end()) {
        throw new IllegalStateException("The windows closed before the measurement could begin");
      }
      Time.sleepUntil(load.end());
      Cpu cpu = new Cpu(embargo.pid());
      Time.awaitCount("expired", count, () -> embargo.count("expired") - before);
      double seconds = Time.secondsSince(load.end() * 1_000);
      trials.report(
          Figure.rate("Expiry at one instant"), new Bursts.Phase(count, seconds, cpu.used()));
      receiver.verify(0);
    }
  }

  static Map<String, String> shortRetention() {
    return Map.of("EMBARGO_RETENTION", "5s");
  }

  /** The first load warms up, and leaves records that are removed during the second. */
  void retention() throws Exception {
    long sent = trials.flow(5 * RATE, 12).arrived();
    trials.lateness(Figure.millis("Lateness p99 while retention runs"), RATE, 20);
    sent += trials.effort().of(RATE * 20);
    trials.report(
        new Figure("Records kept after that, at 5 s of retention", "rows"),
        (double) embargo.stored(),
        "of %,d".formatted(sent));
  }

  void snapshot() throws Exception {
    if (trials.effort().warmUp()) {
      trials.flow(RATE, 10);
    }
    try (Connection old = Servers.connect(Servers.DATABASE)) {
      old.setAutoCommit(false);
      old.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
      Servers.query(old, "select pg_current_xact_id()");
      Cpu cpu = new Cpu(embargo.pid());
      Ledger ledger = trials.flow(RATE, 60 * trials.effort().snapshotMinutes());
      // Fails if the snapshot was lost on the way.
      old.commit();
      long tenth = ledger.arrived() / 10;
      double[] p99 =
          IntStream.range(0, 10)
              .mapToDouble(part -> ledger.lateness(99, i -> i / tenth == part))
              .toArray();
      trials.report(Figure.SNAPSHOT_FIRST, p99[0], "by tenth: " + Arrays.toString(p99));
      trials.report(Figure.SNAPSHOT_LAST, p99[9], cpu.used());
    }
  }

  /** Counted by the server, BEGIN and COMMIT included. Counting is on only here: it costs CPU. */
  void idle() throws Exception {

    Servers.execute("postgres", "create extension if not exists pg_stat_statements");
    countStatements("top");
    try {
      Thread.sleep(1_000);
      Cpu cpu = new Cpu(embargo.pid());
      long before = statements();
      long began = Time.micros();
      Thread.sleep(10_000);
      long counted = statements() - before;
      trials.report(Figure.IDLE, counted / Time.secondsSince(began), cpu.used());
    } finally {
      countStatements("none");
    }
  }

  private static void countStatements(String level) throws SQLException {
    Servers.execute(
        "postgres",
        "alter system set pg_stat_statements.track = '" + level + "'",
        "select pg_reload_conf()");
  }

  private static long statements() throws SQLException {
    return Long.parseLong(
        Servers.query(
            "select coalesce(sum(calls), 0) from pg_stat_statements join pg_database d on d.oid = dbid where datname = '"
                + Servers.DATABASE
                + "'"));
  }

  void startUp() throws Exception {
    for (int repeat = 0; repeat < trials.effort().repeats(); repeat++) {
      trials.report(Figure.START_UP, embargo.secondsToStart(), "");
    }
  }
}
