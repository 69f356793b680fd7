package dev.embargo.store.recurring;

import dev.embargo.config.VirtualHosts;
import dev.embargo.message.Destination;
import dev.embargo.message.ScheduleKey;
import dev.embargo.message.Scope;
import dev.embargo.message.Timing;
import dev.embargo.message.Window;
import dev.embargo.store.Ids;
import dev.embargo.store.Tx;
import dev.embargo.store.lookup.Cursor;
import dev.embargo.store.messages.KeyColumns;
import dev.embargo.store.sealing.SealedText;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The statements on {@code recurring_schedule}, and on the occurrences that it has made ahead. */
public final class ScheduleTable {
  private static final String COLUMNS =
      """
      tenant, name, cron, every, zone, start_at, end_at, window_length, missed, since,
      exchange, routing_key, paused, reason, next_at, latest_ids, vhost, revision\
      """;

  private static final String SELECT =
      "select " + COLUMNS + ", message, sealed_with from recurring_schedule ";
  private static final String NAMED = "where tenant = ? and name = ? and vhost = ?";

  private ScheduleTable() {}

  public static Optional<ScheduleRow> find(Tx tx, ScheduleKey key) {
    return tx.first(
        SELECT + NAMED, row -> read(tx, row), key.tenant(), key.name(), key.vhost().stored());
  }

  public static Optional<ScheduleRow> lock(Tx tx, ScheduleKey key) {
    return tx.first(
        SELECT + NAMED + " for update",
        row -> read(tx, row),
        key.tenant(),
        key.name(),
        key.vhost().stored());
  }

  /** The schedules that follow one in the order of tenant and name, without their messages. */
  public static List<ScheduleRow> page(Tx tx, Scope scope, @Nullable Cursor after, int limit) {
    // No name holds a slash.
    String[] nameAndHost = (after == null ? "" : after.key()).split("/", 2);
    return tx.list(
        "select "
            + COLUMNS
            + ", '', 0 from recurring_schedule where "
            + (scope.tenant() != null
                ? "tenant = ? and (name, vhost) > (?, ?)"
                : "(tenant, name, vhost) > (?, ?, ?)")
            + " and starts_with(vhost, ?) order by tenant, name, vhost limit ?",
        row -> read(tx, row),
        Objects.requireNonNullElse(scope.tenant(), after == null ? "" : after.tenant()),
        nameAndHost[0],
        nameAndHost.length > 1 ? nameAndHost[1] : "",
        scope.hosts(),
        limit);
  }

  /** Where a {@link #page} goes on after this schedule. */
  public static Cursor cursorAfter(ScheduleKey key) {
    return new Cursor(key.name() + "/" + key.vhost().stored(), key.tenant(), 0, 0);
  }

  /** The milliseconds until the first occurrence that is not yet made. */
  public static long millisToNext(Tx tx, VirtualHosts hosts) {
    return tx.first(
            "select next_at - embargo_now() from recurring_schedule where next_at is not null and vhost = any(?::text[]) order by next_at limit 1",
            row -> row.getLong(1),
            (Object) hosts.stored())
        .orElse(Window.NEVER);
  }

  /** Locks schedules with an occurrence to make, but none that another replica has in hand. */
  public static List<ScheduleRow> claim(Tx tx, VirtualHosts hosts, long until, int limit) {
    return tx.list(
        SELECT
            + "where next_at <= ? and vhost = any(?::text[]) order by next_at limit ? for update skip locked",
        row -> read(tx, row),
        until,
        hosts.stored(),
        limit);
  }

  /** Two that create the same schedule at once collide, and the second runs again. */
  public static void insert(Tx tx, ScheduleRow row) {
    store(
        tx,
        "insert into recurring_schedule (%s, message, sealed_with) values (%s)"
            .formatted(COLUMNS, VALUES),
        row);
  }

  /** An update, not a delete and an insert, so that whoever waits for the row still finds it. */
  public static void update(Tx tx, ScheduleRow row) {
    store(
        tx,
        "update recurring_schedule set (%s, message, sealed_with) = (%s) %s"
            .formatted(COLUMNS, VALUES, NAMED),
        row,
        row.key().tenant(),
        row.key().name(),
        row.key().vhost().stored());
  }

