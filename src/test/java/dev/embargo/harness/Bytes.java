package dev.embargo.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Random;

/** The pieces of AMQP's encoding, written apart from the service's own. */
public final class Bytes {
  private Bytes() {}

  public static byte[] of(int... values) {
    byte[] bytes = new byte[values.length];
    for (int i = 0; i < values.length; i++) {
      bytes[i] = (byte) values[i];
    }
    return bytes;
  }

  public static byte[] random(Random random, int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }

  public static byte[] utf8(String text) {
    return text.getBytes(UTF_8);
  }

  public static byte[] join(byte[]... parts) {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    for (byte[] part : parts) {
      all.writeBytes(part);
    }
    return all.toByteArray();
  }

  public static byte[] int16(int value) {
    return of(value >> 8, value);
  }

  public static byte[] int32(int value) {
    return ByteBuffer.allocate(Integer.BYTES).putInt(value).array();
  }

  public static byte[] int64(long value) {
    return ByteBuffer.allocate(Long.BYTES).putLong(value).array();
  }

  public static byte[] shortString(byte[] bytes) {
    return join(of(bytes.length), bytes);
  }

  public static byte[] shortString(String text) {
    return shortString(utf8(text));
  }

  public static byte[] longString(byte[] bytes) {
    return join(int32(bytes.length), bytes);
  }

  /** A value of one of the types that carry their length: S, x, A or F. */
  public static byte[] sized(char type, byte[] content) {
    return join(of(type), longString(content));
  }

  public static byte[] entry(String name, byte[] value) {
    return join(shortString(name), value);
  }

  /** Arrays within arrays, so many deep. */
  public static byte[] nested(int levels) {
    ByteBuffer out = ByteBuffer.allocate(5 * levels);
    while (out.hasRemaining()) {
      out.put((byte) 'A').putInt(out.remaining() - Integer.BYTES);
    }
    return out.array();
  }
}
