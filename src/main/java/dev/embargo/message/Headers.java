package dev.embargo.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An AMQP field table that keeps its order, its repeated names and each entry's exact bytes. */
public final class Headers {
  /** One entry. */
  public static final class Header {
    private final byte[] encodedName;
    private final String name;
    private final FieldValue value;

    private Header(byte[] encodedName, String name, FieldValue value) {
      this.encodedName = encodedName;
      this.name = name;
      this.value = value;
    }

    public String name() {
      return name;
    }

    public FieldValue value() {
      return value;
    }

    public Header with(FieldValue other) {
      return new Header(encodedName, name, other);
    }
  }

  private final List<Header> entries = new ArrayList<>();

  /** Reads a table with its length in front. */
  public static Headers readFrom(ByteBuffer in) {
    Headers headers = new Headers();
    int length = in.getInt();
    for (int end = in.position() + length; in.position() < end; ) {
      byte[] name = Envelope.take(in, Byte.toUnsignedInt(in.get()));
      headers.entries.add(new Header(name, new String(name, UTF_8), FieldValue.readFrom(in)));
    }
    return headers;
  }

  void writeTo(ByteBuffer out) {
    out.putInt(size() - Integer.BYTES);
    for (Header header : entries) {
      out.put((byte) header.encodedName.length).put(header.encodedName);
      header.value.writeTo(out);
    }
  }

  int size() {
    int size = Integer.BYTES;
    for (Header header : entries) {
      size += 1 + header.encodedName.length + header.value.size();
    }
    return size;
  }

  /** The live list of entries. */
  public List<Header> entries() {
    return entries;
  }

  public @Nullable FieldValue get(String name) {
    for (Header header : entries) {
      if (header.name.equals(name)) {
        return header.value;
      }
    }
    return null;
  }

  /** The text or the number under a name, else null. */
  public @Nullable Object scalar(String name) {
    FieldValue value = get(name);
    return value == null || value.nestsDeeperThan(0) ? null : value.read();
  }

  public void put(String name, FieldValue value) {
    remove(name);
    add(name, value);
  }

  /** Adds an entry, also beside one of the same name. */
  public void add(String name, FieldValue value) {
    byte[] encodedName = name.getBytes(UTF_8);
    if (encodedName.length > Texts.LONGEST_NAME) {
      throw Refusal.invalid("headers", name, "has a name of more than 255 bytes");
    }
    entries.add(new Header(encodedName, name, value));
  }

  public void remove(String name) {
    entries.removeIf(header -> header.name.equals(name));
  }

  public boolean nestsDeeperThan(int levels) {
    for (Header header : entries) {
      if (header.value.nestsDeeperThan(levels)) {
        return true;
      }
    }
    return false;
  }

  /** All entries as plain Java. Check {@link #nestsDeeperThan} first: this recurses. */
  public Map<String, @Nullable Object> read() {
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    entries.forEach(header -> values.put(header.name, header.value.read()));
    return values;
  }
}
