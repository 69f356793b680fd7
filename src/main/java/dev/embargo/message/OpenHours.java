package dev.embargo.message;

import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Weekly hours as a person writes them, and as they are stored and shown.
 *
 * @param except the dates that stay closed
 */
public record OpenHours(
    @Nullable String zone,
    @Nullable List<@Nullable Period> weekly,
    @Nullable List<@Nullable String> except) {
  /** It begins on each of its days, and ends on the next if {@code to} is before {@code from}. */
  public record Period(
      @Nullable List<@Nullable String> days, @Nullable String from, @Nullable String to) {}

  private static final int MOST_PERIODS = 50;
  private static final int MOST_DATES = 1_000;
  private static final int LAST_YEAR = 2199;
  private static final String MIDNIGHT = "24:00";
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("H:mm[:ss]", Locale.ROOT).withResolverStyle(ResolverStyle.STRICT);

  /** The same hours in their one spelling. Refuses those that cannot be read. */
  public OpenHours checked() {
    List<@Nullable Period> periods = new ArrayList<>();
    for (WeeklyCalendar.Period period : periods()) {
      periods.add(
          new Period(
              new ArrayList<>(
                  period.days().stream().map(day -> day.name().substring(0, 3)).toList()),
              clock(period.from()),
              clock(period.to())));
    }
    return new OpenHours(
        zoneId().getId(),
        periods,
        new ArrayList<>(dates().stream().map(LocalDate::toString).toList()));
  }

  public WeeklyCalendar calendar() {
    return new WeeklyCalendar(zoneId(), periods(), dates());
  }

  private ZoneId zoneId() {
    return Times.zone("hours.zone", required("hours.zone", zone, "Europe/Berlin or UTC"));
  }

  private List<WeeklyCalendar.Period> periods() {
    if (weekly == null || weekly.isEmpty() || weekly.size() > MOST_PERIODS) {
      throw Refusal.invalid(
          "hours.weekly",
          null,
          "must list 1 to " + MOST_PERIODS + " periods; null hours are always open");
    }
    List<WeeklyCalendar.Period> periods = new ArrayList<>();
    for (Period given : weekly) {
      String field = "hours.weekly[" + periods.size() + "]";
      Period period = required(field, given, "an object with days, from and to");
      int from = second(field + ".from", period.from());
      int to = second(field + ".to", period.to());
      if (from == WeeklyCalendar.DAY) {
        throw Refusal.invalid(field + ".from", period.from(), "must be before 24:00");
      }
      if (from == to) {
        throw Refusal.invalid(
            field + ".to", period.to(), "is the same as from; a whole day is from 00:00 to 24:00");
      }
      periods.add(new WeeklyCalendar.Period(days(field + ".days", period.days()), from, to));
    }
    return periods;
  }

  private static Set<DayOfWeek> days(String field, @Nullable List<@Nullable String> names) {
    if (names == null || names.isEmpty()) {
      throw Refusal.invalid(field, null, "must list days, such as MON-FRI or SAT");
    }
    Set<DayOfWeek> days = EnumSet.noneOf(DayOfWeek.class);
    for (String name : names) {
      String[] ends = required(field, name, "MON-FRI or SAT").split("[-\u2013]", 2);
      DayOfWeek last = day(field, ends[ends.length - 1]);
      for (DayOfWeek day = day(field, ends[0]); day != last; day = day.plus(1)) {
        days.add(day);
      }
      days.add(last);
    }
    return days;
  }

  private static DayOfWeek day(String field, String text) {
    String name = text.strip().toUpperCase(Locale.ROOT);
    return Stream.of(DayOfWeek.values())
        .filter(day -> name.length() >= 3 && day.name().startsWith(name))
        .findFirst()
        .orElseThrow(() ->
            Refusal.invalid(field, text, "must each be a day like SAT or a range like MON-FRI"));
  }

  private static int second(String field, @Nullable String given) {
    String text = required(field, given, "09:00").strip();
    if (text.equals(MIDNIGHT) || text.equals(MIDNIGHT + ":00")) {
      return WeeklyCalendar.DAY;
    }
    try {
      return LocalTime.parse(text, TIME).toSecondOfDay();
    } catch (DateTimeParseException unreadable) {
      throw Refusal.invalid(field, text, "is not a time of day from 00:00 to 24:00");
    }
  }

  private static String clock(int second) {
    return second == WeeklyCalendar.DAY ? MIDNIGHT : LocalTime.ofSecondOfDay(second).toString();
  }

  private NavigableSet<LocalDate> dates() {
    NavigableSet<LocalDate> dates = new TreeSet<>();
    if (except != null) {
      if (except.size() > MOST_DATES) {
        throw Refusal.invalid("hours.except", null, "can list at most " + MOST_DATES + " dates");
      }
      for (String text : except) {
        dates.add(date(Objects.toString(text).strip()));
      }
    }
    return dates;
  }

  private static LocalDate date(String text) {
    try {
      LocalDate date = LocalDate.parse(text);
      if (date.getYear() > LAST_YEAR) {
        throw Refusal.invalid("hours.except", text, "must not go beyond the year " + LAST_YEAR);
      }
      return date;
    } catch (DateTimeParseException unreadable) {
      throw Refusal.invalid("hours.except", text, "must each be a date like 2030-12-25");
    }
  }

  private static <T> T required(String field, @Nullable T value, String example) {
    if (value == null) {
      throw Refusal.invalid(field, null, "is required, such as " + example);
    }
    return value;
  }
}
