package dev.embargo.message;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Every accepted spelling of a delay. */
public final class Delays {
  /** How far ahead a start may lie: 100 years, with their leap days. */
  public static final long LONGEST = Duration.ofDays(36_525).toMillis();

  private static final Pattern SHORT_FORM =
      Pattern.compile("([+-]?\\d{1,20}(?:\\.\\d{1,9})?) ?(ms|s|m|h|d)");

  private Delays() {}

  /** The delay in milliseconds, rounded up; zero for none. */
  public static long millis(String field, Object value) {
    BigDecimal millis = Numbers.read(value);
    if (millis == null && value instanceof String text) {
      millis = fromText(text.strip());
    }
    if (millis == null) {
      throw Refusal.invalid(
          field,
          value,
          "is not a delay; give milliseconds, a duration like PT15M, or 90s, 15m, 2h or 7d");
    }
    if (millis.compareTo(BigDecimal.valueOf(LONGEST)) > 0) {
      throw Refusal.invalid(field, value, "is more than 100 years ahead");
    }
    return millis.signum() <= 0 ? 0 : millis.setScale(0, RoundingMode.CEILING).longValue();
  }

  private static @Nullable BigDecimal fromText(String text) {
    Matcher shortForm = SHORT_FORM.matcher(text);
    if (shortForm.matches()) {
      long unit =
          switch (shortForm.group(2)) {
            case "ms" -> 1;
            case "s" -> 1_000;
            case "m" -> 60_000;
            case "h" -> 3_600_000;
            default -> 86_400_000;
          };
      return new BigDecimal(shortForm.group(1)).multiply(BigDecimal.valueOf(unit));
    }
    try {
      Duration duration = Duration.parse(text);
      return BigDecimal.valueOf(duration.toSeconds(), -3)
          .add(BigDecimal.valueOf(duration.toNanosPart(), 6));
    } catch (DateTimeParseException notIso) {
      return null;
    }
  }
}
