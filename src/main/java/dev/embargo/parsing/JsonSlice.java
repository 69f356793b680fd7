package dev.embargo.parsing;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import dev.embargo.message.Refusal;
import java.util.Arrays;

/** A stretch of a request that holds JSON in UTF-8, with the line and column where it begins. */
@SuppressWarnings("ArrayRecordComponent") // A view of a large buffer, never compared.
public record JsonSlice(byte[] bytes, int from, int to, int line, int column) {
  private static final byte[] BYTE_ORDER_MARK = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};

  /** The stretch without a byte-order mark and without the white space around it. */
  JsonSlice trimmed() {
    int start =
        to - from >= 3 && Arrays.equals(bytes, from, from + 3, BYTE_ORDER_MARK, 0, 3)
            ? from + 3
            : from;
    int end = to;
    int startLine = line;
    int startColumn = column;
    for (; start < end && isSpace(bytes[start]); start++) {
      startLine += endsLine(start) ? 1 : 0;
      startColumn = endsLine(start) ? 1 : startColumn + 1;
    }
    while (start < end && isSpace(bytes[end - 1])) {
      end--;
    }
    return new JsonSlice(bytes, start, end, startLine, startColumn);
  }

  /** Whether the byte at an index is the last of a line break: LF, CRLF or CR. */
  boolean endsLine(int index) {
    return bytes[index] == '\n'
        || (bytes[index] == '\r' && (index + 1 == to || bytes[index + 1] != '\n'));
  }

  public static JsonSlice of(byte[] request, int length) {
    if (length >= 2 && (request[0] == 0 || request[1] == 0 || (request[0] & 0xFE) == 0xFE)) {
      throw Refusal.of(
          Refusal.Kind.INVALID,
          "The request is not UTF-8, which JSON must be; it looks like UTF-16");
    }
    return new JsonSlice(request, 0, length, 1, 1).trimmed();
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

  /** The rest of this stretch, from the parser's current token on. */
  JsonSlice fromToken(JsonParser parser) {
    JsonLocation at = parser.currentTokenLocation();
    return new JsonSlice(bytes, from + (int) at.getByteOffset(), to, lineOf(at), columnOf(at));
  }

  /** The value that {@code rest} begins with, given that the parser is at the token after it. */
  JsonSlice valueBefore(JsonParser parser, JsonSlice rest) {
    JsonSlice value = rest.until(from + (int) parser.currentTokenLocation().getByteOffset());
    return bytes[value.to - 1] == ',' ? value.until(value.to - 1) : value;
  }

  private JsonSlice until(int end) {
    return new JsonSlice(bytes, from, end, line, column).trimmed();
  }

  /** The line in the whole request of a place that a parser of this stretch names. */
  int lineOf(JsonLocation at) {
    return line - 1 + at.getLineNr();
  }

  int columnOf(JsonLocation at) {
    return at.getColumnNr() + (at.getLineNr() == 1 ? column - 1 : 0);
  }

  byte[] copy() {
    return Arrays.copyOfRange(bytes, from, to);
  }
}
