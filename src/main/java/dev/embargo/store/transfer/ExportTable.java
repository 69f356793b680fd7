package dev.embargo.store.transfer;

import dev.embargo.message.Ending;
import dev.embargo.message.Reason;
import dev.embargo.message.State;
import dev.embargo.store.Tx;
import dev.embargo.store.messages.HistoryTable;
import dev.embargo.store.messages.MessageConditions;
import dev.embargo.store.messages.Standing;
import dev.embargo.store.sealing.SealedText;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The statements with which an export finds messages, and reads all but their rows. */
public final class ExportTable {
  /**
   * What an export needs to choose a message.
   *
   * @param matters whether it, or something that depends on it, has not ended for good
   * @param closingEvent the id of its closing event
   * @param closes in a closing event that is linked to its message, the id of that
   */
  public record Entry(
      long id,
      int size,
      boolean matters,
      @Nullable Long closingEvent,
      @Nullable Long closes,
      Standing standing) {}

  /**
   * A key's latest message matters while a correction would inherit its start, and while it stands
   * in the way of an older one that could be retried. An original matters while a replay of it
   * waits.
   */
  private static final String ENTRIES =
      """
      select m.id, octet_length(m.envelope) + coalesce(octet_length(m.body), 0),
        case when t.id is not null or o.state in ('failed', 'rejected', 'expired') then true
             when link.state in ('scheduled', 'failed') then true
             when %s then true
             when m.key is null or %s then false
             else coalesce(m.starts_at, m.stated_start, 0) > (select embargo_now()) or %s
        end,
        link.id,
        case when m.closes is not null then
          (select message_id from closing_event where message_id = m.closes and closing_event_id = m.id) end,
        o.state, o.code, o.reason, o.field, o.value, o.may_have_left, o.ended_at, o.attempts, m.repeats,
        case when t.attempts = 0 and t.due_at > m.starts_at then t.due_at end, nullif(t.turn, t.id),
        case when t.lapses then t.ends_at end, t.was_due or t.due_at <= (select embargo_now()),
        o.former_code, o.former_reason, o.sealed_with
      from scheduled_message m
      left join lateral (select * from timer where id = m.id offset 0) t on true
      left join lateral (select * from outcome where id = m.id and t.id is null offset 0) o on true
      left join lateral (
        select event.id, coalesce((select state from outcome where id = event.id), 'scheduled') as state
        from scheduled_message event
        where m.on_close is not null
          and event.id = (select closing_event_id from closing_event where message_id = m.id) offset 0) link on true
      where m.id = any(?) order by m.id
      """
          .formatted(
              MessageConditions.HAS_WAITING_REPLAY,
              MessageConditions.HAS_LATER,
              MessageConditions.hasOlderWith("state in ('failed', 'rejected', 'expired')"));

  private ExportTable() {}

  /** By rising id, so that a correction that comes during an export still lies ahead of it. */
  public static long[] idsAfter(Tx tx, long id, int limit) {
    return tx.longs("select id from scheduled_message where id > ? order by id limit ?", id, limit);
  }

  public static List<Entry> entries(Tx tx, long[] ids) {
    if (ids.length == 0) {
      return List.of();
    }
    Map<Long, List<Standing.Event>> history = HistoryTable.of(tx, ids);
    return tx.list(
        ENTRIES,
        row ->
            new Entry(
                row.getLong(1),
                row.getInt(2),
                row.getBoolean(3),
                Tx.longOrNull(row, 4),
                Tx.longOrNull(row, 5),
                new Standing(
                    ending(tx, row),
                    Tx.longOrNull(row, 12),
                    row.getInt(13),
                    row.getInt(14),
                    Tx.longOrNull(row, 15),
                    Tx.longOrNull(row, 16),
                    Tx.longOrNull(row, 17),
                    row.getBoolean(18),
                    row.getString(19) == null
                        ? null
                        : new Standing.Former(row.getString(19), row.getString(20)),
                    history.getOrDefault(row.getLong(1), List.of()))),
        ids);
  }

  private static @Nullable Ending ending(Tx tx, ResultSet row) throws SQLException {
    String value = row.getString("value");
    String state = row.getString(6);
    String code = row.getString(7);
    return state == null
        ? null
        : new Ending(
            State.of(state),
            code == null ? null : Reason.of(code),
            row.getString(8),
            row.getString(9),
            value == null
                ? null
                : SealedText.OFFENDING_VALUE.open(
                    tx, row.getInt("sealed_with"), value, row.getLong(1)),
            row.getBoolean(11));
  }
}
