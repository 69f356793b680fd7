package dev.embargo.parsing;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import dev.embargo.loop.Outage;
import dev.embargo.message.Refusal;
import java.io.IOException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Says what is wrong with a request that is not one JSON value. */
public final class JsonErrors {
  /** What Jackson adds to its errors for the programmer who called it. */
  private static final Pattern PARSER_ASIDES =
      Pattern.compile(
          "(?s)( \\((start marker|for \\w+ starting) at|: enable `| \\(not recognized as one).*");

  private static final Pattern TRAILING_COMMA =
      Pattern.compile(
          "Unexpected character \\('[]}]'.*(expected a (valid )?value|double-quote to start field)");

  private JsonErrors() {}

  static void refuseComment(JsonSlice json) {
    if (json.opensWith('/') || json.opensWith('#')) {
      throw Refusal.of(
          Refusal.Kind.INVALID,
          "Line " + json.line() + " begins a comment, which JSON does not allow; remove it");
    }
  }

  static void expectEnd(JsonParser parser) throws IOException {
    if (parser.nextToken() != null) {
      throw Refusal.of(
          Refusal.Kind.INVALID,
          "More follows the JSON value; send several messages as one array to /api/v1/messages/batch");
    }
  }

  /** Says where and why some JSON cannot be read. */
  public static Refusal malformed(@Nullable String field, IOException failure) {
    return malformed(field, failure, JsonSlice.of(new byte[0], 0));
  }

  static Refusal malformed(@Nullable String field, IOException failure, JsonSlice within) {
    String cause =
        failure instanceof JsonProcessingException parse
            ? parse.getOriginalMessage()
            : Outage.describe(failure);
    JsonLocation at = failure instanceof JsonProcessingException parse ? parse.getLocation() : null;
    String where =
        at == null ? "" : " at line " + within.lineOf(at) + ", column " + within.columnOf(at);
    return new Refusal(
        failure instanceof StreamConstraintsException
            ? Refusal.Kind.TOO_LARGE
            : Refusal.Kind.INVALID,
        field,
        null,
        (field == null ? "The request " : "")
            + "cannot be read as JSON"
            + where
            + ": "
            + (TRAILING_COMMA.matcher(cause).lookingAt()
                ? "a value is missing before this bracket; JSON allows no trailing comma"
                : PARSER_ASIDES.matcher(cause).replaceAll("")));
  }
}
