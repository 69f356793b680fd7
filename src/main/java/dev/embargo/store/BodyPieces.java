package dev.embargo.store;

import java.util.Optional;

/** Reads a body a piece at a time. Bodies are stored uncompressed, so a piece costs only itself. */
public final class BodyPieces {
  private BodyPieces() {}

  /** Empty if the message has been edited or removed since that record of it was read. */
  public static Optional<byte[]> read(Tx tx, MessageRecord message, int offset, int length) {
    return tx.first(
        "select substring(body from ? for ?) from scheduled_message where id = ? and revision = ?",
        row -> row.getBytes(1),
        offset + 1,
        length,
        message.id,
        message.revision);
  }
}
