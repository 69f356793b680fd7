package dev.embargo.store.release;

import dev.embargo.message.Reason;
import dev.embargo.store.Ids;
import dev.embargo.store.Tx;
import dev.embargo.store.messages.TimerTable;
import java.util.List;
import java.util.Map;

/** The statements with which a round moves the timers that it has locked to other lanes. */
public final class ReleaseTable {
  /** An occurrence that a rule has held has now had its turn, so it can be missed again. */
  private static final String LAPSES_AGAIN =
      "lapses = lapses or lapses_at is not null, ends_at = coalesce(lapses_at, ends_at), lapses_at = null";

  /**
   * By address, so that no plan can walk the timers instead. The rows are locked, so they stay put.
   */
  private static final String EACH =
      "where timer.ctid = (select ctid from timer found where found.id = new.id) returning timer.lane, due_at";

  /** A failed attempt, and the wait for the next. */
  public record Retry(
      long id, int lane, long waitMillis, Reason code, String reason, boolean suspect) {}

  private ReleaseTable() {}

  /**
   * Counts a failed attempt and sets the next. The history gets a row only when the reason is new.
   */
  public static void retry(Tx tx, List<Retry> retries) {
    TimerTable.announce(
        tx,
        """
        with new as (
          select * from unnest(?::bigint[], ?::int[], ?::bigint[], ?::text[], ?::text[], ?::boolean[])
                        new (id, lane, wait, code, reason, suspect)
        ), noted as (
          insert into message_event (message_id, kind, detail)
          select id, 'attempt', reason from new
          where reason is distinct from (select reason from timer where id = new.id)
        ), moved as (
          update timer set lane = new.lane, due_at = (select embargo_now()) + wait, attempts = attempts + 1,
                           was_due = true, code = new.code, reason = new.reason, suspect = new.suspect, %s
          from new %s
        )
        """
            .formatted(LAPSES_AGAIN, EACH),
        Ids.of(retries, Retry::id),
        retries.stream().mapToInt(Retry::lane).toArray(),
        Ids.of(retries, Retry::waitMillis),
        retries.stream().map(retry -> retry.code().code()).toArray(String[]::new),
        retries.stream().map(Retry::reason).toArray(String[]::new),
        retries.stream().map(Retry::suspect).toArray(Boolean[]::new));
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
  public static void divert(Tx tx, Map<Long, Integer> laneById) {
    TimerTable.announce(
        tx,
        """
        with moved as (
          update timer set lane = new.lane, lapses = false, lapses_at = case when lapses then ends_at else lapses_at end,
            ends_at = case when lapses then (select ends_at from scheduled_message where id = timer.id) else ends_at end
          from unnest(?::bigint[], ?::int[]) new (id, lane) %s
        )
        """
            .formatted(EACH),
        Ids.of(laneById.keySet()),
        laneById.values().stream().mapToInt(Integer::intValue).toArray());
  }

  public static void markSuspect(Tx tx, long[] ids) {
    tx.update("update timer set suspect = true where id = any(?)", ids);
  }
}
