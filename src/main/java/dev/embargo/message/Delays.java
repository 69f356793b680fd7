package dev.embargo.message;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Reads a delay: a number of milliseconds, or one of the {@link DurationTexts}. */
public final class Delays {
  /** How far ahead a start may lie: 100 years, with their leap days. */
  public static final long LONGEST = Duration.ofDays(36_525).toMillis();

  /** Over 31 years as a delay, and as a time any moment since 2001. */
  private static final BigDecimal LIKELY_A_TIME = BigDecimal.TEN.pow(12);

  private Delays() {}

  /** The delay in milliseconds, rounded up; zero for none. */
  public static long millis(String field, Object value) {
    BigDecimal millis = signed(value);
    if (millis == null) {
      throw Refusal.invalid(
          field,
          value,
          "is not a delay; give milliseconds, a duration like PT15M, or 90s, 15m, 1h30m or 7d");
    }
    if (millis.compareTo(LIKELY_A_TIME) >= 0 && Numbers.read(value) != null) {
      throw Refusal.invalid(
          field,
          value,
          "looks like a time, not a delay; give a time as visibleFrom (x-visible-from), and a delay of up to 100 years with a unit, as in 12000d");
    }
    if (millis.compareTo(BigDecimal.valueOf(LONGEST)) > 0) {
      throw Refusal.invalid(field, value, "is more than 100 years ahead");
    }
    return millis.signum() <= 0 ? 0 : millis.setScale(0, RoundingMode.CEILING).longValue();
  }

  /** Whether it is a delay below zero, as a released message carries. */
  public static boolean isNegative(Object value) {
    BigDecimal millis = signed(value);
    return millis != null && millis.signum() < 0;
  }

  private static @Nullable BigDecimal signed(Object value) {
    BigDecimal number = Numbers.read(value);
    return number == null && value instanceof String text ? DurationTexts.millis(text) : number;
  }
}
