package dev.embargo.message;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.embargo.message.OpenHours.Period;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OpenHoursTest {
  private static final long STEP = 30 * 60_000;
  private static final int STEPS_A_DAY = 48;

  /** Among them are changes at midnight, by half an hour and by two hours. */
  private static final List<String> ZONES =
      List.of(
          "Europe/Berlin",
          "America/Havana",
          "America/Santiago",
          "Australia/Lord_Howe",
          "Antarctica/Troll",
          "America/Nuuk");

  @Property(seed = "1", tries = 300)
  void aroundAClockChangeItIsOpenExactlyWhenTheWallClockSaysSo(@ForAll long seed) {
    Random random = new Random(seed);
    String zone = ZONES.get(random.nextInt(ZONES.size()));
    ZoneRules rules = Zones.rules(Zones.named(zone));
    var change =
        rules.nextTransition(
            Instant.parse("2030-01-01T00:00:00Z").plusSeconds(random.nextInt(60_000_000)));
    List<Period> weekly = new ArrayList<>();
    for (int i = random.nextInt(3); i >= 0; i--) {
      int from = random.nextInt(random.nextBoolean() ? 8 : STEPS_A_DAY);
      int to =
          (from + 1 + random.nextInt(random.nextBoolean() ? 3 : STEPS_A_DAY)) % (STEPS_A_DAY + 1);
      weekly.add(new Period(List.of(day(random) + "-" + day(random)), clock(from), clock(to)));
    }
    if (random.nextInt(8) == 0) {
      weekly.add(new Period(List.of("MON-SUN"), "00:00", "24:00"));
    }
    List<String> except =
        random
            .ints(random.nextInt(3), -2, 3)
            .mapToObj(days -> change.getDateTimeAfter().toLocalDate().plusDays(days).toString())
            .toList();
    OpenHours hours = new OpenHours(zone, weekly, except).checked();
    WeeklyCalendar calendar = hours.calendar();

    assertThat(hours.checked()).isEqualTo(hours);
    long nextOpen = Window.NEVER;
    long nextClosed = Window.NEVER;
    for (int step = 30 * STEPS_A_DAY; step > -3 * STEPS_A_DAY; step--) {
      long at = change.getInstant().toEpochMilli() + step * STEP;
      Instant instant = Instant.ofEpochMilli(at);
      boolean open = isOpen(hours, LocalDateTime.ofInstant(instant, rules.getOffset(instant)));
      nextOpen = open ? at : nextOpen;
      nextClosed = open ? nextClosed : at;
      long within = at + (random.nextBoolean() ? 0 : random.nextInt((int) STEP));
      if (step < 3 * STEPS_A_DAY) {
        assertThat(List.of(calendar.nextOpen(within), calendar.nextClosed(within)))
            .as(() -> hours + " at " + instant)
            .isEqualTo(List.of(Math.max(within, nextOpen), Math.max(within, nextClosed)));
      }
    }
  }

  private static boolean isOpen(OpenHours hours, LocalDateTime local) {
    String time = local.toLocalTime().toString();
    String today = local.getDayOfWeek().name().substring(0, 3);
    String yesterday = local.getDayOfWeek().minus(1).name().substring(0, 3);
    for (Period period : hours.weekly()) {
      boolean begun = period.days().contains(today) && time.compareTo(period.from()) >= 0;
      boolean beforeEnd = time.compareTo(period.to()) < 0;
      boolean overnight = period.to().compareTo(period.from()) < 0;
      if (overnight
          ? begun || (beforeEnd && period.days().contains(yesterday))
          : begun && beforeEnd) {
        return !hours.except().contains(local.toLocalDate().toString());
      }
    }
    return false;
  }

  @Test
  void severalCalendarsAndAPauseAreOpenOnlyTogether() {
    long monday = Instant.parse("2030-01-07T00:00:00Z").toEpochMilli();
    long hour = 2 * STEP;
    OpenTimes office = OpenTimes.of(monday + 24 * hour, hours("MON-FRI", "09:00", "17:00"));

    assertThat(office.and(OpenTimes.of(0, hours("MON-WED", "16:00", "18:00"))).spanFrom(monday))
        .isEqualTo(new OpenTimes.Span(monday + 40 * hour, monday + 41 * hour));
    assertThat(
            office.and(OpenTimes.of(0, hours("MON-SUN", "17:00", "09:00"))).spanFrom(monday).from())
        .isEqualTo(Window.NEVER);
  }

  @Test
  void hoursAsPeopleTypeThemGetOneSpelling() {
    assertThat(hours(" saturday \u2013 Mon", "9:00 ", "17:30:00").checked().weekly())
        .containsExactly(new Period(List.of("MON", "SAT", "SUN"), "09:00", "17:30"));
  }

  @ParameterizedTest
  @CsvSource({
    "MO,09:00,17:00,days",
    "MON-,09:00,17:00,days",
    "MON,9,17:00,from",
    "MON,,17:00,from",
    "MON,24:00,01:00,from",
    "MON,09:00,24:01,to",
    "MON,09:00,9:00,to"
  })
  void whatCannotBeReadIsRefusedByItsField(String days, String from, String to, String field) {
    assertThatThrownBy(() -> hours(days, from, to).checked())
        .isInstanceOfSatisfying(
            Refusal.class,
            refusal -> assertThat(refusal.field()).isEqualTo("hours.weekly[0]." + field));
  }

  private static OpenHours hours(String days, String from, String to) {
    return new OpenHours("UTC", List.of(new Period(List.of(days), from, to)), null);
  }

  private static DayOfWeek day(Random random) {
    return DayOfWeek.of(1 + random.nextInt(7));
  }

  private static String clock(int steps) {
    return steps == STEPS_A_DAY ? "24:00" : LocalTime.ofSecondOfDay(steps * STEP / 1000).toString();
  }
}