  private static final String VALUES =
      """
      ?, ?, ?::text, ?::bigint, ?, ?::bigint, ?::bigint, ?::bigint, ?, ?, ?, ?, ?, ?::text,
      nullif(?, 9223372036854775807), ?, ?, ?, ?, ?\
      """;

  private static void store(Tx tx, String sql, ScheduleRow row, Object... more) {
    ScheduleRow.Definition definition = row.definition();
    Timing timing = definition.timing();
    tx.update(
        sql,
        Stream.<@Nullable Object>concat(
                Stream.of(
                    row.key().tenant(),
                    row.key().name(),
                    timing.cron(),
                    timing.every(),
                    timing.zone(),
                    timing.startAt(),
                    timing.endAt(),
                    definition.window(),
                    definition.missed(),
                    row.since(),
                    row.destination().exchange(),
                    row.destination().routingKey(),
                    row.paused(),
                    row.reason(),
                    row.progress().nextAt(),
                    Ids.of(row.progress().latestIds()),
                    row.key().vhost().stored(),
                    row.revision(),
                    SealedText.SCHEDULED_MESSAGE.seal(
                        tx,
                        definition.message(),
                        row.key().tenant(),
                        row.key().name(),
                        row.key().vhost().stored()),
                    tx.keys.current().id()),
                Stream.of(more))
            .toArray());
  }

  public static void advance(Tx tx, Map<ScheduleKey, ScheduleRow.Progress> reached) {
    tx.update(
        """
        update recurring_schedule old
        set next_at = nullif(reached.next_at, 9223372036854775807), latest_ids = reached.ids::bigint[]
        from unnest(?::text[], ?::text[], ?::text[], ?::bigint[], ?::text[]) reached (tenant, name, vhost, next_at, ids)
        where old.ctid = (select ctid from recurring_schedule
                          where tenant = reached.tenant and name = reached.name and vhost = reached.vhost)
        """,
        KeyColumns.tenants(reached.keySet()),
        KeyColumns.names(reached.keySet()),
        KeyColumns.hosts(reached.keySet()),
        Ids.of(reached.values(), ScheduleRow.Progress::nextAt),
        reached.values().stream()
            .map(progress ->
                progress.latestIds().stream()
                    .map(Object::toString)
                    .collect(Collectors.joining(",", "{", "}")))
            .toArray(String[]::new));
  }

  public static void delete(Tx tx, ScheduleKey key) {
    tx.update(
        "delete from recurring_schedule " + NAMED, key.tenant(), key.name(), key.vhost().stored());
  }

  /** Makes timers end at the given times, by their ids, though their windows are still open. */
  public static void letLapse(Tx tx, Map<Long, Long> lapses) {
    if (!lapses.isEmpty()) {
      long[] ids = Ids.of(lapses.keySet());
      tx.update(
          "update timer set lapses = true, ends_at = (?::bigint[])[array_position(?::bigint[], id)] where id = any(?)",
          Ids.of(lapses.values()),
          ids,
          ids);
    }
  }

  /** Of these messages, those that start after a moment and that nobody has edited. */
  public static long[] untouchedAfter(Tx tx, long[] ids, long moment) {
    return tx.longs(
        "select id from scheduled_message where id = any(?) and starts_at > ? and revision = 0",
        ids,
        moment);
  }

  private static ScheduleRow read(Tx tx, ResultSet row) throws SQLException {
    Timing timing =
        new Timing(
            row.getString(3),
            Tx.longOrNull(row, 4),
            row.getString(5),
            Tx.longOrNull(row, 6),
            Tx.longOrNull(row, 7));
    Long nextAt = Tx.longOrNull(row, 15);
    return new ScheduleRow(
        KeyColumns.key(row),
        new ScheduleRow.Definition(
            timing,
            Tx.longOrNull(row, 8),
            row.getString(9),
            SealedText.SCHEDULED_MESSAGE.open(
                tx,
                row.getInt(20),
                row.getString(19),
                row.getString(1),
                row.getString(2),
                row.getString(17))),
        row.getLong(10),
        new Destination(row.getString(11), row.getString(12)),
        row.getBoolean(13),
        row.getString(14),
        new ScheduleRow.Progress(
            nextAt == null ? Window.NEVER : nextAt, List.of((Long[]) row.getArray(16).getArray())),
        row.getLong("revision"));
  }
}
