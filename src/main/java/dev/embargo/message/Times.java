package dev.embargo.message;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.time.zone.ZoneOffsetTransition;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Every accepted spelling of a moment. A doubtful one is refused, never guessed. */
public final class Times {
  private static final String ACCEPTED =
      "; write it like 2030-01-03T09:00:00Z, or as epoch milliseconds";
  private static final Instant YEAR_9999 = Instant.parse("9999-01-01T00:00:00Z");
  private static final Instant YEAR_10001 = Instant.parse("+10001-01-01T00:00:00Z");

  /** Past the year 9999 when read as seconds, and before 1980 when read as milliseconds. */
  private static final double LEAST_MILLIS = 3e11;

  /** The year 2286. From here on, digits are more likely a compact date such as 20300103090000. */
  private static final double MOST_MILLIS = 1e13;

  private static final Pattern DAY_AND_MONTH =
      Pattern.compile("\\d{1,2}[/.-]\\d{1,2}[/.-]\\d{2,4}\\b.*");

  /** The earliest time of Go, .NET and Python in any zone, and MySQL's zero date. */
  private static final Pattern UNSET =
      Pattern.compile("\\s*(0001-01-01|0000-12-31|0000-00-00)([Tt ]\\d.*)?\\s*|\\s*-infinity\\s*");

  /** The latest time of PostgreSQL, Java and JavaScript. */
  private static final Pattern ENDLESS =
      Pattern.compile("\\s*(infinity|9223372036854775807|\\+\\d{6,10}-\\d\\d-\\d\\dT.*)\\s*");

  private static final long FIRST_SECOND_OF_YEAR_1 = -62_135_596_800L;

  /** Other platforms' unset times lie before this: 1601, 1753, 1900, and 1970 in any zone. */
  private static final Instant SECOND_DAY_OF_1970 = Instant.parse("1970-01-02T00:00:00Z");

  private Times() {}

  /** A start in epoch milliseconds, rounded up. */
  public static long start(String field, Object value, @Nullable ZoneId zone) {
    return read(field, value, zone, true).plusNanos(999_999).toEpochMilli();
  }

  /** The latest moment that an AMQP timestamp can mean, since its milliseconds were cut off. */
  public static Instant latestMeant(Instant timestamp) {
    return Instant.ofEpochSecond(timestamp.getEpochSecond(), 999_000_000);
  }

  /** An end in epoch milliseconds, rounded down. The year 9999 is how many platforms say never. */
  public static long end(String field, Object value, @Nullable ZoneId zone) {
    if (value.equals(Long.MAX_VALUE)
        || (value instanceof String text && ENDLESS.matcher(text).matches())) {
      return Window.NEVER;
    }
    Instant time = read(field, value, zone, false);
    return time.isBefore(YEAR_9999) ? time.toEpochMilli() : Window.NEVER;
  }

  /** The start of a window, or null if it is a time that its sender has left unset. */
  public static @Nullable Long startIfSet(String field, Object value, @Nullable ZoneId zone) {
    if (isUnset(value)) {
      return null;
    }
    long millis = start(field, value, zone);
    return millis < SECOND_DAY_OF_1970.toEpochMilli() ? null : millis;
  }

  /** The end of a window, or null if it is a time that its sender has left unset. */
  public static @Nullable Long endIfSet(String field, Object value, @Nullable ZoneId zone) {
    if (isUnset(value)) {
      return null;
    }
    long millis = end(field, value, zone);
    if (millis < SECOND_DAY_OF_1970.toEpochMilli()) {
      throw Refusal.invalid(
          field, value, "could mean no end, or one that has long passed; leave it out for none");
    }
    return millis;
  }

  private static boolean isUnset(Object value) {
    if (value instanceof Instant timestamp) {
      return timestamp.getEpochSecond() == FIRST_SECOND_OF_YEAR_1;
    }
    String text = value.toString();
    return UNSET.matcher(text).matches() || text.equals(FIRST_SECOND_OF_YEAR_1 + "000");
  }

  /** The clock change that skips or repeats a time which is written without an offset, if any. */
  public static @Nullable ZoneOffsetTransition clockChange(
      String text, @Nullable ZoneId givenZone) {
    if (Numbers.read(text) != null) {
      return null;
    }
    TemporalAccessor parsed = parse("time", text);
    LocalTime time = parsed.query(TemporalQueries.localTime());
    ZoneId ownZone = parsed.query(TemporalQueries.zoneId());
    ZoneId zone = ownZone == null ? givenZone : ownZone;
    return time == null || zone == null || parsed.query(TemporalQueries.offset()) != null
        ? null
        : Zones.rules(zone).getTransition(LocalDate.from(parsed).atTime(time));
  }

