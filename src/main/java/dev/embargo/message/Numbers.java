package dev.embargo.message;

import java.math.BigDecimal;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a number from any numeric type or from digits in a string. */
public final class Numbers {
  // The bounds keep arithmetic cheap: rounding 1e999999999 would take minutes.
  private static final Pattern DIGITS =
      Pattern.compile("[+-]?\\d{1,40}(\\.\\d{1,40})?([eE][+-]?\\d{1,2})?");

  private Numbers() {}

  /** The exact value, or null when it is not a finite number of a sensible length. */
  public static @Nullable BigDecimal read(Object value) {
    if (value instanceof Long || value instanceof Integer) {
      return BigDecimal.valueOf(((Number) value).longValue());
    }
    if (!(value instanceof Number || value instanceof String)) {
      return null;
    }
    // A float prints only the digits that tell it from its neighbours, which is not its value.
    String text =
        value instanceof Float single
            ? Double.toString(single.doubleValue())
            : value.toString().strip();
    return DIGITS.matcher(text).matches() ? new BigDecimal(text) : null;
  }

  public static long whole(String field, Object value) {
    BigDecimal number = read(value);
    if (number == null
        || number.stripTrailingZeros().scale() > 0
        || number.toBigInteger().bitLength() >= Long.SIZE) {
      throw Refusal.invalid(field, value, "must be a whole number of at most 64 bits");
    }
    return number.longValue();
  }

  public static int fromOneTo(String field, long value, int most) {
    if (value < 1 || value > most) {
      throw Refusal.invalid(field, value, "must be from 1 to " + most);
    }
    return (int) value;
  }
}
