package dev.embargo.store.messages;

import dev.embargo.message.ScheduleKey;
import dev.embargo.store.Tx;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;

/** The statements on the links from messages to their closing events. */
public final class ClosingEventTable {
  /** A message and a closing event: its own, or one that it would supersede. */
  public record Link(long messageId, long closingEventId) {}

  /** A closing event that has not left, with the message that it closes. */
  public record Waiting(ScheduleKey key, long messageId, long startsAt, String routingKey) {}

  private ClosingEventTable() {}

  /** Links messages to their closing events, which stand in the same order. */
  public static void insert(Tx tx, List<Closable> messages, List<MessageRow> closingEvents) {
    Iterator<MessageRow> next = closingEvents.iterator();
    tx.copy(
        "copy closing_event (message_id, closing_event_id, tenant, key, vhost) from stdin binary",
        messages,
        (out, message) ->
            out.row(5)
                .bigint(message.id())
                .bigint(next.next().id())
                .text(message.addressing().tenant())
                .text(message.addressing().key())
                .text(message.addressing().vhost().stored()));
  }

  public static List<Link> of(Tx tx, long[] messageIds) {
    return tx.list(
        "select message_id, closing_event_id from closing_event where message_id = any(?)",
        ClosingEventTable::read,
        messageIds);
  }

  /** The closing events under these keys that have not yet left, oldest first. */
  public static List<Waiting> waitingUnder(Tx tx, Collection<ScheduleKey> keys) {
    return keys.isEmpty()
        ? List.of()
        : tx.list(
            """
            select wanted.tenant, wanted.key, link.message_id, event.starts_at, event.routing_key, wanted.vhost
                from unnest(?::text[], ?::text[], ?::text[]) wanted (key, tenant, vhost),
            lateral (select message_id, closing_event_id from closing_event
                     where key = wanted.key and tenant = wanted.tenant and vhost = wanted.vhost
                       and exists (select from timer where id = closing_event_id offset 0) offset 0) link,
            lateral (select starts_at, routing_key from scheduled_message where id = closing_event_id offset 0) event
            order by link.message_id
            """,
            row ->
                new Waiting(KeyColumns.key(row), row.getLong(3), row.getLong(4), row.getString(5)),
            KeyColumns.names(keys),
            KeyColumns.tenants(keys),
            KeyColumns.hosts(keys));
  }

  /** For each of these messages, the closing events of earlier messages under its key. */
  public static List<Link> ofPredecessors(Tx tx, long[] successorIds) {
    return successorIds.length == 0
        ? List.of()
        : tx.list(
            """
            select successor.id, earlier.closing_event_id from scheduled_message successor,
            lateral (select message_id, closing_event_id from closing_event
                     where key = successor.key and tenant = successor.tenant and vhost = successor.vhost offset 0) earlier
            where successor.id = any(?) and earlier.message_id <> successor.id
              and exists (select from closing_event where key is not null)
            """,
            ClosingEventTable::read,
            successorIds);
  }

  public static void unlink(Tx tx, long[] messageIds) {
    tx.update("delete from closing_event where message_id = any(?)", messageIds);
  }

  /** Takes the closing events of all earlier messages under the keys of these off those keys. */
  public static void retirePredecessors(Tx tx, long[] successorIds) {
    tx.update(
        """
        update closing_event set key = null where message_id = any(array(
          select earlier.message_id from scheduled_message successor,
          lateral (select message_id from closing_event where key = successor.key and tenant = successor.tenant and vhost = successor.vhost offset 0) earlier
          where successor.id = any(?) and earlier.message_id <> successor.id))
        """,
        successorIds);
  }

  private static Link read(ResultSet row) throws SQLException {
    return new Link(row.getLong(1), row.getLong(2));
  }
}
