package dev.embargo.message;

import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.time.temporal.TemporalAccessor;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Parses the ways in which platforms print a time, by rewriting each as ISO 8601 or RFC 1123. */
final class TimeTexts {
  private record Rewrite(Pattern from, String to) {
    Rewrite(String from, String to) {
      this(Pattern.compile(from), to);
    }
  }

  private static final int LONGEST_TEXT = 200;
  private static final String CLOCK = "(\\d\\d:\\d\\d:\\d\\d)";
  private static final String DAY_AND_MONTH = "^(\\p{L}{3}) (\\p{L}{3}) +(\\d\\d?) ";

  private static final List<Rewrite> REWRITES =
      List.of(
          // Go follows the offset with the zone's abbreviation, and at times a monotonic reading.
          new Rewrite("( [+-]\\d{4}) ([A-Za-z]{3,5}|[+-]\\d{2,4})( m=[+-][\\d.]+)?$", "$1"),
          // JavaScript's Date; Java's Date and the date command; Git.
          new Rewrite(
              DAY_AND_MONTH + "(\\d{4}) " + CLOCK + " GMT([+-]\\d{4})( \\(.*\\))?$",
              "$1, $3 $2 $4 $5 $6"),
          new Rewrite(DAY_AND_MONTH + CLOCK + " (?:UTC|GMT) (\\d{4})$", "$1, $3 $2 $5 $4 GMT"),
          new Rewrite(DAY_AND_MONTH + CLOCK + " (\\d{4}) ([+-]\\d{4})$", "$1, $3 $2 $5 $4 $6"),
          new Rewrite("^(\\p{L}{3}, .*) UTC$", "$1 GMT"),
          // ISO 8601's basic format, as in iCalendar.
          new Rewrite("^(\\d{4})(\\d\\d)(\\d\\d)T(\\d\\d)(\\d\\d)(\\d\\d)", "$1-$2-$3T$4:$5:$6"),
          // Databases and others: a space for the T, one digit for the hour, and a zone's name.
          new Rewrite("^(\\d{4})[/-](\\d\\d)[/-](\\d\\d) ", "$1-$2-$3T"),
          new Rewrite("T(\\d:)", "T0$1"),
          new Rewrite("(:\\d\\d),(\\d)", "$1.$2"),
          new Rewrite("^(\\d{4}-.*\\d) (?:UTC|GMT)$", "$1Z"),
          new Rewrite("^(\\d{4}-.*\\d) (\\p{L}+/[\\w/+-]+)$", "$1[$2]"));

  private static final DateTimeFormatter ISO =
      new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .append(DateTimeFormatter.ISO_LOCAL_DATE)
          .optionalStart()
          .appendLiteral('T')
          .append(DateTimeFormatter.ISO_LOCAL_TIME)
          .optionalStart()
          .appendPattern("[ ]")
          // Read leniently, this pattern takes +01, +0100 and +01:00 alike.
          .parseLenient()
          .appendOffset("+HH", "Z")
          .parseStrict()
          .optionalEnd()
          .optionalStart()
          .appendLiteral('[')
          .parseCaseSensitive()
          .appendZoneRegionId()
          .appendLiteral(']')
          .optionalEnd()
          .optionalEnd()
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);
  private static final DateTimeFormatter HTTP_DATE =
      DateTimeFormatter.RFC_1123_DATE_TIME.withResolverStyle(ResolverStyle.STRICT);

  /** Most times come so, and need no rewriting. */
  private static final Pattern PLAIN_ISO =
      Pattern.compile("\\d{4}-\\d\\d-\\d\\dT\\d\\d:[\\d:.Z+-]+");

  static {
    BundledZones.addThoseThatTheJdkLacks();
  }

  private TimeTexts() {}

  /** Throws a {@link DateTimeParseException}, which has a cause if only the values are wrong. */
  static TemporalAccessor parse(String written) {
    String text = written;
    if (text.length() <= LONGEST_TEXT && !PLAIN_ISO.matcher(text).matches()) {
      for (Rewrite rewrite : REWRITES) {
        text = rewrite.from().matcher(text).replaceFirst(rewrite.to());
      }
    }
    return (text.length() >= 10 && text.charAt(4) == '-' ? ISO : HTTP_DATE).parse(text);
  }
}
