package dev.embargo.api;

import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** A request's body as it is collected, and then as the route reads it. */
final class ReceivedBody extends InputStream {
  private static final byte[] NOTHING = {};

  private ByteArrayBuilder parts = new ByteArrayBuilder();
  private ByteBuffer whole = ByteBuffer.wrap(NOTHING);
  private int size;

  void add(ByteBuffer part) {
    size += part.remaining();
    parts.write(part.array(), part.arrayOffset() + part.position(), part.remaining());
  }

  int size() {
    return size;
  }

  /** Gives the bytes themselves where it can: a second copy of the largest would not fit. */
  @Override
  public byte[] readAllBytes() {
    ByteBuffer rest = joined();
    discard();
    if (rest.position() == 0) {
      return rest.array();
    }
    byte[] copy = new byte[rest.remaining()];
    rest.get(copy);
    return copy;
  }

  @Override
  public int read() {
    return joined().hasRemaining() ? whole.get() & 0xFF : -1;
  }

  @Override
  public int read(byte[] into, int from, int length) {
    int count = Math.min(length, joined().remaining());
    whole.get(into, from, count);
    return count == 0 && length > 0 ? -1 : count;
  }

  private ByteBuffer joined() {
    if (parts.size() > 0) {
      byte[] bytes = parts.toByteArray();
      discard();
      whole = ByteBuffer.wrap(bytes);
    }
    return whole;
  }

  void discard() {
    parts = new ByteArrayBuilder(0);
    whole = ByteBuffer.wrap(NOTHING);
  }
}
