package dev.embargo.recurring;

import dev.embargo.message.Refusal;
import dev.embargo.message.Window;
import dev.embargo.message.Zones;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The times that a cron text names. They are found on the wall clock and then mapped to instants,
 * since cron-utils itself skips a daily time that a clock change leaves out.
 */
final class Cron {
  private static final int LONGEST_TEXT = 1_000;

  /** The rarest day, the fifth Monday of February, comes at least this often. */
  private static final int YEARS_SEARCHED = 41;

  private static final Map<String, String> NICKNAMES =
      Map.of(
          "@YEARLY", "0 0 1 1 *",
          "@ANNUALLY", "0 0 1 1 *",
          "@MONTHLY", "0 0 1 * *",
          "@WEEKLY", "0 0 * * 0",
          "@DAILY", "0 0 * * *",
          "@MIDNIGHT", "0 0 * * *",
          "@HOURLY", "0 * * * *");

  private final BitSet seconds;
  private final BitSet minutes;
  private final BitSet hours;
  private final BitSet months;
  private final Predicate<LocalDate> days;

  /** Null for every year. */
  private final @Nullable BitSet years;

  /** Whether it has a pace to keep through a repeated hour, and is not a list of times of day. */
  private final boolean repeats;

  private final boolean stepsThroughWeekWithSeconds;

  Cron(String text) {
    if (text.length() > LONGEST_TEXT) {
      throw Refusal.invalid("cron", text, "is over the limit of " + LONGEST_TEXT + " characters");
    }
    // Web pages turn the spaces of a pasted text into no-break spaces.
    String plain = text.replace('\u00A0', ' ').strip().toUpperCase(Locale.ROOT);
    List<String> fields =
        new ArrayList<>(
            List.of(
                NICKNAMES
                    .getOrDefault(plain, plain)
                    .replaceAll("^CRON\\((.*)\\)$", "$1")
                    .split("\\s+", -1)));
    boolean crontab = fields.size() == 5;
    // AWS has a year and no second. Its one ? stands where Spring's hour or month would.
    if (crontab
        || (fields.size() == 6 && (fields.get(2).equals("?") || fields.get(4).equals("?")))) {
      fields.add(0, "0");
    }
    if (fields.size() != 6 && fields.size() != 7) {
      throw Refusal.invalid(
          "cron",
          text,
          "must have five fields (minute, hour, day of the month, month, day of the week), six with the second first, or seven with the year last too; it has "
              + (plain.isEmpty() ? 0 : fields.size()));
    }
    seconds = CronField.SECOND.values(fields.getFirst());
    minutes = CronField.MINUTE.values(fields.get(1));
    hours = CronField.HOUR.values(fields.get(2));
    months = CronField.MONTH.values(fields.get(4));
    boolean hasYear = fields.size() == 7;
    years = hasYear && !fields.get(6).equals("*") ? CronField.YEAR.values(fields.get(6)) : null;
    days = days(text, fields.get(3), fields.get(5), crontab);
    if ((hasYear || (!crontab && fields.get(3).equals("?")))
        && fields.get(5).matches("(.*[,-])?\\d.*")) {
      throw Refusal.invalid(
          "cron",
          text,
          "looks like Quartz's or AWS's, where day 1 is Sunday, but here it is Monday; name the days, as in MON-FRI");
    }
    repeats =
        fields.get(1).matches(".*[*/-].*")
            || isEvenlySpaced(minutes)
            || fields.get(2).matches("(.*,)?\\d+-\\d+(/1)?(,.*)?");
    stepsThroughWeekWithSeconds = !crontab && fields.get(5).matches("(.*,)?[^,-]+/(?!0?1(,|$)).*");
  }

  private static boolean isEvenlySpaced(BitSet minutes) {
    int count = minutes.cardinality();
    return count > 1
        && minutes.stream().allMatch(minute -> minutes.get((minute + 60 / count) % 60));
  }

  /** For a text that is being saved. One that is stored keeps the days that it was shown with. */
  static void refuseIfAmbiguous(String text) {
    if (new Cron(text).stepsThroughWeekWithSeconds) {
      throw Refusal.invalid(
          "cron",
          text,
          "is ambiguous, since Spring steps through the week from Monday and Quartz from Sunday; name the days, as in MON,WED,FRI");
    }
  }

