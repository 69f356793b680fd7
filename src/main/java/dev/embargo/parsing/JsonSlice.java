package dev.embargo.parsing;

import com.fasterxml.jackson.core.JsonParser;
import dev.embargo.message.Refusal;
import java.util.Arrays;

/** A stretch of a request that holds JSON in UTF-8. */
@SuppressWarnings("ArrayRecordComponent") // A view of a large buffer, never compared.
public record JsonSlice(byte[] bytes, int from, int to) {
  private static final byte[] BYTE_ORDER_MARK = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};

  /** The stretch without a byte-order mark and without the white space around it. */
  public static JsonSlice trimmed(byte[] bytes, int from, int to) {
    int start =
        to - from >= 3 && Arrays.equals(bytes, from, from + 3, BYTE_ORDER_MARK, 0, 3)
            ? from + 3
            : from;
    int end = to;
    while (start < end && isSpace(bytes[start])) {
      start++;
    }
    while (start < end && isSpace(bytes[end - 1])) {
      end--;
    }
    return new JsonSlice(bytes, start, end);
  }

  public static JsonSlice of(byte[] request, int length) {
    if (length >= 2 && (request[0] == 0 || request[1] == 0 || (request[0] & 0xFE) == 0xFE)) {
      throw Refusal.of(
          Refusal.Kind.INVALID,
          "The request is not UTF-8, which JSON must be; it looks like UTF-16");
    }
    return trimmed(request, 0, length);
  }

  private static boolean isSpace(byte next) {
    return next == ' ' || next == '\n' || next == '\r' || next == '\t';
  }

  public boolean isEmpty() {
    return from == to;
  }

  public boolean opensWith(char first) {
    return !isEmpty() && bytes[from] == first;
  }

  /** Where the parser's current token begins, as an index into the bytes. */
  int tokenStart(JsonParser parser) {
    return from + (int) parser.currentTokenLocation().getByteOffset();
  }

  /** The value that began at {@code start}, given that the parser is at the token after it. */
  JsonSlice valueBefore(JsonParser parser, int start) {
    JsonSlice value = trimmed(bytes, start, tokenStart(parser));
    return bytes[value.to - 1] == ',' ? trimmed(bytes, start, value.to - 1) : value;
  }

  byte[] copy() {
    return Arrays.copyOfRange(bytes, from, to);
  }
}
