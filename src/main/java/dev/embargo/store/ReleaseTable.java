package dev.embargo.store;

import dev.embargo.message.Reason;

/** The statements with which a round moves the timers that it has locked to other lanes. */
public final class ReleaseTable {
  /** An occurrence that a rule has held has now had its turn, so it can be missed again. */
  private static final String LAPSES_AGAIN =
      "lapses = lapses or lapses_at is not null, ends_at = coalesce(lapses_at, ends_at), lapses_at = null";

  private ReleaseTable() {}

  /**
   * Counts a failed attempt and sets the next. The history gets a row only when the reason is new.
   */
  public static void retry(
      Tx tx, long[] ids, int lane, long waitMillis, Reason code, String reason, boolean suspect) {
    TimerTable.announce(
        tx,
        """
        with noted as (
          insert into message_event (message_id, kind, detail)
          select id, 'attempt', ? from timer where id = any(?) and reason is distinct from ?
        ), moved as (
          update timer set lane = ?, due_at = (select embargo_now()) + ?, attempts = attempts + 1, was_due = true,
                           code = ?, reason = ?, suspect = ?, %s
          where id = any(?) returning lane, due_at
        )
        """
            .formatted(LAPSES_AGAIN),
        reason,
        ids,
        reason,
        lane,
        waitMillis,
        code.code(),
        reason,
        suspect,
        ids);
  }

  /** Parks timers in their order. One that has been refused keeps the broker's words. */
  public static void park(Tx tx, long[] ids, int lane, String reason) {
    tx.update(
        """
        update timer set lane = ?, code = coalesce(code, ?), reason = coalesce(reason, ?), %s
        where id = any(?)
        """
            .formatted(LAPSES_AGAIN),
        lane,
        Reason.QUEUE_REFUSED.code(),
        reason,
        ids);
  }

  public static void unpark(Tx tx, long[] ids, int lane) {
    tx.update(
        """
        update timer set lane = ?, code = case when attempts > 0 then code end,
                         reason = case when attempts > 0 then reason end
        where id = any(?)
        """,
        lane,
        ids);
  }

  /** To wait for a pause or a rate limit is not to miss a time, so an occurrence does not lapse. */
  public static void divert(Tx tx, long[] ids, int lane) {
    TimerTable.announce(
        tx,
        """
        with moved as (
          update timer set lane = ?, lapses = false, lapses_at = case when lapses then ends_at else lapses_at end,
            ends_at = case when lapses then (select ends_at from scheduled_message where id = timer.id) else ends_at end
          where id = any(?) returning lane, due_at
        )
        """,
        lane,
        ids);
  }

  public static void markSuspect(Tx tx, long[] ids) {
    tx.update("update timer set suspect = true where id = any(?)", ids);
  }
}
