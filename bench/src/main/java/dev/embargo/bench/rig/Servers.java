package dev.embargo.bench.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;

/** The PostgreSQL server and the broker that the environment names, shared by every system. */
public final class Servers {
  /** Dropped and created again for each system. */
  public static final String DATABASE = "bench";

  private Servers() {}

  public static ConnectionFactory broker() {
    ConnectionFactory factory = new ConnectionFactory();
    factory.setHost(setting("RABBITMQ_HOST"));
    factory.setPort(Integer.parseInt(setting("RABBITMQ_PORT")));
    factory.setUsername(setting("RABBITMQ_USERNAME"));
    factory.setPassword(setting("RABBITMQ_PASSWORD"));
    factory.setAutomaticRecoveryEnabled(false);
    return factory;
  }

  /** Takes one step on a connection of its own. */
  public static void onBroker(ConnectionFactory broker, BrokerStep step) throws Exception {
    try (var connection = broker.newConnection()) {
      step.take(connection.createChannel());
    }
  }

  public static String jdbcUrl(String database) {
    return setting("QUARKUS_DATASOURCE_JDBC_URL").replaceFirst("(//[^/]+/)[^?]*", "$1" + database);
  }

  public static int databasePort() {
    return Integer.parseInt(setting("PGPORT"));
  }

  /** Evaluates an Erlang expression inside the broker. */
  public static void inBroker(String expression) throws IOException, InterruptedException {
    String services = System.getProperty("project") + "/scripts/services";
    Process process =
        new ProcessBuilder(services, "eval", setting("SERVICES_DIR"), expression + ".")
            .redirectErrorStream(true)
            .start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0 || !output.startsWith("{ok,")) {
      throw new IOException(expression + " gave " + output);
    }
  }

  public static String username() {
    return setting("QUARKUS_DATASOURCE_USERNAME");
  }

  public static String password() {
    return setting("QUARKUS_DATASOURCE_PASSWORD");
  }

  public static Connection connect(String database) throws SQLException {
    return DriverManager.getConnection(jdbcUrl(database), username(), password());
  }

  /** Also checkpoints, so that no system pays for the writes of the one before. */
  public static void recreate(String database) throws SQLException {
    execute(
        "postgres",
        "drop database if exists " + database + " with (force)",
        "create database " + database,
        "checkpoint");
  }

  public static void execute(String database, String... statements) throws SQLException {
    try (Connection connection = connect(database);
        Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }

  public static String query(String sql) throws SQLException {
    try (Connection connection = connect("postgres")) {
      return query(connection, sql);
    }
  }

  public static String query(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(sql)) {
      row.next();
      return row.getString(1);
    }
  }

  public static String describe() throws Exception {
    try (var connection = broker().newConnection()) {
      return "%d cores, Java %s, PostgreSQL %s (shared_buffers %s), RabbitMQ %s"
          .formatted(
              Runtime.getRuntime().availableProcessors(),
              System.getProperty("java.version"),
              query("show server_version"),
              query("show shared_buffers"),
              connection.getServerProperties().get("version"));
    }
  }

  static String setting(String name) {
    return Objects.requireNonNull(System.getenv(name), name + " is not set: use scripts/bench");
  }

  /** Something done on a channel. */
  public interface BrokerStep {
    void take(Channel channel) throws Exception;
  }
}
