package dev.embargo.store.messages;

import dev.embargo.loop.Timeouts;
import dev.embargo.store.Tx;
import java.time.Duration;

/** The statements that keep the tables bounded. */
public final class Retention {

  /** How soon a message that is still needed is looked at again. */
  private static final Duration LOOK_AGAIN_AFTER = Duration.ofHours(1);

  private static final String PURGE =
      """
      with old as materialized (
        select id, kept_from from outcome where kept_from < (select embargo_now()) - ?
        order by kept_from limit ? for update skip locked
      ),
      judged as materialized (
        select m.id,
          exists (select from closing_event where message_id = m.id
                  and (exists (select from timer where id = closing_event_id offset 0)
                       or (select kept_from is null from outcome where id = closing_event_id)) offset 0)
          or %s
          or case when m.key is null or %s then false
             else coalesce(m.starts_at, m.stated_start, 0) between (select embargo_now()) and 9223372036854775806
               or m.valid and %s
             end as needed
        from old, lateral (select * from scheduled_message where id = old.id offset 0) m
      ),
      kept as (
        update outcome set kept_from = (select embargo_now()) - ?
        where id = any(array(select id from judged where needed))
      ),
      spent as (select array(select id from judged where not needed) as ids),
      outcomes as (delete from outcome where id = any((select ids from spent)::bigint[])),
      events as (delete from message_event where message_id = any((select ids from spent)::bigint[])),
      links as (delete from closing_event where message_id = any((select ids from spent)::bigint[])),
      messages as (delete from scheduled_message where id = any((select ids from spent)::bigint[]))
      select count(*) from judged
      """
          .formatted(
              MessageConditions.HAS_WAITING_REPLAY,
              MessageConditions.HAS_LATER,
              MessageConditions.hasOlderWith("kept_from is null or kept_from > old.kept_from"));

  private Retention() {}

  /**
   * Deletes messages that have been kept long enough, and returns how many it looked at. A message
   * stays while its closing event can still leave or a replay of it waits. So does a key's latest
   * while a correction would inherit its start, or while it stands in the way of an older one under
   * that key.
   */
  public static int purgeMessages(Tx tx, Duration retention, int limit) {
    return tx.one(
        PURGE,
        row -> row.getInt(1),
        retention.toMillis(),
        limit,
        // With a short retention, far enough ahead that this purge does not meet it again.
        Math.max(retention.minus(LOOK_AGAIN_AFTER).toMillis(), -5_000));
  }

  public static int purgeTimerChanges(Tx tx) {
    return tx.update(
        "delete from timer_change where changed_at < (select embargo_now()) - ?",
        Timeouts.CHANGES_KEPT.toMillis());
  }
}
