package dev.embargo.api;

import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** A request's body, collected in parts. A route takes it whole, and only once. */
final class ReceivedBody extends InputStream {
  private ByteArrayBuilder parts = new ByteArrayBuilder();
  private int size;

  void add(ByteBuffer part) {
    size += part.remaining();
    parts.write(part.array(), part.arrayOffset() + part.position(), part.remaining());
  }

  /** How many bytes have arrived. */
  int size() {
    return size;
  }

  /** Lets go of the parts, which would not fit the heap beside the largest body and its parsing. */
  @Override
  public byte[] readAllBytes() {
    byte[] whole = parts.toByteArray();
    discard();
    return whole;
  }

  @Override
  public int read() {
    throw new UnsupportedOperationException("Routes read through JsonRequests");
  }

  @Override
  public int read(byte[] into, int from, int length) {
    return read();
  }

  void discard() {
    parts = new ByteArrayBuilder(0);
  }
}
