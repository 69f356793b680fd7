package dev.embargo.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.impl.ValueWriter;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A header's value in AMQP's own encoding, type tag first. It stays encoded because decoding and
 * encoding again would widen unsigned numbers, reorder tables and mend text that is not UTF-8.
 */
public final class FieldValue {
  private static final int TAG_AND_LENGTH = 5;

  private final byte[] encoded;

  private FieldValue(byte[] encoded) {
    this.encoded = encoded;
  }

  /** Encodes null, text, a number, a boolean, bytes, or a list or map of those. */
  public static FieldValue of(@Nullable Object value) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      new ValueWriter(new DataOutputStream(bytes)).writeFieldValue(value);
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
    return new FieldValue(bytes.toByteArray());
  }

  public static FieldValue ofLong(long value) {
    return new FieldValue(ByteBuffer.allocate(9).put((byte) 'l').putLong(value).array());
  }

  public static FieldValue ofText(String value) {
    byte[] text = value.getBytes(UTF_8);
    return new FieldValue(
        ByteBuffer.allocate(TAG_AND_LENGTH + text.length)
            .put((byte) 'S')
            .putInt(text.length)
            .put(text)
            .array());
  }

  public static FieldValue ofArray(List<FieldValue> elements) {
    int length = elements.stream().mapToInt(FieldValue::size).sum();
    ByteBuffer out = ByteBuffer.allocate(TAG_AND_LENGTH + length);
    out.put((byte) 'A').putInt(length);
    elements.forEach(element -> element.writeTo(out));
    return new FieldValue(out.array());
  }

  static FieldValue readFrom(ByteBuffer in) {
    int length =
        switch (in.get(in.position())) {
          case 'V' -> 0;
          case 't', 'b', 'B' -> 1;
          case 's', 'u' -> 2;
          case 'I', 'i', 'f' -> 4;
          case 'D' -> 5;
          case 'l', 'L', 'd', 'T' -> 8;
          case 'S', 'x', 'A', 'F' -> 4 + in.getInt(in.position() + 1);
          default -> throw new IllegalArgumentException("unknown AMQP field type");
        };
    return new FieldValue(Envelope.take(in, 1 + length));
  }

  void writeTo(ByteBuffer out) {
    out.put(encoded);
  }

  /** The type tag and the value, which the caller must not change. */
  public byte[] encoded() {
    return encoded;
  }

  int size() {
    return encoded.length;
  }

  /** The value as plain Java. Check {@link #nestsDeeperThan} first: this recurses. */
  public @Nullable Object read() {
    ByteBuffer in = ByteBuffer.wrap(encoded).position(1);
    return switch (encoded[0]) {
      case 't' -> in.get() != 0;
      case 'b' -> Long.valueOf(in.get());
      case 'B' -> Long.valueOf(Byte.toUnsignedInt(in.get()));
      case 's' -> Long.valueOf(in.getShort());
      case 'u' -> Long.valueOf(Short.toUnsignedInt(in.getShort()));
      case 'I' -> Long.valueOf(in.getInt());
      case 'i' -> Long.valueOf(Integer.toUnsignedLong(in.getInt()));
      case 'l', 'L' -> Long.valueOf(in.getLong());
      case 'f' -> Float.valueOf(in.getFloat());
      case 'd' -> Double.valueOf(in.getDouble());
      case 'D' -> BigDecimal.valueOf(in.getInt(2), Byte.toUnsignedInt(in.get()));
      case 'T' -> timestamp(in.getLong());
      case 'S' -> new String(encoded, TAG_AND_LENGTH, encoded.length - TAG_AND_LENGTH, UTF_8);
      case 'x' -> Arrays.copyOfRange(encoded, TAG_AND_LENGTH, encoded.length);
      case 'A' -> children().stream().map(FieldValue::read).toList();
      case 'F' -> table().read();
      default -> null;
    };
  }

  /** The name of the AMQP type, for people. */
  public String typeName() {
    return switch (encoded[0]) {
      case 't' -> "boolean";
      case 'b' -> "int8";
      case 'B' -> "uint8";
      case 's' -> "int16";
      case 'u' -> "uint16";
      case 'I' -> "int32";
      case 'i' -> "uint32";
      case 'l', 'L' -> "int64";
      case 'f' -> "float";
      case 'd' -> "double";
      case 'D' -> "decimal";
      case 'T' -> "timestamp";
      case 'S' -> "string";
      case 'x' -> "bytes";
      case 'A' -> "array";
      case 'F' -> "table";
      default -> "null";
    };
  }

  private static Instant timestamp(long unsignedSeconds) {
    return unsignedSeconds < 0 || unsignedSeconds > Instant.MAX.getEpochSecond()
        ? Instant.MAX
        : Instant.ofEpochSecond(unsignedSeconds);
  }

  /** The entries of a table; none for any other type. */
  public Headers table() {
    return encoded[0] == 'F'
        ? Headers.readFrom(ByteBuffer.wrap(encoded).position(1))
        : new Headers();
  }

  /** The elements of an array or the values of a table; none for any other type. */
  public List<FieldValue> children() {
    if (encoded[0] == 'F') {
      return table().entries().stream().map(Headers.Header::value).toList();
    }
    if (encoded[0] != 'A') {
      return List.of();
    }
    List<FieldValue> elements = new ArrayList<>();
    for (ByteBuffer in = ByteBuffer.wrap(encoded).position(TAG_AND_LENGTH); in.hasRemaining(); ) {
      elements.add(readFrom(in));
    }
    return List.copyOf(elements);
  }

  public boolean nestsDeeperThan(int levels) {
    return (encoded[0] == 'A' || encoded[0] == 'F')
        && (levels == 0
            || children().stream().anyMatch(child -> child.nestsDeeperThan(levels - 1)));
  }

  /** A positive delay with its sign turned, in the same type where that type has a sign. */
  public FieldValue negated() {
    ByteBuffer in = ByteBuffer.wrap(encoded);
    ByteBuffer out = ByteBuffer.wrap(encoded.clone());
    return switch (encoded[0]) {
      case 'b' -> new FieldValue(out.put(1, (byte) -in.get(1)).array());
      case 's' -> new FieldValue(out.putShort(1, (short) -in.getShort(1)).array());
      case 'I' -> new FieldValue(out.putInt(1, -in.getInt(1)).array());
      case 'f' -> new FieldValue(out.putFloat(1, -in.getFloat(1)).array());
      case 'd' -> new FieldValue(out.putDouble(1, -in.getDouble(1)).array());
      case 'S' -> {
        String text = String.valueOf(read()).strip();
        yield ofText(
            text.startsWith("-")
                ? text.substring(1)
                : "-" + text.substring(text.startsWith("+") ? 1 : 0));
      }
      default -> ofLong(-Delays.millis("x-delay", Objects.requireNonNull(read())));
    };
  }
}
