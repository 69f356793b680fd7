package dev.embargo.message;

import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Is open whenever a zone's wall clock shows a time within its periods, on a date that is not left
 * out. So a time that the clocks skip is never open, and one that they repeat is open twice.
 */
public final class WeeklyCalendar {
  /** Its times are seconds of the day. If {@code to} is the smaller, it ends on the next day. */
  record Period(Set<DayOfWeek> days, int from, int to) {}

  static final int DAY = 86_400;
  private static final int WEEK = 7 * DAY;

  /** No change of the clocks goes further back. */
  private static final long LARGEST_CHANGE_MILLIS = 2_000L * DAY;

  private final ZoneId zone;
  private final NavigableSet<LocalDate> leftOut;

  /** The seconds of the week from which it is open, and those from which it is closed. */
  private final NavigableSet<Integer> openings = new TreeSet<>();

  private final NavigableSet<Integer> closings = new TreeSet<>();

  WeeklyCalendar(ZoneId zone, List<Period> periods, NavigableSet<LocalDate> leftOut) {
    this.zone = zone;
    this.leftOut = leftOut;
    NavigableMap<Integer, Integer> changes = new TreeMap<>();
    changes.put(0, 0);
    for (Period period : periods) {
      for (DayOfWeek day : period.days()) {
        int end = start(day) + period.to() + (period.to() < period.from() ? DAY : 0);
        changes.merge(start(day) + period.from(), 1, Integer::sum);
        if (end >= WEEK) {
          changes.merge(0, 1, Integer::sum);
        }
        changes.merge(end % WEEK, -1, Integer::sum);
      }
    }
    int running = 0;
    for (var change : changes.entrySet()) {
      running += change.getValue();
      (running > 0 ? openings : closings).add(change.getKey());
    }
  }

  private static int start(DayOfWeek day) {
    return (day.getValue() - 1) * DAY;
  }

  /** The first moment from this one at which it is open. */
  public long nextOpen(long from) {
    return next(from, true);
  }

  /** The first moment from this one at which it is closed, or {@link Window#NEVER}. */
  public long nextClosed(long from) {
    return next(from, false);
  }

  /** Between two changes of the clocks, the wall clock runs evenly. */
  private long next(long from, boolean open) {
    ZoneRules rules = Zones.rules(zone);
    long at = from;
    while (true) {
      Instant instant = Instant.ofEpochMilli(at);
      ZoneOffset offset = rules.getOffset(instant);
      LocalDateTime local = LocalDateTime.ofEpochSecond(instant.getEpochSecond(), 0, offset);
      LocalDateTime found = open ? firstOpen(local) : firstClosed(local);
      long moment = found == null ? Window.NEVER : Math.max(at, found.toEpochSecond(offset) * 1000);
      ZoneOffsetTransition change = rules.nextTransition(instant);
      long changeAt = change == null ? Window.NEVER : change.toEpochSecond() * 1000;
      if (change == null
          || moment < changeAt
          || (found == null && changeAt - at > LARGEST_CHANGE_MILLIS)) {
        return moment;
      }
      at = changeAt;
    }
  }

  private @Nullable LocalDateTime firstOpen(LocalDateTime from) {
    LocalDateTime found = firstWeekly(from, openings, closings);
    while (found != null && leftOut.contains(found.toLocalDate())) {
      found = firstWeekly(found.toLocalDate().plusDays(1).atStartOfDay(), openings, closings);
    }
    return found;
  }

  private @Nullable LocalDateTime firstClosed(LocalDateTime from) {
    LocalDateTime weekly = firstWeekly(from, closings, openings);
    LocalDate date = leftOut.ceiling(from.toLocalDate());
    if (date == null || (weekly != null && weekly.isBefore(date.atStartOfDay()))) {
      return weekly;
    }
    return date.equals(from.toLocalDate()) ? from : date.atStartOfDay();
  }

  /** The first time from this one whose latest mark is a wanted one. */
  private static @Nullable LocalDateTime firstWeekly(
      LocalDateTime from, NavigableSet<Integer> wanted, NavigableSet<Integer> others) {
    if (wanted.isEmpty()) {
      return null;
    }
    int second = start(from.getDayOfWeek()) + from.toLocalTime().toSecondOfDay();
    Integer latest = wanted.floor(second);
    if (latest != null && others.subSet(latest, false, second, true).isEmpty()) {
      return from;
    }
    Integer next = wanted.higher(second);
    return from.plusSeconds((long) (next == null ? wanted.first() + WEEK : next) - second);
  }
}
