package dev.embargo.message;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Rules for the short texts that name things: keys, tenants, ids and routing keys. */
public final class Texts {
  /** The most that an AMQP short string holds. */
  public static final int LONGEST_NAME = 255;

  private static final char REPLACEMENT = '\uFFFD';

  private Texts() {}

  /** A name that the database and the broker both carry exactly. A whole number counts as text. */
  public static String name(String field, Object value, int limit) {
    if (!(value instanceof String || isWholeNumber(value))) {
      throw Refusal.invalid(field, value, "must be text");
    }
    String text = value.toString();
    if (text.length() * 3L > limit && text.getBytes(UTF_8).length > limit) {
      throw Refusal.invalid(
          field, text, "is over the limit of " + limit + " bytes (embargo.limits.name)");
    }
    if (!isPlain(text)
        && (text.indexOf(0) >= 0
            || text.indexOf(REPLACEMENT) >= 0
            || !UTF_8.newEncoder().canEncode(text))) {
      throw Refusal.invalid(field, text, "must be valid UTF-8 without NUL or U+FFFD");
    }
    return text;
  }

  /**
   * The nearest text that a PostgreSQL column takes; for showing and searching, not for sending.
   */
  public static String storable(String text, int longest) {
    return (text.length() > longest ? text.substring(0, longest) : text).replace('\0', REPLACEMENT);
  }

  private static boolean isWholeNumber(Object value) {
    return value instanceof Number && value.toString().matches("-?\\d+");
  }

  private static boolean isPlain(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) == 0 || text.charAt(i) >= Character.MIN_SURROGATE) {
        return false;
      }
    }
    return true;
  }
}
