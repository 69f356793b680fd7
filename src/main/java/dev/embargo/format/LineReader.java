package dev.embargo.format;

import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Splits a stream into lines of bytes, and holds no more than one line of a bounded length. */
public final class LineReader {
  private static final byte[] BYTE_ORDER_MARK = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};

  private final InputStream in;
  private final int longest;
  private final byte[] buffer = new byte[64 << 10];
  private int position;
  private int limit;
  private long number;

  /** Gives the first line the number {@code firstNumber}. */
  public LineReader(InputStream in, int longest, long firstNumber) {
    this.in = in;
    this.longest = longest;
    this.number = firstNumber - 1;
  }

  /** Null at the end. */
  public @Nullable Line next() throws IOException {
    while (hasMore()) {
      number++;
      byte[] bytes = readLine();
      if (bytes == null) {
        return new Line(number, new byte[0]);
      }
      byte[] trimmed = trimmed(bytes);
      if (trimmed.length > 0) {
        return new Line(number, trimmed);
      }
    }
    return null;
  }

  /** Null for one that is too long, which is passed over. */
  private byte @Nullable [] readLine() throws IOException {
    ByteArrayBuilder parts = new ByteArrayBuilder(0);
    long length = 0;
    while (hasMore()) {
      int from = position;
      int to = from;
      while (to < limit && buffer[to] != '\n') {
        to++;
      }
      position = to + 1;
      length += to - from;
      if (length <= longest) {
        if (to < limit && parts.size() == 0) {
          return Arrays.copyOfRange(buffer, from, to);
        }
        parts.write(buffer, from, to - from);
      }
      if (to < limit) {
        break;
      }
    }
    return length > longest ? null : parts.toByteArray();
  }

  private boolean hasMore() throws IOException {
    if (position >= limit) {
      position = 0;
      limit = Math.max(0, in.read(buffer));
    }
    return position < limit;
  }

  /** Any line can have a byte-order mark, since files get joined. */
  private static byte[] trimmed(byte[] bytes) {
    int mark = BYTE_ORDER_MARK.length;
    int to = bytes.length;
    int from = to >= mark && Arrays.equals(bytes, 0, mark, BYTE_ORDER_MARK, 0, mark) ? mark : 0;
    while (from < to && isSpace(bytes[from])) {
      from++;
    }
    while (from < to && isSpace(bytes[to - 1])) {
      to--;
    }
    return to - from == bytes.length ? bytes : Arrays.copyOfRange(bytes, from, to);
  }

  private static boolean isSpace(byte value) {
    return value == ' ' || value == '\t' || value == '\r';
  }
}
