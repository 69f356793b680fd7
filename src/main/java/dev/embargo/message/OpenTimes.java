package dev.embargo.message;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** When messages may leave: after every pause, and while every calendar is open. */
public record OpenTimes(long pausedUntil, List<WeeklyCalendar> calendars) {
  public static final OpenTimes ALWAYS = new OpenTimes(0, List.of());

  /** An open stretch, which ends just before {@code until}. Either can be {@link Window#NEVER}. */
  public record Span(long from, long until) {}

  /** Calendars need not ever be open together, so the search gives up after so many openings. */
  private static final int MOST_TRIED = 400;

  public static OpenTimes of(long pausedUntil, @Nullable OpenHours hours) {
    return new OpenTimes(pausedUntil, hours == null ? List.of() : List.of(hours.calendar()));
  }

  public OpenTimes and(OpenTimes other) {
    return new OpenTimes(
        Math.max(pausedUntil, other.pausedUntil),
        Stream.concat(calendars.stream(), other.calendars.stream()).toList());
  }

  /** What is left of the stretch that is open at this moment, or else the next one. */
  public Span spanFrom(long moment) {
    long from = Math.max(moment, pausedUntil);
    for (int tried = 0; tried < MOST_TRIED && from != Window.NEVER; tried++) {
      long opens = from;
      for (WeeklyCalendar calendar : calendars) {
        opens = calendar.nextOpen(opens);
      }
      if (opens == from) {
        long until = Window.NEVER;
        for (WeeklyCalendar calendar : calendars) {
          until = Math.min(until, calendar.nextClosed(from));
        }
        return new Span(from, until);
      }
      from = opens;
    }
    return new Span(Window.NEVER, Window.NEVER);
  }
}
