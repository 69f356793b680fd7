package dev.embargo.message;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Lengths of time as people and platforms write them. Months and years have no one length. */
final class DurationTexts {
  private static final int LONGEST_TEXT = 200;
  private static final BigDecimal SECOND = BigDecimal.valueOf(1_000);
  private static final BigDecimal MINUTE = BigDecimal.valueOf(60_000);
  private static final BigDecimal HOUR = BigDecimal.valueOf(3_600_000);
  private static final BigDecimal DAY = BigDecimal.valueOf(86_400_000);

  /** A number with its unit, as in Go's 1h40m or PostgreSQL's 3 days. */
  private static final Pattern PART =
      Pattern.compile("(\\d{1,20}(?:\\.\\d{1,9})?) ?(\\p{L}+),? *(?:and )?");

  /** As .NET, Python and databases print it. Two groups could be hours or minutes first. */
  private static final Pattern CLOCK =
      Pattern.compile("(?:(\\d{1,9})[. ])?(\\d{1,9}):([0-5]\\d):([0-5]\\d(?:\\.\\d{1,9})?)");

  private static final Pattern ISO_WEEKS = Pattern.compile("(?i)P(\\d{1,9}W)");

  private DurationTexts() {}

  /** The exact milliseconds, or null if the text is no duration. */
  static @Nullable BigDecimal millis(String written) {
    String text = written.replace('\u00A0', ' ').strip();
    if (text.length() > LONGEST_TEXT) {
      return null;
    }
    String unsigned = text.replaceFirst("^[+-]", "");
    Matcher weeks = ISO_WEEKS.matcher(unsigned);
    BigDecimal size;
    if (weeks.matches()) {
      size = sumOfParts(weeks.group(1));
    } else {
      size = unsigned.matches("[Pp].*") ? fromIso(unsigned) : sumOfParts(unsigned);
    }
    return size != null && text.startsWith("-") ? size.negate() : size;
  }

  private static @Nullable BigDecimal fromIso(String text) {
    try {
      Duration duration = Duration.parse(text);
      return BigDecimal.valueOf(duration.toSeconds(), -3)
          .add(BigDecimal.valueOf(duration.toNanosPart(), 6));
    } catch (DateTimeParseException notIso) {
      return null;
    }
  }

  /** The units must fall, so that a slip such as 1h30h is not added up. */
  private static @Nullable BigDecimal sumOfParts(String text) {
    BigDecimal sum = BigDecimal.ZERO;
    BigDecimal lastUnit = null;
    Matcher part = PART.matcher(text);
    while (part.lookingAt()) {
      BigDecimal unit = unit(part.group(2));
      if (unit == null || (lastUnit != null && unit.compareTo(lastUnit) >= 0)) {
        return null;
      }
      sum = sum.add(times(part.group(1), unit));
      lastUnit = unit;
      part.region(part.end(), text.length());
    }
    String rest = text.substring(part.regionStart());
    if (rest.isEmpty()) {
      return lastUnit == null ? null : sum;
    }
    Matcher clock = CLOCK.matcher(rest);
    if (!clock.matches()
        || (lastUnit != null && (lastUnit.compareTo(DAY) < 0 || clock.group(1) != null))) {
      return null;
    }
    return sum.add(times(clock.group(1), DAY))
        .add(times(clock.group(2), HOUR))
        .add(times(clock.group(3), MINUTE))
        .add(times(clock.group(4), SECOND));
  }

  private static BigDecimal times(@Nullable String number, BigDecimal unit) {
    return number == null ? BigDecimal.ZERO : new BigDecimal(number).multiply(unit);
  }

  private static @Nullable BigDecimal unit(String name) {
    // To many, a capital M is a month.
    return switch (name.equals("M") ? "" : name.toLowerCase(Locale.ROOT)) {
      case "ns" -> BigDecimal.valueOf(1, 6);
      case "us", "\u00B5s", "\u03BCs" -> BigDecimal.valueOf(1, 3);
      case "ms", "millisecond", "milliseconds" -> BigDecimal.ONE;
      case "s", "sec", "secs", "second", "seconds" -> SECOND;
      case "m", "min", "mins", "minute", "minutes" -> MINUTE;
      case "h", "hr", "hrs", "hour", "hours" -> HOUR;
      case "d", "day", "days" -> DAY;
      case "w", "week", "weeks" -> DAY.multiply(BigDecimal.valueOf(7));
      default -> null;
    };
  }
}
