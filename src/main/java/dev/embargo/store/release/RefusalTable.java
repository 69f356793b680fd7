package dev.embargo.store.release;

import dev.embargo.message.Destination;
import dev.embargo.message.VirtualHost;
import dev.embargo.store.Ids;
import dev.embargo.store.Tx;
import dev.embargo.store.messages.Position;
import dev.embargo.store.messages.TimerSet;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The statements on {@code refusing_destination}, and on the timers parked behind its rows. */
public final class RefusalTable {
  /**
   * A parked timer.
   *
   * @param locked false if it is in another transaction's hands
   * @param closing whether its window will probably have closed before it can be published
   */
  public record Parked(long id, Position position, boolean locked, boolean closing) {}

  private static final String COLUMNS =
      "exchange, routing_key, refusals, stride, through_due_at, through_turn, probe_at, look_at, words";

  private RefusalTable() {}

  /** Locks these destinations' rows, making any that is missing. All callers lock in one order. */
  public static List<RefusingDestination> lock(Tx tx, Collection<Destination> wanted, Lanes lanes) {
    return tx.list(
        """
        insert into refusing_destination as old
          (exchange, routing_key, lane, refusals, stride, probe_at, look_at, words, vhost)
        select *, 0, 1, 0, 0, '', ? from unnest(?::text[], ?::text[], ?::int[]) order by 2, 1
        on conflict (routing_key, exchange, vhost) do update set stride = old.stride
        returning %s
        """
            .formatted(COLUMNS),
        RefusalTable::read,
        lanes.vhost().stored(),
        texts(wanted, Destination::exchange),
        texts(wanted, Destination::routingKey),
        wanted.stream().mapToInt(destination -> lanes.home(destination.number())).toArray());
  }

  /** Locks the rows of a lane whose time for a look has come. */
  public static List<RefusingDestination> lockDue(Tx tx, int lane, long now, int limit) {
    return tx.list(
        "select "
            + COLUMNS
            + " from refusing_destination where lane = ? and look_at <= ? order by look_at limit ? for update skip locked",
        RefusalTable::read,
        lane,
        now,
        limit);
  }

  /**
   * The first parked timers of each destination: one more than its stride, and one for each near
   * the front that is closing.
   */
  public static Map<Destination, List<Parked>> firstParked(
      Tx tx, List<RefusingDestination> rows, Lanes lanes) {
    return tx
        .list(
            """
            select exchange, routing_key, id, due_at, turn, mine.locked is not null, coalesce(ends_at < soon, false)
            from unnest(?::text[], ?::text[], ?::int[], ?::int[]) wanted (exchange, routing_key, number, stride),
            lateral (select embargo_line(?, number) as line, embargo_now() + 100 as soon offset 0) given,
            lateral (
              select count(*) filter (where ends_at < soon) as more from (
                select ends_at from timer where embargo_line(lane, destination) = line order by due_at, turn limit 2000) front
            ) counted,
            lateral (
              select ctid as address, xmin as version, id, due_at, turn, ends_at from timer
              where embargo_line(lane, destination) = line
                and (select (m.exchange, m.routing_key) = (wanted.exchange, wanted.routing_key)
                     from scheduled_message m where m.id = timer.id)
              order by due_at, turn limit stride + 1 + more) parked
            left join lateral (
              select true as locked from timer where ctid = address and xmin = version for update skip locked
            ) mine on true
            order by due_at, turn
            """,
            row ->
                Map.entry(
                    new Destination(row.getString(1), row.getString(2)),
                    new Parked(
                        row.getLong(3),
                        new Position(row.getLong(4), row.getLong(5)),
                        row.getBoolean(6),
                        row.getBoolean(7))),
            texts(rows, row -> row.destination().exchange()),
            texts(rows, row -> row.destination().routingKey()),
            rows.stream().mapToInt(row -> row.destination().number()).toArray(),
            rows.stream().mapToInt(RefusingDestination::stride).toArray(),
            lanes.parked())
        .stream()
        .collect(
            Collectors.groupingBy(
                Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toList())));
  }

  /** Writes locked rows, and has every replica look at their lanes in time. */
  public static void save(Tx tx, List<RefusingDestination> rows, Lanes lanes) {
    tx.list(
            """
            with saved as (
              update refusing_destination old
              set (refusals, stride, through_due_at, through_turn, probe_at, look_at, words) =
                  (new.refusals, new.stride, nullif(new.through_due_at, 9223372036854775807), new.through_turn,
                   new.probe_at, new.look_at, new.words)
              from unnest(?::text[], ?::text[], ?::int[], ?::int[], ?::bigint[], ?::bigint[], ?::bigint[],
                          ?::bigint[], ?::text[]) new (%s)
              where old.routing_key = new.routing_key and old.exchange = new.exchange and old.vhost = ?
              returning lane, new.look_at
            )
            insert into timer_change (due_at, turn, lane)
            select greatest(min(look_at), embargo_now()), 0, lane from saved group by lane
            returning lane, due_at
            """
                .formatted(COLUMNS),
            row -> new TimerSet(row.getInt(1), row.getLong(2)),
            texts(rows, row -> row.destination().exchange()),
            texts(rows, row -> row.destination().routingKey()),
            rows.stream().mapToInt(RefusingDestination::refusals).toArray(),
            rows.stream().mapToInt(RefusingDestination::stride).toArray(),
            Ids.of(rows, row -> row.through() == null ? Long.MAX_VALUE : row.through().dueAt()),
            Ids.of(rows, row -> row.through() == null ? 0 : row.through().turn()),
            Ids.of(rows, RefusingDestination::probeAt),
            Ids.of(rows, RefusingDestination::lookAt),
            texts(rows, RefusingDestination::words),
            lanes.vhost().stored())
        .forEach(tx::announce);
  }

  public static void delete(Tx tx, List<Destination> destinations, Lanes lanes) {
    tx.update(
        """
        delete from refusing_destination old using unnest(?::text[], ?::text[]) gone (exchange, routing_key)
        where old.routing_key = gone.routing_key and old.exchange = gone.exchange and old.vhost = ?
        """,
        texts(destinations, Destination::exchange),
        texts(destinations, Destination::routingKey),
        lanes.vhost().stored());
  }

  /** The first few destinations whose last answer was a refusal, or none at all. */
  public static List<RefusingDestination> stillRefusing(Tx tx, VirtualHost host, int limit) {
    return tx.list(
        "select "
            + COLUMNS
            + " from refusing_destination where refusals > 0 and vhost = ? order by routing_key, exchange limit ?",
        RefusalTable::read,
        host.stored(),
        limit);
  }

  private static <T> String[] texts(Collection<T> items, Function<T, String> text) {
    return items.stream().map(text).toArray(String[]::new);
  }

  private static RefusingDestination read(ResultSet row) throws SQLException {
    Long throughDueAt = Tx.longOrNull(row, 5);
    return new RefusingDestination(
        new Destination(row.getString(1), row.getString(2)),
        row.getInt(3),
        row.getInt(4),
        throughDueAt == null ? null : new Position(throughDueAt, row.getLong(6)),
        row.getLong(7),
        row.getLong(8),
        row.getString(9));
  }
}
