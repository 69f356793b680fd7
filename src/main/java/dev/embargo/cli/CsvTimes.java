package dev.embargo.cli;

import dev.embargo.message.Delays;
import dev.embargo.message.DirectiveName;
import dev.embargo.message.Refusal;
import dev.embargo.message.Times;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Spells the times of a CSV file for the service, and tells how the service will read them. */
final class CsvTimes {
  static final Set<String> FIELDS = Set.of("visibleFrom", "visibleTo");

  private static final String HEADER = "headers.";

  private final UnaryOperator<String> byPattern;

  CsvTimes(@Nullable String pattern) {
    this.byPattern = reader(pattern);
  }

  /** Whether the service would take this for no value, and so a start for now. */
  static boolean isUnset(String field, String text) {
    try {
      return switch (field) {
        case "visibleFrom" -> Times.startIfSet(field, text, ZoneOffset.UTC) == null;
        case "visibleTo" -> Times.endIfSet(field, text, ZoneOffset.UTC) == null;
        case "delay" -> Delays.isNegative(text);
        default -> false;
      };
    } catch (Refusal reportedByTheService) {
      return false;
    }
  }

  static boolean needsZone(String field, String text) {
    if (field.equals("headers")) {
      return Json.tree(text).properties().stream()
          .anyMatch(header -> needsZone(HEADER + header.getKey(), header.getValue().asText()));
    }
    DirectiveName name =
        field.startsWith(HEADER)
            ? DirectiveName.forHeader(field.substring(HEADER.length()))
            : DirectiveName.forField(field);
    return name != null
        && FIELDS.contains(name.field())
        && millis(name.field(), text, null) == null;
  }

  /**
   * A time that the service reads alike without the pattern stays as it is, so that a row which
   * went in before the pattern was given is known again.
   */
  String spell(String field, String text) {
    try {
      String spelt = byPattern.apply(text);
      return spelt.equals(text) || meanTheSame(field, spelt, text) ? text : spelt;
    } catch (DateTimeException | NumberFormatException unreadable) {
      throw Failure.refused("%s is %s, which does not fit --time-format.".formatted(field, text));
    }
  }

  private static boolean meanTheSame(String field, String one, String other) {
    Long millis = millis(field, other, ZoneOffset.UTC);
    return millis != null
        && millis.equals(millis(field, one, ZoneOffset.UTC))
        && needsZone(field, one) == needsZone(field, other);
  }

  private static @Nullable Long millis(String field, String text, @Nullable ZoneId zone) {
    try {
      return field.equals("visibleTo")
          ? Times.end(field, text, zone)
          : Times.start(field, text, zone);
    } catch (Refusal unreadable) {
      return null;
    }
  }

  private static UnaryOperator<String> reader(@Nullable String pattern) {
    if (pattern == null) {
      return text -> text;
    }
    if (pattern.equals("seconds")) {
      return text -> {
        if (!text.matches("\\d{1,12}(\\.\\d{1,9})?")) {
          throw new NumberFormatException();
        }
        return new BigDecimal(text).movePointRight(3).toPlainString();
      };
    }
    DateTimeFormatter format = formatter(pattern);
    return text -> iso(format.parse(text));
  }

  /**
   * A local time stays so. The service has the newer rules of zones, and of a time that comes twice
   * it takes the one that is not early.
   */
  private static String iso(TemporalAccessor time) {
    ZoneOffset offset = time.query(TemporalQueries.offset());
    ZoneId zone = offset != null ? offset : time.query(TemporalQueries.zoneId());
    if (zone != null) {
      LocalDateTime local = LocalDateTime.from(time);
      return zone.normalized() instanceof ZoneOffset fixed
          ? local.toInstant(fixed).toString()
          : local + "[" + zone + "]";
    }
    // With hh and no a, the hour is read but makes no time, and must not pass for midnight.
    return time.isSupported(ChronoField.HOUR_OF_DAY) || time.isSupported(ChronoField.HOUR_OF_AMPM)
        ? LocalDateTime.from(time).toString()
        : LocalDate.from(time).toString();
  }

  private static DateTimeFormatter formatter(String pattern) {
    try {
      return new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .appendPattern(pattern)
          .parseDefaulting(ChronoField.ERA, 1)
          .toFormatter(Locale.ENGLISH)
          .withResolverStyle(ResolverStyle.STRICT);
    } catch (IllegalArgumentException wrong) {
      throw Failure.wrongUse("--time-format is no pattern: " + wrong.getMessage() + ".");
    }
  }
}
