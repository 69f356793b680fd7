package dev.embargo.store;

import dev.embargo.loop.Timeouts;
import dev.embargo.store.sealing.Keyring;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;

/** One use of a connection. Only the store sends statements through it, which a test checks. */
public final class Tx {
  /** Makes a value of the current row. */
  @FunctionalInterface
  public interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  /**
   * What we rely on, whatever the server, the database or the role sets. These two statements are
   * sent with the first one, and end with its transaction, so that they work behind PgBouncer.
   *
   * <ul>
   *   <li>What is read after a lock must show what its last holder committed. The level is set
   *       without "local", which outside a transaction block would log a warning each time.
   *   <li>A commit waits for the disk and any synchronous standby; only remote_apply asks for more.
   *   <li>The timer table swings between empty and millions, so its statistics are often wrong: the
   *       planner is left only index scans and nested loops.
   *   <li>The time-outs free the locks of a replica that has frozen, and shorter ones would end
   *       sound work. PostgreSQL knows transaction_timeout from version 17.
   * </ul>
   */
  private static final String SETTINGS =
      """
      set transaction_isolation = 'read committed';
      select case when current_setting('synchronous_commit') <> 'remote_apply'
                  then set_config('synchronous_commit', 'on', true) end,
             set_config('enable_indexscan', 'on', true), set_config('enable_nestloop', 'on', true),
             set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
             set_config('enable_hashjoin', 'off', true), set_config('enable_mergejoin', 'off', true),
             set_config('jit', 'off', true), set_config('plan_cache_mode', 'force_generic_plan', true),
             set_config('max_parallel_workers_per_gather', '0', true),
             set_config('statement_timeout', '%d', true), set_config('lock_timeout', '0', true),
             set_config('idle_in_transaction_session_timeout', '%d', true),
             case when current_setting('transaction_timeout', true) <> '0'
                  then set_config('transaction_timeout', '0', true) end,
             set_config('application_name', concat('embargo at work in ', current_schema()), true)\
      """
          .formatted(Timeouts.STATEMENT.toMillis(), Timeouts.IDLE_IN_TRANSACTION.toMillis());

  /** With which the tables seal what they write, and open what they read. */
  public final Keyring keys;

  private final Connection connection;
  private final boolean atomic;
  private final List<Object> announcements = new ArrayList<>();
  private @Nullable InsertRows gathered;
  private boolean begun;

  /** For a database in which nothing is sealed, such as an application's. */
  public Tx(Connection connection, boolean atomic) {
    this(connection, atomic, Keyring.EMPTY);
  }

  Tx(Connection connection, boolean atomic, Keyring keys) {
    this.connection = connection;
    this.atomic = atomic;
    this.keys = keys;
  }

  public <T> T run(Function<Tx, T> work) throws SQLException {
    connection.setAutoCommit(!atomic);
    try {
      T result = work.apply(this);
      if (atomic) {
        connection.commit();
      }
      return result;
    } catch (RuntimeException | Error failure) {
      rollBackAfter(failure);
      throw failure;
    }
  }

  private void rollBackAfter(Throwable failure) {
    try {
      if (atomic) {
        connection.rollback();
      }
    } catch (SQLException alsoFailed) {
      failure.addSuppressed(alsoFailed);
    }
  }

  /** Fires a CDI event if and when the work is committed. */
  public void announce(Object event) {
    announcements.add(event);
  }

  List<Object> announcements() {
    return announcements;
  }

  boolean hasBegun() {
    return begun;
  }

  public <T> List<T> list(String sql, RowReader<T> reader, @Nullable Object... parameters) {
    return rows(!begun || !atomic, sql, reader, parameters);
  }

  /**
   * The same without the settings, which are two more statements. Only for a frequent look at a
   * tiny table, outside a transaction, whose plan, isolation and durability do not matter.
   */
  public <T> List<T> listAlone(String sql, RowReader<T> reader, @Nullable Object... parameters) {
    return rows(false, sql, reader, parameters);
  }

  private <T> List<T> rows(
      boolean needsSettings, String sql, RowReader<T> reader, @Nullable Object[] parameters) {
    try (PreparedStatement statement = execute(needsSettings, sql, parameters);
        ResultSet rows = statement.getResultSet()) {
      List<T> values = new ArrayList<>();
      while (rows.next()) {
        values.add(reader.read(rows));
      }
      return values;
    } catch (SQLException failure) {
      throw new SqlFailure(failure);
    }
  }

  public <T> Optional<T> first(String sql, RowReader<T> reader, @Nullable Object... parameters) {
    return list(sql, reader, parameters).stream().findFirst();
  }

  public <T> T one(String sql, RowReader<T> reader, @Nullable Object... parameters) {
    return list(sql, reader, parameters).getFirst();
  }

  public <K, V> Map<K, V> map(
      String sql, RowReader<Map.Entry<K, V>> reader, @Nullable Object... parameters) {
    return list(sql, reader, parameters).stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  public long[] longs(String sql, @Nullable Object... parameters) {
    return Ids.of(list(sql, row -> row.getLong(1), parameters));
  }

  /** Runs a statement for its effect, and returns how many rows it changed. */
  public int update(String sql, @Nullable Object... parameters) {
    try (PreparedStatement statement = execute(!begun || !atomic, sql, parameters)) {
      return statement.getUpdateCount();
    } catch (SQLException failure) {
      throw new SqlFailure(failure);
    }
  }

  /** Runs work that only calls {@link #copy}, and sends its rows as one request. */
  void gathering(Consumer<Tx> work) {
    InsertRows inserts = new InsertRows();
    gathered = inserts;
    work.accept(this);
    gathered = null;
    inserts.send(this);
  }

  /**
   * Writes rows with a {@code copy ... from stdin binary}, which must not be the first statement.
   */
  public <T> void copy(String sql, List<T> rows, BiConsumer<NewRows, T> writer) {
    InsertRows inserts = gathered;
    if (inserts != null) {
      rows.forEach(row -> writer.accept(inserts.inPlaceOf(sql), row));
      return;
    }
    if (rows.isEmpty()) {
      return;
    }
    try (CopyRows out =
        new CopyRows(connection.unwrap(PGConnection.class).getCopyAPI().copyIn(sql))) {
      rows.forEach(row -> writer.accept(out, row));
      out.finish();
    } catch (SQLException failure) {
      throw new SqlFailure(failure);
    }
  }

  private PreparedStatement execute(
      boolean needsSettings, String sql, @Nullable Object[] parameters) throws SQLException {
    PreparedStatement statement =
        connection.prepareStatement(needsSettings ? SETTINGS + ";" + sql : sql);
    try {
      for (int i = 0; i < parameters.length; i++) {
        statement.setObject(i + 1, parameters[i]);
      }
      statement.execute();
      if (needsSettings) {
        // Steps over the results of the two statements of the settings.
        statement.getMoreResults();
        statement.getMoreResults();
      }
      begun = true;
      return statement;
    } catch (SQLException failure) {
      statement.close();
      throw failure;
    }
  }

  public static @Nullable Long longOrNull(ResultSet row, int column) throws SQLException {
    long value = row.getLong(column);
    return row.wasNull() ? null : value;
  }
}