  private static Predicate<LocalDate> days(
      String text, String ofMonth, String ofWeek, boolean crontab) {
    Predicate<LocalDate> byMonth = CronField.DAY.days(ofMonth);
    Predicate<LocalDate> byWeek = CronField.WEEKDAY.days(ofWeek);
    if (ofMonth.matches("[*?]|\\*/1") || ofWeek.matches("[*?]|\\*/1")) {
      return byMonth.and(byWeek);
    }
    if (!crontab || ofMonth.startsWith("*") || ofWeek.startsWith("*")) {
      throw Refusal.invalid(
          "cron",
          text,
          "limits both the day of the month and of the week, which some schedulers read as either and some as both; make one *, or write a day like MON#1");
    }
    return byMonth.or(byWeek);
  }

  /**
   * The first time after a moment, in epoch milliseconds, or {@link Window#NEVER}. A text that
   * names every hour follows the clock through a change. Otherwise a time that the change leaves
   * out moves on by the length of the gap, and one that comes twice counts the first time, or both
   * times if the text repeats.
   */
  long next(long after, ZoneId zone) {
    ZoneRules rules = Zones.rules(zone);
    boolean everyHour = hours.cardinality() == 24;
    Instant from = Instant.ofEpochSecond(Math.floorDiv(after, 1000) + 1);
    // Each turn searches one stretch in which the offset stays the same.
    while (true) {
      ZoneOffsetTransition last = everyHour ? null : rules.previousTransition(from.plusNanos(1));
      boolean justChanged =
          last != null && from.isBefore(last.getInstant().plus(last.getDuration().abs()));
      Instant found;
      if (last == null || !justChanged || (repeats && last.isOverlap())) {
        found = firstFrom(from, rules.getOffset(from));
      } else if (last.isOverlap()) {
        found = firstFrom(last.getInstant().minus(last.getDuration()), last.getOffsetAfter());
      } else {
        found = firstFrom(from, last.getOffsetAfter());
        Instant leftOut = firstFrom(from, last.getOffsetBefore());
        if (leftOut.isBefore(found)
            && leftOut.isBefore(last.getInstant().plus(last.getDuration()))) {
          found = leftOut;
        }
      }
      if (found.equals(Instant.MAX)) {
        return Window.NEVER;
      }
      ZoneOffsetTransition coming = rules.nextTransition(from);
      if (coming == null || found.isBefore(coming.getInstant())) {
        return found.toEpochMilli();
      }
      from = coming.getInstant();
    }
  }

  /** On a clock that keeps one offset; {@link Instant#MAX} if there is none. */
  private Instant firstFrom(Instant from, ZoneOffset offset) {
    LocalDateTime start = LocalDateTime.ofInstant(from, offset);
    LocalTime earliest = start.toLocalTime();
    int lastYear = years == null ? start.getYear() + YEARS_SEARCHED : years.length() - 1;
    for (LocalDate date = start.toLocalDate();
        date.getYear() <= lastYear;
        date = date.plusDays(1)) {
      LocalTime time =
          (years == null || years.get(date.getYear()))
                  && months.get(date.getMonthValue())
                  && days.test(date)
              ? firstFrom(earliest)
              : null;
      if (time != null) {
        return date.atTime(time).toInstant(offset);
      }
      earliest = LocalTime.MIDNIGHT;
    }
    return Instant.MAX;
  }

  private @Nullable LocalTime firstFrom(LocalTime from) {
    for (int hour = hours.nextSetBit(from.getHour());
        hour >= 0;
        hour = hours.nextSetBit(hour + 1)) {
      boolean sameHour = hour == from.getHour();
      for (int minute = minutes.nextSetBit(sameHour ? from.getMinute() : 0);
          minute >= 0;
          minute = minutes.nextSetBit(minute + 1)) {
        int second =
            seconds.nextSetBit(sameHour && minute == from.getMinute() ? from.getSecond() : 0);
        if (second >= 0) {
          return LocalTime.of(hour, minute, second);
        }
      }
    }
    return null;
  }
}
