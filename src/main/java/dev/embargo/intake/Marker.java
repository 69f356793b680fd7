package dev.embargo.intake;

import java.nio.ByteBuffer;

/**
 * A message to ourselves that shows how far a source has been read. It holds the time at which it
 * was sent, so everything confirmed by then is ahead of it. The reader of the source's queue has it
 * dead-lettered once all that came before is committed. That puts it behind whatever expired there,
 * and it counts when the reader of the detour has committed those as well.
 *
 * @param sentAt zero for one that proves nothing, such as one that expired on its way
 */
record Marker(long sentAt) implements Received {
  static final Marker VOID = new Marker(0);

  static byte[] encode(long sentAt) {
    return ByteBuffer.allocate(Long.BYTES).putLong(sentAt).array();
  }

  static Marker decode(byte[] body) {
    return body.length == Long.BYTES ? new Marker(ByteBuffer.wrap(body).getLong()) : VOID;
  }
}