  public static ZoneId zone(String field, Object value) {
    try {
      return Zones.named(value.toString().strip());
    } catch (DateTimeException unknown) {
      throw Refusal.invalid(
          field, value, "is not a time zone; name one like Europe/Berlin, UTC or +01:00");
    }
  }

  private static Instant read(String field, Object value, @Nullable ZoneId zone, boolean isStart) {
    BigDecimal number = Numbers.read(value);
    Instant time;
    if (number != null) {
      time = fromMillis(field, value, number, isStart);
    } else if (value instanceof Instant timestamp) {
      time = timestamp;
    } else if (value instanceof String text) {
      time = fromText(field, text, zone, isStart);
    } else {
      throw Refusal.invalid(field, value, "is not a time" + ACCEPTED);
    }
    if (time.isAfter(YEAR_10001) || time.getEpochSecond() < -YEAR_10001.getEpochSecond()) {
      throw Refusal.invalid(
          field, value, "lies outside the years 0 to 9999 (an AMQP timestamp counts seconds)");
    }
    return time;
  }

  private static Instant fromMillis(
      String field, Object value, BigDecimal number, boolean isStart) {
    double size = number.doubleValue();
    if (value instanceof Float) {
      throw Refusal.invalid(
          field, value, "is a 32-bit float, which is minutes off at this size" + ACCEPTED);
    }
    if (size < LEAST_MILLIS) {
      throw Refusal.invalid(field, value, "looks like seconds, not milliseconds" + ACCEPTED);
    }
    if (size > YEAR_10001.toEpochMilli()) {
      throw Refusal.invalid(
          field,
          value,
          "looks like "
              + (size < 1e17 ? "micro" : "nano")
              + "seconds, not milliseconds"
              + ACCEPTED);
    }
    if (size >= MOST_MILLIS && size < YEAR_9999.toEpochMilli()) {
      throw Refusal.invalid(
          field, value, "is more than 100 years ahead as epoch milliseconds" + ACCEPTED);
    }
    return Instant.ofEpochMilli(
        number.setScale(0, isStart ? RoundingMode.CEILING : RoundingMode.FLOOR).longValue());
  }

  private static Instant fromText(
      String field, String value, @Nullable ZoneId givenZone, boolean isStart) {
    TemporalAccessor parsed = parse(field, value);
    LocalTime time = parsed.query(TemporalQueries.localTime());
    ZoneOffset offset = parsed.query(TemporalQueries.offset());
    ZoneId ownZone = offset == null ? parsed.query(TemporalQueries.zoneId()) : offset;
    ZoneId zone = ownZone == null ? givenZone : ownZone;
    LocalDate date = LocalDate.from(parsed);
    if (!isStart && date.getYear() == 9999) {
      return YEAR_9999;
    }
    if (time == null && !isStart) {
      throw Refusal.invalid(
          field,
          value,
          "is a date alone, which does not say when that day the window ends" + ACCEPTED);
    }
    if (zone == null) {
      throw Refusal.invalid(
          field,
          value,
          "has no offset, and no zone is set; add Z or +01:00, or name a zone (x-visible-zone, zone)");
    }
    // Of a local time that occurs twice, take the one that makes the window narrower. A day begins
    // at its first midnight.
    LocalDateTime local = time == null ? date.atStartOfDay() : date.atTime(time);
    return local.toInstant(
        offset == null ? Zones.offsetOf(local, zone, isStart && time != null) : offset);
  }

  private static TemporalAccessor parse(String field, String value) {
    // Word processors and web pages turn the spaces of a pasted time into no-break spaces.
    String text = value.replace('\u00A0', ' ').replace('\u202F', ' ').strip();
    if (text.isEmpty()) {
      throw Refusal.invalid(field, value, "is empty" + ACCEPTED);
    }
    try {
      return TimeTexts.parse(text);
    } catch (DateTimeParseException unreadable) {
      String cause =
          unreadable.getCause() != null
              ? "names no such date or time"
              : DAY_AND_MONTH.matcher(text).matches()
                  ? "is in a form where day and month are ambiguous"
                  : "is not a time";
      throw Refusal.invalid(field, value, cause + ACCEPTED);
    }
  }
}
