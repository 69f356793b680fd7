package dev.embargo.store.messages;

import dev.embargo.message.Destination;
import dev.embargo.store.Tx;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The statements that add to a message's history. A detail names fields, never their values. */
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
        from stdin binary""",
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
        from stdin binary""",
        histories.entrySet().stream()
            .flatMap(
                history ->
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
}
