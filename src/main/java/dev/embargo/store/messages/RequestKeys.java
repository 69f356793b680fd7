package dev.embargo.store.messages;

import dev.embargo.message.State;
import dev.embargo.store.Tx;
import java.util.Optional;

/** Remembers which request stored a message, for as long as the message is kept. */
public final class RequestKeys {
  /** The message that a request has stored. */
  public record Stored(long id, String messageId, State state) {}

  private RequestKeys() {}

  public static Optional<Stored> find(Tx tx, String requestKey) {
    return tx.first(
        """
        select id, message_id, coalesce((select state from outcome where id = m.id), 'scheduled')
        from scheduled_message m where request_key = ?\
        """,
        row -> new Stored(row.getLong(1), row.getString(2), State.of(row.getString(3))),
        requestKey);
  }

  /** Two requests with one key at once collide here, and the second runs again. */
  public static void remember(Tx tx, String requestKey, long id) {
    tx.update("update scheduled_message set request_key = ? where id = ?", requestKey, id);
  }
}
