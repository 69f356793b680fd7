package dev.embargo.store;

import java.time.Duration;

/** The statements that keep the tables bounded. */
public final class Retention {
  private Retention() {}

  /**
   * Deletes messages that have been kept long enough and whose closing event is not still waiting.
   */
  public static int purgeMessages(Tx tx, Duration retention, int limit) {
    return tx.update(
        """
        with old as (
          select array(
            select id from outcome
            where kept_from < (select embargo_now()) - ?
              and not exists (select from closing_event where message_id = outcome.id
                              and exists (select from timer where id = closing_event_id offset 0) offset 0)
            order by kept_from limit ? for update skip locked) as ids
        ),
        outcomes as (delete from outcome where id = any((select ids from old)::bigint[])),
        events as (delete from message_event where message_id = any((select ids from old)::bigint[])),
        links as (delete from closing_event where message_id = any((select ids from old)::bigint[]))
        delete from scheduled_message where id = any((select ids from old)::bigint[])
        """,
        retention.toMillis(),
        limit);
  }

  public static int purgeVersions(Tx tx, Duration retention, int limit) {
    return tx.update(
        """
        delete from key_version where ctid = any(array(
          select ctid from key_version where seen_at < (select embargo_now()) - ?
          order by seen_at limit ? for update skip locked))
        """,
        retention.toMillis(),
        limit);
  }

  /**
   * A lane that has not looked for half this long starts from its beginning, and needs no notices.
   */
  public static int purgeNoticesAndMarkers(Tx tx) {
    return tx.update(
        """
        with markers as (delete from intake_marker where seen_at < (select embargo_now()) - 600000)
        delete from timer_notice where noticed_at < (select embargo_now()) - 120000
        """);
  }
}
