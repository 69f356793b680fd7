package dev.embargo.store.lookup;

import dev.embargo.store.Tx;
import dev.embargo.store.sealing.Seal;
import dev.embargo.store.sealing.SealedMessage;
import java.util.Optional;

/** Reads a body a piece at a time. Bodies are stored uncompressed, so a piece costs only itself. */
public final class BodyPieces {
  public static final int BYTES = Seal.PIECE;

  private BodyPieces() {}

  /** Empty if the message has been edited or removed since that record of it was read. */
  public static Optional<byte[]> read(Tx tx, MessageRecord message, int offset) {
    int number = offset / BYTES;
    return tx.first(
        """
        select sealed_with, octet_length(body), substring(body from ? * piece + 1 for piece)
        from scheduled_message, lateral (select case when sealed_with = 0 then ? else ? end as piece) stored
        where id = ? and revision = ?
        """,
        row -> {
          int size = Seal.bodySize(row.getInt(1), row.getInt(2));
          byte[] piece =
              tx.keys.withId(row.getInt(1)).openPiece(message.id(), number, size, row.getBytes(3));
          if (piece == null) {
            throw SealedMessage.damaged(message.id());
          }
          return piece;
        },
        number,
        Seal.PIECE,
        Seal.SEALED_PIECE,
        message.id(),
        message.revision());
  }
}
