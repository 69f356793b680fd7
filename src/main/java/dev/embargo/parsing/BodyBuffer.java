package dev.embargo.parsing;

import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import dev.embargo.config.Limits;
import java.io.OutputStream;

/** Collects a body as it is decoded, and refuses it as soon as it passes the limit. */
final class BodyBuffer extends OutputStream {
  private final ByteArrayBuilder bytes = new ByteArrayBuilder();
  private final Limits limits;

  BodyBuffer(Limits limits) {
    this.limits = limits;
  }

  @Override
  public void write(int one) {
    write(new byte[] {(byte) one}, 0, 1);
  }

  @Override
  public void write(byte[] more, int from, int length) {
    if (length > limits.body() - bytes.size()) {
      throw limits.bodyTooLarge();
    }
    bytes.write(more, from, length);
  }

  byte[] toByteArray() {
    return bytes.toByteArray();
  }
}
