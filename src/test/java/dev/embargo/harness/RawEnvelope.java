package dev.embargo.harness;

import static dev.embargo.harness.Bytes.join;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The properties of a message as bytes, each under its place in the content header. */
public final class RawEnvelope {
  public static final int HEADERS = 2;
  public static final int DELIVERY_MODE = 3;
  public static final int CORRELATION_ID = 5;
  public static final int MESSAGE_ID = 8;
  public static final int TYPE = 10;
  public static final int APP_ID = 12;

  private static final int PRIORITY = 4;
  private static final int EXPIRATION = 7;
  private static final int TIMESTAMP = 9;
  private static final int USER_ID = 11;
  private static final int PLACES = 14;
  private static final String TYPES = "VtbBsuIilfdDTSxAF";
  private static final List<String> AWKWARD_TEXTS = List.of("", "\0", "a\0b", "Zoë 🙂", "\uFFFD");

  private final SortedMap<Integer, byte[]> values = new TreeMap<>();

  /** Any envelope that the broker takes from any user, and that says nothing to Embargo. */
  public static RawEnvelope random(Random random) {
    RawEnvelope envelope = new RawEnvelope();
    for (int place = 0; place < PLACES; place++) {
      if (place != USER_ID && random.nextInt(4) > 0) {
        envelope.with(
            place,
            switch (place) {
              case HEADERS -> table(random, 4);
              case DELIVERY_MODE -> Bytes.of(1 + random.nextInt(2));
              case PRIORITY -> Bytes.random(random, 1);
              case TIMESTAMP -> Bytes.random(random, 8);
              case EXPIRATION -> Bytes.utf8(Integer.toString(random.nextInt(600_000, 1 << 30)));
              default -> text(random);
            });
      }
    }
    return envelope;
  }

  private static byte[] table(Random random, int levels) {
    return several(random, () -> join(Bytes.shortString(text(random)), value(random, levels)));
  }

  private static byte[] several(Random random, Supplier<byte[]> one) {
    return join(Stream.generate(one).limit(random.nextInt(8)).toArray(byte[][]::new));
  }

  private static byte[] value(Random random, int levels) {
    char type = TYPES.charAt(random.nextInt(TYPES.length() - (levels == 0 ? 2 : 0)));
    return join(
        Bytes.of(type),
        switch (type) {
          case 'V' -> new byte[0];
          case 't' -> Bytes.of(random.nextInt(2));
          case 'b', 'B' -> Bytes.random(random, 1);
          case 's', 'u' -> Bytes.random(random, 2);
          case 'I', 'i' -> Bytes.random(random, 4);
          case 'D' -> Bytes.random(random, 5);
          case 'f' -> Bytes.int32(Float.floatToIntBits((float) random.nextGaussian()));
          case 'd' -> Bytes.int64(Double.doubleToLongBits(random.nextGaussian() * 1e100));
          case 'S', 'x' -> Bytes.longString(text(random));
          case 'A' -> Bytes.longString(several(random, () -> value(random, levels - 1)));
          case 'F' -> Bytes.longString(table(random, levels - 1));
          default -> Bytes.random(random, 8);
        });
  }

  private static byte[] text(Random random) {
    return switch (random.nextInt(10)) {
      case 0 -> Bytes.random(random, 255);
      case 1, 2, 3 -> Bytes.utf8(AWKWARD_TEXTS.get(random.nextInt(AWKWARD_TEXTS.size())));
      default -> Bytes.random(random, 1 + random.nextInt(20));
    };
  }

  static RawEnvelope decode(ByteBuffer in) {
    RawEnvelope envelope = new RawEnvelope();
    int flags = in.getShort();
    for (int place = 0; place < PLACES; place++) {
      if ((flags & (0x8000 >> place)) != 0) {
        int length =
            switch (place) {
              case HEADERS -> in.getInt();
              case DELIVERY_MODE, PRIORITY -> 1;
              case TIMESTAMP -> 8;
              default -> Byte.toUnsignedInt(in.get());
            };
        envelope.with(place, take(in, length));
      }
    }
    return envelope;
  }

  public byte[] encode() {
    int flags = 0;
    byte[] list = {};
    for (Map.Entry<Integer, byte[]> property : values.entrySet()) {
      flags |= 0x8000 >> property.getKey();
      list =
          join(
              list,
              switch (property.getKey()) {
                case HEADERS -> Bytes.longString(property.getValue());
                case DELIVERY_MODE, PRIORITY, TIMESTAMP -> property.getValue();
                default -> Bytes.shortString(property.getValue());
              });
    }
    return join(Bytes.int16(flags), list);
  }

  public RawEnvelope with(int place, byte[] value) {
    values.put(place, value);
    return this;
  }

  /** Adds a header after the others. The value begins with its type. */
  public RawEnvelope header(String name, byte[] value) {
    return with(HEADERS, join(get(HEADERS), Bytes.entry(name, value)));
  }

  /** A property's bytes; none if it is absent. */
  public byte[] get(int place) {
    return values.getOrDefault(place, new byte[0]);
  }

  /**
   * Each property and each header but the named ones, in hexadecimal. The headers stand singly
   * because the broker sorts them.
   */
  public List<String> describe(String... leftOut) {
    HexFormat hex = HexFormat.of();
    List<String> lines = new ArrayList<>();
    values.forEach((place, value) -> {
      if (place != HEADERS) {
        lines.add("property " + place + ": " + hex.formatHex(value));
      }
    });
    for (ByteBuffer in = ByteBuffer.wrap(get(HEADERS)); in.hasRemaining(); ) {
      byte[] name = take(in, Byte.toUnsignedInt(in.get()));
      char type = (char) in.get();
      byte[] value = take(in, length(type, in));
      if (!List.of(leftOut).contains(new String(name, UTF_8))) {
        lines.add("header " + hex.formatHex(name) + ": " + type + " " + hex.formatHex(value));
      }
    }
    return lines;
  }

  private static int length(char type, ByteBuffer in) {
    return switch (type) {
      case 'V' -> 0;
      case 't', 'b', 'B' -> 1;
      case 's', 'u' -> 2;
      case 'I', 'i', 'f' -> 4;
      case 'D' -> 5;
      case 'l', 'd', 'T' -> 8;
      default -> in.getInt();
    };
  }

  private static byte[] take(ByteBuffer in, int length) {
    byte[] bytes = new byte[length];
    in.get(bytes);
    return bytes;
  }
}
