package dev.embargo.store.messages;

import dev.embargo.message.Destination;
import dev.embargo.message.State;
import dev.embargo.store.Tx;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A message's acceptance or its end, as logs and traces tell it.
 *
 * @param state the state that it reached; {@code SCHEDULED} for any acceptance
 * @param from with {@code to}, when this took place; a release counts from when it was due
 * @param envelope only to find the trace in; empty where it names none
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Milestone(
    State state,
    long id,
    String messageId,
    @Nullable String correlationId,
    Destination destination,
    @Nullable String reason,
    long from,
    long to,
    byte[] envelope) {

  public static Milestone accepted(MessageRow message, long tookMillis) {
    return new Milestone(
        State.SCHEDULED,
        message.id(),
        message.content().messageId(),
        message.content().correlationId(),
        message.addressing().destination(),
        null,
        message.origin().acceptedAt(),
        message.origin().acceptedAt() + tookMillis,
        message.content().envelope());
  }

  /** The ends of those of the messages that are still in the state. */
  public static List<Milestone> ends(Tx tx, long[] ids, State state) {
    return tx.list(
        """
        select m.id, message_id, correlation_id, exchange, routing_key, reason,
               case when state = 'delivered' then least(greatest(starts_at, accepted_at), ended_at)
                    else ended_at end,
               ended_at,
               case when m.sealed_with <> 0 or position('traceparent' in envelope) > 0 then envelope else '' end,
               m.sealed_with
        from scheduled_message m,
        lateral (select * from outcome where id = m.id offset 0) o
        where m.id = any(?) and state = ?
        """,
        row ->
            new Milestone(
                state,
                row.getLong(1),
                row.getString(2),
                row.getString(3),
                new Destination(row.getString(4), row.getString(5)),
                row.getString(6),
                row.getLong(7),
                row.getLong(8),
                envelope(tx, row.getLong(1), row.getInt(10), row.getBytes(9))),
        ids,
        state.label());
  }

  private static byte[] envelope(Tx tx, long id, int sealedWith, byte[] stored) {
    byte[] plain =
        tx.keys.canOpen(sealedWith) ? tx.keys.withId(sealedWith).openEnvelope(id, stored) : null;
    return plain == null ? new byte[0] : plain;
  }
}
