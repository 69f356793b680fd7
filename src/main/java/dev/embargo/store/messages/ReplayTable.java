package dev.embargo.store.messages;

import dev.embargo.store.Tx;
import java.util.Map;

/**
 * What stands in the way of sending a delivered message again, and in which order to send several.
 */
public final class ReplayTable {
  /** What has happened to a message since it was delivered. */
  public enum Since {
    NOTHING,

    /** Its key has a later message. */
    CORRECTED,
    /** And that has been delivered, which ends the use of its closing event. */
    SUPERSEDED,
    TAKEN_DOWN
  }

  private static final String SINCE =
      """
      select m.id, case
        when m.key is not null and (select key is null from closing_event where message_id = m.id) then 'SUPERSEDED'
        when %s then 'CORRECTED'
        -- A closing event that is no longer kept has left long ago.
        when (select coalesce((select starts_at <= embargo_now() from scheduled_message where id = closing_event_id), true)
              from closing_event where message_id = m.id) then 'TAKEN_DOWN'
        else 'NOTHING' end
      from scheduled_message m where m.id = any(?)
      """
          .formatted(MessageConditions.HAS_LATER);

  private ReplayTable() {}

  /** Leaves out a message that is no longer kept. */
  public static Map<Long, Since> since(Tx tx, long[] ids) {
    return tx.map(SINCE, row -> Map.entry(row.getLong(1), Since.valueOf(row.getString(2))), ids);
  }

  /** Deliveries that were recorded together have one time, so among those the start decides. */
  public static long[] inOrderOfDelivery(Tx tx, long[] ids) {
    return tx.longs(
        """
        select id from scheduled_message m where id = any(?) and replays is null and queue is null
        order by (select ended_at from outcome where id = m.id), starts_at, id
        """,
        ids);
  }
}
