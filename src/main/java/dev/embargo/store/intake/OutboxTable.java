package dev.embargo.store.intake;

import dev.embargo.config.Settings;
import dev.embargo.config.WrongSetting;
import dev.embargo.store.Locks;
import dev.embargo.store.Tx;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;

/** An outbox table in an application's own database, on a connection of its own. */
public final class OutboxTable implements AutoCloseable {
  /** The ids of the first and the last row that wait. */
  public record Span(long first, long last) {}

  /** A waiting row before it is read, since it may be too large for that. */
  public record Head(long id, UUID token, long bodySize, long otherSize) {
    public long digest() {
      return token.getMostSignificantBits() ^ token.getLeastSignificantBits();
    }
  }

  /**
   * A row. The columns are those that are not null, by name.
   *
   * @param body from {@code payload} or {@code payload_text}; null if neither is set
   */
  @SuppressWarnings("ArrayRecordComponent") // Bodies are too large to copy, and are never compared.
  public record Row(long id, byte @Nullable [] body, Map<String, Object> columns) {}

  private static final Pattern TABLE_NAME =
      Pattern.compile("([a-z_][a-z0-9_]*\\.)?[a-z_][a-z0-9_]*");

  private final Connection connection;
  private final String table;

  public OutboxTable(Settings.OutboxSettings settings) throws SQLException {
    Properties properties = new Properties();
    properties.putAll(
        Map.of(
            "connectTimeout",
            "3",
            "socketTimeout",
            "20",
            "ApplicationName",
            "embargo",
            "logServerErrorDetail",
            "false"));
    settings.username().ifPresent(user -> properties.setProperty("user", user));
    settings.password().ifPresent(password -> properties.setProperty("password", password));
    this.table = '"' + settings.table().replace(".", "\".\"") + '"';
    this.connection = new Driver().connect(settings.jdbcUrl(), properties);
  }

  public static void check(String name, Settings.OutboxSettings settings) {
    // Left to the driver, the error would quote the URL, password and all, in the health details.
    if (Driver.parseURL(settings.jdbcUrl(), null) == null) {
      throw new WrongSetting(
          "embargo.outboxes." + name + ".jdbc-url",
          "must look like jdbc:postgresql://host:5432/database");
    }
    if (!TABLE_NAME.matcher(settings.table()).matches()) {
      throw new WrongSetting(
          "embargo.outboxes." + name + ".table",
          "must be a lower-case table name, with or without its schema");
    }
    if (settings.pollInterval().toMillis() <= 0) {
      throw new WrongSetting("embargo.outboxes." + name + ".poll-interval", "must be positive");
    }
  }

  public Optional<Span> span() throws SQLException {
    return new Tx(connection, false)
        .run(tx ->
            tx.first(
                "select min(id), max(id) from "
                    + table
                    + " where not parked having min(id) is not null",
                row -> new Span(row.getLong(1), row.getLong(2))));
  }

  /** Does work while no other replica reads the table; empty if another one does. */
  public <T> Optional<T> alone(Function<Tx, T> work) throws SQLException {
    return new Tx(connection, true)
        .run(tx ->
            tx.one(
                    "select pg_try_advisory_xact_lock(?, ?::text::regclass::oid::int)",
                    row -> row.getBoolean(1),
                    Locks.OUTBOXES,
                    table)
                ? Optional.of(work.apply(tx))
                : Optional.empty());
  }

  /** Always from the first row, since a transaction may commit after one with a later id. */
  public List<Head> heads(Tx tx, int limit) {
    return heads(tx, "not parked order by id limit ?", limit);
  }

  public List<Head> heads(Tx tx, long[] ids) {
    return ids.length == 0 ? List.of() : heads(tx, "id = any(?)", ids);
  }

  private List<Head> heads(Tx tx, String condition, Object parameter) {
    return tx.list(
        """
        select id, token, coalesce(octet_length(payload), 0)::bigint + coalesce(octet_length(payload_text), 0),
               octet_length(concat(routing_key, exchange, delay, message_id, correlation_id, content_type,
                                   key, conflict, on_close, tenant, headers, properties))
        from %s where %s
        """
            .formatted(table, condition),
        row ->
            new Head(row.getLong(1), row.getObject(2, UUID.class), row.getLong(3), row.getLong(4)),
        parameter);
  }

  /** Deletes rows and returns them; they come back if the transaction does not commit. */
  public List<Row> take(Tx tx, long[] ids) {
    List<String> names =
        List.of(
            "headers",
            "properties",
            "routing_key",
            "exchange",
            "visible_from",
            "visible_to",
            "delay",
            "message_id",
            "correlation_id",
            "content_type",
            "key",
            "version",
            "conflict",
            "cancel",
            "on_close",
            "tenant");
    return tx.list(
        """
        delete from %s where id = any(?) returning id,
          case when num_nonnulls(payload, payload_text) = 1 then coalesce(payload, convert_to(payload_text, 'UTF8'))
               else payload || convert_to(payload_text, 'UTF8') end,
          headers::text, properties::text, routing_key, exchange, to_json(visible_from) #>> '{}',
          to_json(nullif(visible_to, 'infinity')) #>> '{}', delay, message_id, correlation_id, content_type,
          key, version, conflict, nullif(cancel, false), on_close, tenant,
          num_nonnulls(payload, payload_text) = 2
        """
            .formatted(table),
        row -> {
          Map<String, Object> columns = new LinkedHashMap<>();
          for (int i = 0; i < names.size(); i++) {
            Object value = row.getObject(i + 3);
            if (value != null) {
              columns.put(names.get(i), value);
            }
          }
          if (row.getBoolean(names.size() + 3)) {
            columns.put("payload_text", true);
          }
          return new Row(row.getLong(1), row.getBytes(2), columns);
        },
        ids);
  }

  public void delete(Tx tx, long[] ids) {
    if (ids.length > 0) {
      tx.update("delete from " + table + " where id = any(?)", ids);
    }
  }

  public void park(Tx tx, long[] ids) {
    if (ids.length > 0) {
      tx.update("update " + table + " set parked = true where id = any(?)", ids);
    }
  }

  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException alreadyGone) {
      Logger.getLogger(OutboxTable.class).debug("Closing a connection failed", alreadyGone);
    }
  }
}
