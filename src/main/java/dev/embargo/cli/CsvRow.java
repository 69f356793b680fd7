package dev.embargo.cli;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns the cells of a row into a plain request. A doubtful cell refuses its row. */
final class CsvRow {
  /** How databases write that there is no value. */
  private static final Set<String> NULLS = Set.of("", "NULL", "null", "\\N");

  /** How spreadsheets and their formulas write that a value is missing or broken. */
  private static final Pattern BROKEN =
      Pattern.compile("#(N/A|REF!|VALUE!|NAME\\?|DIV/0!|NUM!|#+)");

  private static final Pattern ROUNDED = Pattern.compile("\\d([.,]\\d+)?E\\+\\d\\d");
  private static final Pattern OUTER_SPACE = Pattern.compile("^[\\h\\v]+|[\\h\\v]+$");
  private static final Set<String> TIMES = Set.of("visibleFrom", "visibleTo");
  private static final Set<String> STARTS = Set.of("visibleFrom", "delay");

  private final List<String> fields;
  private final Map<String, String> defaults;
  private final UnaryOperator<String> times;
  private final boolean needsStart;

  CsvRow(List<String> fields, Map<String, String> defaults, @Nullable String timeFormat) {
    this.fields = fields;
    this.defaults = defaults;
    this.times = timeReader(timeFormat);
    this.needsStart = fields.stream().anyMatch(STARTS::contains);
  }

  byte[] request(List<String> cells) {
    if (cells.size() < fields.size()
        && !fields.subList(cells.size(), fields.size()).stream().allMatch(String::isEmpty)) {
      throw Failure.refused(
          "It has %d cells, and the header has %d.".formatted(cells.size(), fields.size()));
    }
    Map<String, String> values = new LinkedHashMap<>();
    for (int i = 0; i < cells.size(); i++) {
      String field = i < fields.size() ? fields.get(i) : "";
      String cell = cells.get(i);
      if (field.isEmpty() && !cell.isBlank()) {
        throw Failure.refused(
            "Cell %d has no column name. Put a cell that holds a separator in quotes."
                .formatted(i + 1));
      }
      String value =
          field.isEmpty() || field.equals(CsvColumns.LEFT_OUT) ? null : value(field, cell);
      if (value != null) {
        values.put(field, value);
      }
    }
    boolean hasStart = values.keySet().stream().anyMatch(STARTS::contains);
    defaults.forEach(
        (field, value) -> {
          if (!(hasStart && STARTS.contains(field))) {
            values.putIfAbsent(field, value);
          }
        });
    if (needsStart && values.keySet().stream().noneMatch(STARTS::contains)) {
      throw Failure.refused("Its start is empty. To send such rows at once, give --set delay=0.");
    }
    if (fields.contains("payloadText")
        && values.keySet().stream().noneMatch(field -> field.startsWith(PlainRequest.PAYLOAD))) {
      values.put("payloadText", "");
    }
    PlainRequest request = new PlainRequest();
    values.forEach(request::set);
    return request.bytes();
  }

  private @Nullable String value(String field, String cell) {
    if (cell.indexOf('\uFFFD') >= 0) {
      throw Failure.refused(
          field + " has bytes that are no text. Save the file as UTF-8, or give --encoding.");
    }
    if (field.equals("payloadText")) {
      return cell.isEmpty() ? null : cell;
    }
    String text = OUTER_SPACE.matcher(cell).replaceAll("");
    if (NULLS.contains(text)) {
      return null;
    }
    if (field.equals(PlainRequest.PAYLOAD)) {
      return text;
    }
    if (ROUNDED.matcher(text).matches() || BROKEN.matcher(text).matches()) {
      throw Failure.refused(
          "%s is %s, so a spreadsheet has lost its value. Format the column as text."
              .formatted(field, text));
    }
    try {
      return TIMES.contains(field) ? times.apply(text) : text;
    } catch (DateTimeException | NumberFormatException unreadable) {
      throw Failure.refused("%s is %s, which does not fit --time-format.".formatted(field, text));
    }
  }

  /** A time without an offset stays so, for the service to read in the row's zone. */
  private static UnaryOperator<String> timeReader(@Nullable String pattern) {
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
    return text -> {
      TemporalAccessor time = format.parse(text);
      if (time.query(TemporalQueries.zone()) != null) {
        return ZonedDateTime.from(time).toInstant().toString();
      }
      // With hh and no a, the hour is read but makes no time, and must not pass for midnight.
      return time.isSupported(ChronoField.HOUR_OF_DAY) || time.isSupported(ChronoField.HOUR_OF_AMPM)
          ? LocalDateTime.from(time).toString()
          : LocalDate.from(time).toString();
    };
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
