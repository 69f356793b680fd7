package dev.embargo.format;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A line of JSON Lines that is not blank, without the white space around it.
 *
 * @param number counted from one, blank lines included
 * @param bytes empty if the line was too long to hold
 */
@SuppressWarnings("ArrayRecordComponent") // Lines are too large to copy, and are never compared.
public record Line(long number, byte[] bytes) {
  private static final JsonFactory JSON = new JsonFactory();

  public boolean isTooLong() {
    return bytes.length == 0;
  }

  /** The text of a top-level field; null if it has none, or is no JSON up to there. */
  public @Nullable String field(String name) {
    try (JsonParser parser = JSON.createParser(bytes)) {
      parser.nextToken();
      while (parser.nextToken() == JsonToken.FIELD_NAME) {
        boolean wanted = parser.currentName().equals(name);
        parser.nextToken();
        if (wanted) {
          return parser.getText();
        }
        parser.skipChildren();
      }
      return null;
    } catch (IOException reportedByWhoeverReadsAllOfIt) {
      return null;
    }
  }
}
