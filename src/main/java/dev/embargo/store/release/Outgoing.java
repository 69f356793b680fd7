package dev.embargo.store.release;

import dev.embargo.message.Destination;
import dev.embargo.message.Window;
import dev.embargo.store.Tx;
import dev.embargo.store.sealing.Seal;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a release needs of a message. */
@SuppressWarnings("ArrayRecordComponent") // Bodies are too large to copy, and are never compared.
public record Outgoing(
    long id,
    long startsAt,
    long endsAt,
    Destination destination,
    @Nullable String queue,
    byte[] envelope,
    byte[] body) {

  /** Given one as it is stored; null if that is damaged. */
  public @Nullable Outgoing opened(Seal seal) {
    byte[] plainEnvelope = seal.openEnvelope(id, envelope);
    byte[] plainBody = seal.openBody(id, body);
    return plainEnvelope == null || plainBody == null
        ? null
        : new Outgoing(id, startsAt, endsAt, destination, queue, plainEnvelope, plainBody);
  }

  /** Leaves out those that are damaged. */
  public static List<Outgoing> read(Tx tx, long[] ids) {
    return tx
        .list(
            """
            select id, starts_at, exchange, routing_key, envelope, body, ends_at, sealed_with, queue
            from scheduled_message where id = any(?) and body is not null
            """,
            row ->
                Optional.ofNullable(
                    new Outgoing(
                            row.getLong(1),
                            row.getLong(2),
                            Objects.requireNonNullElse(Tx.longOrNull(row, 7), Window.NEVER),
                            new Destination(row.getString(3), row.getString(4)),
                            row.getString("queue"),
                            row.getBytes(5),
                            row.getBytes(6))
                        .opened(tx.keys.withId(row.getInt("sealed_with")))),
            ids)
        .stream()
        .flatMap(Optional::stream)
        .toList();
  }
}
