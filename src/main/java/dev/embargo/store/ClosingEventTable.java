package dev.embargo.store;

import dev.embargo.message.ScheduleKey;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/** The statements on the links from messages to their closing events. */
public final class ClosingEventTable {
  /** A message and a take-down: its own, or one that it would supersede. */
  public record Link(long messageId, long closingEventId) {}

  private ClosingEventTable() {}

  public static void insert(
      Tx tx, List<MessageRow> messages, ToLongFunction<MessageRow> closingEventId) {
    tx.copy(
        "copy closing_event (message_id, closing_event_id, tenant, key) from stdin binary",
        messages,
        (out, message) ->
            out.row(4)
                .bigint(message.id())
                .bigint(closingEventId.applyAsLong(message))
                .text(message.addressing().tenant())
                .text(message.addressing().key()));
  }

  public static List<Link> of(Tx tx, long[] messageIds) {
    return tx.list(
        "select message_id, closing_event_id from closing_event where message_id = any(?)",
        ClosingEventTable::read,
        messageIds);
  }

  /** The take-downs under each key that have not yet left, oldest first. */
  public static Map<ScheduleKey, List<Link>> waitingUnder(Tx tx, Collection<ScheduleKey> keys) {
    return keys.isEmpty()
        ? Map.of()
        : tx
            .list(
                """
        select found.*, wanted.tenant, wanted.key from unnest(?::text[], ?::text[]) wanted (key, tenant),
        lateral (select message_id, closing_event_id from closing_event
                 where key = wanted.key and tenant = wanted.tenant
                   and exists (select from timer where id = closing_event_id offset 0) offset 0) found
        order by message_id
        """,
                row -> Map.entry(new ScheduleKey(row.getString(3), row.getString(4)), read(row)),
                EarlierMessages.names(keys),
                EarlierMessages.tenants(keys))
            .stream()
            .collect(
                Collectors.groupingBy(
                    Map.Entry::getKey,
                    Collectors.mapping(Map.Entry::getValue, Collectors.toList())));
  }

  /** For each of these messages, the take-downs of earlier messages under its key. */
  public static List<Link> ofPredecessors(Tx tx, long[] successorIds) {
    return successorIds.length == 0
        ? List.of()
        : tx.list(
            """
        select successor.id, earlier.closing_event_id from scheduled_message successor,
        lateral (select message_id, closing_event_id from closing_event
                 where key = successor.key and tenant = successor.tenant offset 0) earlier
        where successor.id = any(?) and earlier.message_id <> successor.id
          and exists (select from closing_event where key is not null)
        """,
            ClosingEventTable::read,
            successorIds);
  }

  public static boolean hasDeliveredSuccessor(Tx tx, long messageId) {
    return tx.one(
        """
        select exists (
          select from scheduled_message closed,
          lateral (select id from scheduled_message
                   where key = closed.key and tenant = closed.tenant and id + 0 > closed.id offset 0) later
          where closed.id = ? and (select state from outcome where id = later.id) = 'delivered')
        """,
        row -> row.getBoolean(1),
        messageId);
  }

  public static void unlink(Tx tx, long[] messageIds) {
    tx.update("delete from closing_event where message_id = any(?)", messageIds);
  }

  /** Unlinks the take-downs of all earlier messages under the keys of these. */
  public static void unlinkPredecessors(Tx tx, long[] successorIds) {
    tx.update(
        """
        delete from closing_event where message_id = any(array(
          select earlier.message_id from scheduled_message successor,
          lateral (select message_id from closing_event
                   where key = successor.key and tenant = successor.tenant offset 0) earlier
          where successor.id = any(?) and earlier.message_id <> successor.id))
        """,
        successorIds);
  }

  private static Link read(ResultSet row) throws SQLException {
    return new Link(row.getLong(1), row.getLong(2));
  }
}
