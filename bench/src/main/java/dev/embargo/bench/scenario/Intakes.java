package dev.embargo.bench.scenario;

import dev.embargo.bench.load.Load;
import dev.embargo.bench.load.Messages;
import dev.embargo.bench.load.Shape;
import dev.embargo.bench.report.Figure;
import dev.embargo.bench.rig.Servers;
import dev.embargo.bench.system.Embargo;
import dev.embargo.bench.system.Kind;
import dev.embargo.bench.system.Way;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Embargo's other ways in, and messages of other shapes. */
record Intakes(Embargo embargo, Trials trials) {
  private static final int BURST = Kind.EMBARGO.burst();
  private static final int SINGLE_CALLS = 30_000;
  private static final String SOURCE_EXCHANGE = "bench.source";
  private static final String OUTBOX_DATABASE = "bench_outbox";
  private static final int ROWS_PER_TRANSACTION = 1_000;
  private static final String INSERT_INTO_OUTBOX =
      """
      insert into embargo_outbox (routing_key, visible_from, message_id, payload)
      select ?, ?::timestamptz, unnest(?::text[]), unnest(?::bytea[])
      """;

  void warmUpRest() throws Exception {
    trials.warmUp(embargo.batches(), BURST);
    trials.warmUp(embargo.singles(), SINGLE_CALLS * 2);
  }

  void rest() throws Exception {
    trials.intake(Figure.REST_BATCH, embargo.batches(), Shape.PLAIN, BURST);
    List<Double> callsPerCommit = new ArrayList<>();
    Way singles = embargo.singles();
    try (Connection database = Servers.connect(Servers.DATABASE)) {
      Way counted =
          new Way(
              singles.name(),
              load -> {
                long before = writingTransactions(database);
                singles.sender().send(load);
                callsPerCommit.add(
                    load.count() / (double) (writingTransactions(database) - before));
              });
      trials.intake(Figure.REST_SINGLE, counted, Shape.PLAIN, SINGLE_CALLS);
    }
    trials.report(Figure.CALLS_PER_COMMIT, callsPerCommit.getLast(), "");
  }

  private static long writingTransactions(Connection database) throws SQLException {
    return Long.parseLong(
        Servers.query(database, "select pg_snapshot_xmax(pg_current_snapshot())"));
  }

  void keyed() throws Exception {
    trials.intake(Figure.KEYED, embargo.amqp(), Shape.KEYED, BURST);
  }

  /** Each once: no target hangs on them. */
  void shapes() throws Exception {
    shape("16-byte bodies", Shape.sized(16), BURST / 2);
    shape("4 KiB bodies", Shape.sized(4 << 10), BURST / 5);
    shape("window in a JSON body", Shape.JSON, BURST / 2);
    shape("10,000 routing keys", Shape.routed("many", 10_000), BURST / 2);
    shape("to a quorum queue", Shape.QUORUM, BURST / 2);
    shape("1 MiB bodies", Shape.sized(1 << 20), 300);
    shape("16 MiB bodies", Shape.sized(16 << 20), 24);
  }

  private void shape(String name, Shape shape, int messages) throws Exception {
    try (var burst = trials.bursts().store(embargo.amqp(), shape, trials.effort().of(messages))) {
      var release = burst.finish();
      trials.report(Figure.rate(Figure.INTAKE.name() + ", " + name), burst.intake());
      trials.report(Figure.rate(Figure.RELEASE.name() + ", " + name), release);
    }
  }

  /** Declares the application's exchange, and returns the settings that make it a source. */
  static Map<String, String> prepareSource() throws Exception {
    Servers.onBroker(
        Servers.broker(), channel -> channel.exchangeDeclare(SOURCE_EXCHANGE, "topic", true));
    return Map.of(
        "EMBARGO_SOURCES_BENCH_EXCHANGE",
        SOURCE_EXCHANGE,
        "EMBARGO_SOURCES_BENCH_ROUTING_KEYS",
        "#");
  }

  void source() throws Exception {
    warmIntake(Figure.SOURCE, embargo.amqp(SOURCE_EXCHANGE));
  }

  /** Creates the application's database, and returns the settings that point to it. */
  static Map<String, String> prepareOutbox(Path project) throws Exception {
    Servers.recreate(OUTBOX_DATABASE);
    Servers.execute(
        OUTBOX_DATABASE, Files.readString(project.resolve("examples/outbox/outbox.sql")));
    return Map.of(
        "EMBARGO_OUTBOXES_BENCH_JDBC_URL", Servers.jdbcUrl(OUTBOX_DATABASE),
        "EMBARGO_OUTBOXES_BENCH_USERNAME", Servers.username(),
        "EMBARGO_OUTBOXES_BENCH_PASSWORD", Servers.password());
  }

  void outbox() throws Exception {
    warmIntake(Figure.OUTBOX, new Way("outbox", Intakes::insertIntoOutbox));
  }

  private void warmIntake(Figure figure, Way way) throws Exception {
    trials.warmUp(way, BURST);
    trials.intake(figure, way, Shape.PLAIN, BURST);
  }

  private static void insertIntoOutbox(Load load) throws SQLException {
    Messages messages = new Messages(load);
    try (Connection database = Servers.connect(OUTBOX_DATABASE);
        PreparedStatement insert = database.prepareStatement(INSERT_INTO_OUTBOX)) {
      insert.setString(1, load.shape().routingKey(0));
      insert.setString(2, Instant.ofEpochMilli(load.start()).toString());
      for (int from = 0; from < load.count(); from += ROWS_PER_TRANSACTION) {
        int to = Math.min(from + ROWS_PER_TRANSACTION, load.count());
        insert.setObject(
            3, IntStream.range(from, to).mapToObj(load::messageId).toArray(String[]::new));
        insert.setObject(
            4, IntStream.range(from, to).mapToObj(messages::body).toArray(byte[][]::new));
        insert.executeUpdate();
      }
    }
  }
}
