package dev.embargo.store.messages;

import dev.embargo.message.Destination;
import dev.embargo.store.Tx;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The statements on a message's history. A detail names fields, never their values. */
public final class HistoryTable {
  /** One thing that happened to one message. */
  public record Entry(
      long messageId, String kind, String actor, String detail, @Nullable Long action) {
    public Entry(long messageId, String kind, String actor, String detail) {
      this(messageId, kind, actor, detail, null);
    }
  }

  private HistoryTable() {}

  public static void add(Tx tx, List<Entry> entries) {
    tx.copy(
        "copy message_event (message_id, kind, actor, detail, action) from stdin binary",
        entries,
        (out, entry) ->
            out.row(5)
                .bigint(entry.messageId())
                .text(entry.kind())
                .text(entry.actor())
                .text(entry.detail())
                .bigint(entry.action()));
  }

  public static void add(Tx tx, long[] ids, String kind, String actor, String detail) {
    add(tx, Arrays.stream(ids).mapToObj(id -> new Entry(id, kind, actor, detail)).toList());
  }

  /** Records a change of these messages, as they were before it. */
  public static void addChanges(
      Tx tx,
      List<MessageRow> before,
      String kind,
      String actor,
      String detail,
      @Nullable Long action) {
    tx.copy(
        """
        copy message_event (message_id, kind, actor, detail, action, old_starts_at, old_ends_at, old_exchange, old_routing_key)
        from stdin binary\
        """,
        before,
        (out, row) -> {
          Destination destination = row.addressing().destination();
          out.row(9).bigint(row.id()).text(kind).text(actor).text(detail).bigint(action);
          out.bigint(row.startsAt())
              .bigint(row.endsAt())
              .text(destination.exchange())
              .text(destination.routingKey());
        });
  }

  /** Writes the histories of messages from another store, by the ids that they have here. */
  public static void restore(Tx tx, Map<Long, List<Standing.Event>> histories) {
    tx.copy(
        """
        copy message_event (message_id, at, kind, actor, detail, action, old_starts_at, old_ends_at, old_exchange, old_routing_key)
        from stdin binary\
        """,
        histories.entrySet().stream()
            .flatMap(history ->
                history.getValue().stream().map(event -> Map.entry(history.getKey(), event)))
            .toList(),
        (out, entry) -> {
          Standing.Event event = entry.getValue();
          Standing.Before old = event.before();
          out.row(10)
              .bigint(entry.getKey())
              .bigint(event.at())
              .text(event.kind())
              .text(event.actor());
          out.text(event.detail()).bigint(event.action());
          out.bigint(old == null ? null : old.startsAt()).bigint(old == null ? null : old.endsAt());
          out.text(old == null ? null : old.destination().exchange())
              .text(old == null ? null : old.destination().routingKey());
        });
  }

  /** When an action was applied to each of these messages, for those that it has been. */
  public static Map<Long, Long> applied(Tx tx, long[] ids, long action) {
    return tx.map(
        "select message_id, min(at) from message_event where message_id = any(?) and action = ? group by 1",
        row -> Map.entry(row.getLong(1), row.getLong(2)),
        ids,
        action);
  }

  /** The whole histories of those of these messages that have one. */
  public static Map<Long, List<Standing.Event>> of(Tx tx, long[] ids) {
    return tx
        .list(
            "select * from message_event where message_id = any(?) order by message_id, number",
            row -> Map.entry(row.getLong("message_id"), event(row)),
            ids)
        .stream()
        .collect(
            Collectors.groupingBy(
                Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toList())));
  }

  /** The end of one message's history, oldest first. */
  public static List<Standing.Event> latest(Tx tx, long id, int limit) {
    return tx.list(
        "select * from (select * from message_event where message_id = ? order by number desc limit ?) latest order by number",
        HistoryTable::event,
        id,
        limit);
  }

  private static Standing.Event event(ResultSet row) throws SQLException {
    String oldExchange = row.getString("old_exchange");
    return new Standing.Event(
        row.getLong("at"),
        row.getString("kind"),
        row.getString("actor"),
        row.getString("detail"),
        row.getObject("action", Long.class),
        oldExchange == null
            ? null
            : new Standing.Before(
                row.getObject("old_starts_at", Long.class),
                row.getObject("old_ends_at", Long.class),
                new Destination(oldExchange, row.getString("old_routing_key"))));
  }
}
