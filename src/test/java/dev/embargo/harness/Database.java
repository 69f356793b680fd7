package dev.embargo.harness;

import static dev.embargo.harness.Servers.setting;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** A fresh database on the shared PostgreSQL. */
public final class Database {
  private static final String MAINTENANCE_DATABASE = "postgres";

  private final String name;

  /** Tests poll, and a new connection costs many times as much as a query. */
  private Connection kept;

  public Database(String name) {
    this.name = name;
    drop();
    run(MAINTENANCE_DATABASE, "CREATE DATABASE " + name);
  }

  public String url() {
    return url(port(), name);
  }

  String urlThrough(TcpProxy proxy) {
    return url(proxy.port(), name);
  }

  public Connection connect() {
    return Unchecked.get(() -> connect(name));
  }

  public void execute(String sql, Object... parameters) {
    run(name, sql, parameters);
  }

  /** The first column of every row, as text. */
  public synchronized List<String> column(String sql, Object... parameters) {
    return Unchecked.get(() -> {
      if (kept == null || !kept.isValid(5)) {
        kept = connect(name);
      }
      return run(kept, sql, parameters);
    });
  }

  public long number(String sql, Object... parameters) {
    return Long.parseLong(column(sql, parameters).get(0));
  }

  /** Makes every write to the table wait, which holds the service still in mid-transaction. */
  public Fault blockWrites(String table) {
    return hold("LOCK TABLE " + table + " IN EXCLUSIVE MODE");
  }

  public Fault lockTimer(String id) {
    return hold("SELECT FROM timer WHERE id = " + Long.parseLong(id) + " FOR UPDATE");
  }

  /** Keeps the locks that a statement takes. */
  public Fault hold(String lock) {
    Connection connection = connect();
    try (Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      statement.execute(lock);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
    return () -> Unchecked.run(connection::close);
  }

  public void awaitBlockedWriter() {
    Wait.until("a statement that waits for a lock", () -> blockedWriters() > 0);
  }

  public long blockedWriters() {
    return number(
        "SELECT count(*) FROM pg_stat_activity WHERE datname = ? AND wait_event_type = 'Lock'",
        name);
  }

  public void drop() {
    run(MAINTENANCE_DATABASE, "DROP DATABASE IF EXISTS " + name + " WITH (FORCE)");
  }

  static int port() {
    return Integer.parseInt(setting("PGPORT"));
  }

  private static String url(int port, String database) {
    return "jdbc:postgresql://127.0.0.1:" + port + "/" + database;
  }

  private static Connection connect(String database) throws SQLException {
    return DriverManager.getConnection(
        url(port(), database), setting("PGUSER"), setting("PGPASSWORD"));
  }

  private static void run(String database, String sql, Object... parameters) {
    Unchecked.run(() -> {
      try (Connection connection = connect(database)) {
        run(connection, sql, parameters);
      }
    });
  }

  private static List<String> run(Connection connection, String sql, Object... parameters) {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setObject(i + 1, parameters[i]);
      }
      List<String> column = new ArrayList<>();
      if (statement.execute()) {
        try (ResultSet rows = statement.getResultSet()) {
          while (rows.next()) {
            column.add(rows.getString(1));
          }
        }
      }
      return column;
    } catch (SQLException e) {
      throw new IllegalStateException(sql, e);
    }
  }
}
