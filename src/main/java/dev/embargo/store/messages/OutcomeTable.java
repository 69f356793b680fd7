package dev.embargo.store.messages;

import dev.embargo.message.Destination;
import dev.embargo.message.Ending;
import dev.embargo.message.State;
import dev.embargo.message.VirtualHost;
import dev.embargo.store.Ids;
import dev.embargo.store.Tx;
import dev.embargo.store.sealing.SealedText;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The statements on the outcomes of messages that have no timer. */
public final class OutcomeTable {
  /**
   * A message that ends in the batch that it arrives in.
   *
   * @param elsewhere how it stood in the store that it comes from, if it ended there
   */
  public record NewOutcome(MessageRow message, Ending ending, @Nullable Standing elsewhere) {
    public NewOutcome(MessageRow message, Ending ending) {
      this(message, ending, null);
    }
  }

  /** What names a message that has ended, and why it did. */
  public record Summary(
      VirtualHost vhost,
      long id,
      String messageId,
      Destination destination,
      @Nullable String key,
      String tenant,
      @Nullable String reason,
      @Nullable String field) {}

  private OutcomeTable() {}

  public static void insert(Tx tx, List<NewOutcome> outcomes, long now) {
    tx.copy(
        "copy outcome (sealed_with, id, ended_at, kept_from, attempts, state, tenant, reason, field, value, code, vhost, may_have_left, former_code, former_reason) from stdin binary",
        outcomes,
        (out, outcome) -> {
          Ending ending = outcome.ending();
          Standing past = outcome.elsewhere();
          long endedAt = past == null ? now : Objects.requireNonNullElse(past.endedAt(), now);
          Standing.Former former = past == null ? null : past.former();
          String value = ending.value();
          out.row(15)
              .integer(tx.keys.current().id())
              .bigint(outcome.message().id())
              .bigint(endedAt)
              .bigint(ending.state().needsAttention() ? null : Long.valueOf(now))
              .integer(past == null ? 0 : past.attempts());
          out.text(ending.state().label())
              .text(outcome.message().addressing().tenant())
              .text(ending.reason())
              .text(ending.field())
              .text(
                  value == null
                      ? null
                      : SealedText.OFFENDING_VALUE.seal(tx, value, outcome.message().id()))
              .text(ending.storedCode())
              .text(outcome.message().addressing().vhost().stored());
          out.bool(ending.mayHaveLeft())
              .text(former == null ? null : former.code())
              .text(former == null ? null : former.reason());
        });
    outcomes.stream()
        .filter(outcome -> outcome.elsewhere() == null)
        .collect(Collectors.groupingBy(outcome -> outcome.ending().state()))
        .forEach((state, those) ->
            tx.announce(new Ended(state, Ids.of(those, outcome -> outcome.message().id()))));
  }

  /** Locks the outcomes of those messages that have one, and gives their states. */
  public static Map<Long, State> lock(Tx tx, long[] ids) {
    return tx.map(
        "select id, state from outcome where id = any(?) order by id for update",
        row -> Map.entry(row.getLong(1), State.of(row.getString(2))),
        ids);
  }

  /** Turns the failed and rejected ones among these into cancelled ones, and returns their ids. */
  public static long[] discard(Tx tx, long[] ids, String by) {
    long[] discarded =
        tx.longs(
            """
            update outcome set state = 'cancelled', (ended_at, kept_from) = (select now, now from embargo_now() now),
                  former_code = code, former_reason = reason,
                  code = 'discarded', may_have_left = state = 'failed',
                               reason = 'Discarded by ' || ? || '. It was ' || state || ': ' || reason
            where id = any(?) and kept_from is null returning id
            """,
            by,
            ids);
    if (discarded.length > 0) {
      tx.announce(new Ended(State.CANCELLED, discarded));
    }
    return discarded;
  }

  /** Gives those of these messages that could still be retried an end from which they cannot. */
  public static void endForGood(Tx tx, long[] ids, Ending ending) {
    long[] ended =
        tx.longs(
            """
            update outcome set state = ?, code = ?, reason = ?, (ended_at, kept_from) = (select now, now from embargo_now() now)
                where id = any(?) and state in ('failed', 'expired') returning id
            """,
            ending.state().label(),
            ending.storedCode(),
            ending.reason(),
            ids);
    if (ended.length > 0) {
      tx.announce(new Ended(ending.state(), ended));
    }
  }

  /** Gives discarded messages back the state that they had, and returns their ids. */
  public static long[] undoDiscard(Tx tx, long[] ids) {
    return tx.longs(
        """
        with discarded as (
          select id, ended_at, reason from outcome where id = any(?) and code = 'discarded'
        ), noted as (
          insert into message_event (message_id, at, kind, detail) select id, ended_at, 'cancelled', reason from discarded
        )
        update outcome o
        set (state, code) = (select case when valid and former_code is distinct from 'overtaken' then 'failed' else 'rejected' end,
                                    coalesce(former_code, case when valid then 'broker-refused' else 'invalid' end)
                             from scheduled_message where id = o.id),
            reason = coalesce(former_reason, reason), ended_at = embargo_now(), kept_from = null, may_have_left = false
        where id = any(array(select id from discarded)) returning id
        """,
        ids);
  }

  /** Those of the messages that a cancel has ended, with whether a copy may have left before it. */
  public static Map<Long, Boolean> cancelled(Tx tx, long[] ids) {
    return tx.map(
        "select id, may_have_left from outcome where id = any(?) and code = 'cancelled'",
        row -> Map.entry(row.getLong(1), row.getBoolean(2)),
        ids);
  }

  /** Moves outcomes into the history, as the messages are about to be scheduled again. */
  public static void reopen(Tx tx, long[] ids) {
    tx.update(
        """
        with reopened as (delete from outcome where id = any(?) returning *)
        insert into message_event (message_id, at, kind, detail)
        select id, ended_at, state, reason from reopened
        """,
        ids);
  }

  /** Those of the messages that are still in a state. */
  public static List<Summary> describe(Tx tx, long[] ids, State state) {
    return tx.list(
        "select id, message_id, exchange, routing_key, key, tenant, reason, field, vhost from message_record where id = any(?) and state = ?",
        row ->
            new Summary(
                VirtualHost.ofStored(row.getString(9)),
                row.getLong(1),
                row.getString(2),
                new Destination(row.getString(3), row.getString(4)),
                row.getString(5),
                row.getString(6),
                row.getString(7),
                row.getString(8)),
        ids,
        state.label());
  }
}
