package dev.embargo.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * The properties and headers of a message. What is not changed is encoded again to the very bytes
 * that it was decoded from.
 */
public final class Envelope {
  /** The broker refuses a longer {@code expiration}: ten years. */
  public static final long LONGEST_TTL = 315_360_000_000L;

  private static final int FIRST_FLAG = 1 << 15;

  private final Map<Property, byte[]> values = new EnumMap<>(Property.class);
  private Headers headers = new Headers();
  private boolean cameWithHeaders;

  /**
   * Reads the property flags and the property list of a content header.
   *
   * @throws Refusal if they are not well-formed
   */
  public static Envelope decode(byte[] encoded) {
    try {
      Envelope envelope = new Envelope();
      ByteBuffer in = ByteBuffer.wrap(encoded);
      int flags = in.getShort();
      int flag = FIRST_FLAG;
      for (Property property : Property.IN_WIRE_ORDER) {
        if ((flags & flag) != 0) {
          envelope.read(property, in);
        }
        flag >>= 1;
      }
      if (in.hasRemaining()) {
        throw new IllegalArgumentException("bytes after the last property");
      }
      return envelope;
    } catch (BufferUnderflowException
        | IndexOutOfBoundsException
        | IllegalArgumentException malformed) {
      throw undecodable();
    }
  }

  /**
   * For showing and mending a stored message, which may be one that was rejected or has been
   * damaged.
   */
  public static Envelope decodeOrEmpty(byte[] encoded) {
    try {
      return decode(encoded);
    } catch (Refusal undecodable) {
      return new Envelope();
    }
  }

  public static Refusal undecodable() {
    return Refusal.invalid("properties", null, "cannot be decoded as AMQP properties");
  }

  private void read(Property property, ByteBuffer in) {
    if (property == Property.HEADERS) {
      headers = Headers.readFrom(in);
      cameWithHeaders = true;
    } else {
      values.put(
          property,
          take(in, property.isNumber() ? property.width() : Byte.toUnsignedInt(in.get())));
    }
  }

  static byte[] take(ByteBuffer in, int length) {
    Objects.checkFromIndexSize(in.position(), length, in.limit());
    byte[] bytes = new byte[length];
    in.get(bytes);
    return bytes;
  }

  public byte[] encode() {
    ByteBuffer out = ByteBuffer.allocate(size()).position(Short.BYTES);
    int flags = 0;
    int flag = FIRST_FLAG;
    for (Property property : Property.IN_WIRE_ORDER) {
      byte[] value = values.get(property);
      if (value != null) {
        (property.isNumber() ? out : out.put((byte) value.length)).put(value);
        flags |= flag;
      } else if (property == Property.HEADERS && hasHeaders()) {
        headers.writeTo(out);
        flags |= flag;
      }
      flag >>= 1;
    }
    return out.putShort(0, (short) flags).array();
  }

  /** The length of {@link #encode}'s result. */
  public int size() {
    int size = Short.BYTES + (hasHeaders() ? headers.size() : 0);
    for (Property property : Property.IN_WIRE_ORDER) {
      byte[] value = values.get(property);
      size += value == null ? 0 : value.length + (property.isNumber() ? 0 : 1);
    }
    return size;
  }

  private boolean hasHeaders() {
    return cameWithHeaders || !headers.entries().isEmpty();
  }

  public Headers headers() {
    return headers;
  }

  /** A property's exact bytes, which need not be UTF-8. */
  public byte @Nullable [] bytes(Property property) {
    return values.get(property);
  }

  public @Nullable String text(Property property) {
    byte[] value = values.get(property);
    return value == null ? null : new String(value, UTF_8);
  }

  public @Nullable BigInteger number(Property property) {
    byte[] value = values.get(property);
    return value == null ? null : new BigInteger(1, value);
  }

  public void setText(Property property, String text) {
    values.put(property, Texts.name(property.jsonName(), text, Texts.LONGEST_NAME).getBytes(UTF_8));
  }

  public void setNumber(Property property, long number) {
    if (number < 0 || (property.width() == 1 && number > 255)) {
      throw Refusal.invalid(
          property.jsonName(),
          number,
          property.width() == 1 ? "must be from 0 to 255" : "must not be negative");
    }
    values.put(
        property,
        property.width() == 1
            ? new byte[] {(byte) number}
            : ByteBuffer.allocate(Long.BYTES).putLong(number).array());
  }

  public void remove(Property property) {
    values.remove(property);
  }

  /** Gives a property to another envelope, if this one has it. */
  public void move(Property property, Envelope other) {
    byte[] value = values.remove(property);
    if (value != null) {
      other.values.put(property, value);
    }
  }

  /** The message's own time to live in milliseconds, if it has one. */
  public OptionalLong ttl() {
    String expiration = text(Property.EXPIRATION);
    if (expiration == null) {
      return OptionalLong.empty();
    }
    long millis = expiration.matches("[+-]?\\d{1,18}") ? Long.parseLong(expiration) : -1;
    if (millis < 0 || millis > LONGEST_TTL) {
      throw Refusal.invalid(
          "expiration", expiration, "must be milliseconds in digits, from 0 to ten years");
    }
    return OptionalLong.of(millis);
  }
}
