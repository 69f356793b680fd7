package dev.embargo.recurring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.message.Timing;
import dev.embargo.message.Zones;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class RecurrenceTest {
  private static final long MINUTE = 60_000;
  private static final long NOW = Instant.parse("2030-06-01T12:00:00.500Z").toEpochMilli();

  @Test
  void halfPastTwoInBerlinComesOnceOnTheDaysThatTheClockChanges() {
    Recurrence daily = cron("30 2 * * *", "Europe/Berlin");

    assertThat(three(daily, "2030-03-30T00:00:00Z"))
        .containsExactly("2030-03-30T01:30:00Z", "2030-03-31T01:30:00Z", "2030-04-01T00:30:00Z");
    assertThat(three(daily, "2030-10-26T00:00:00Z"))
        .containsExactly("2030-10-26T00:30:00Z", "2030-10-27T00:30:00Z", "2030-10-28T01:30:00Z");
  }

  @Test
  void aTextThatRepeatsKeepsItsPaceThroughTheRepeatedHour() {
    for (String text : List.of("*/15 22-6 * * *", "0,15,30,45 2 * * *")) {
      assertThat(three(cron(text, "Europe/Berlin"), "2027-10-31T00:30:00Z"))
          .containsExactly("2027-10-31T00:45:00Z", "2027-10-31T01:00:00Z", "2027-10-31T01:15:00Z");
    }
    assertThat(three(cron("0 22-6 * * *", "Europe/Berlin"), "2027-10-30T23:30:00Z"))
        .containsExactly("2027-10-31T00:00:00Z", "2027-10-31T01:00:00Z", "2027-10-31T02:00:00Z");
    assertThat(three(cron("0 */2 * * *", "Europe/Berlin"), "2027-10-30T23:30:00Z"))
        .containsExactly("2027-10-31T00:00:00Z", "2027-10-31T03:00:00Z", "2027-10-31T05:00:00Z");
  }

  @Test
  void zoneRulesThatAreNewerThanTheJdksHold() {
    assertThat(three(cron("0 9 * * *", "America/Vancouver"), "2030-01-03T00:00:00Z"))
        .startsWith("2030-01-03T16:00:00Z");
  }

  @Test
  void aTimeThatOlderRulesGaveIsNeitherEarlyNorLost() {
    Recurrence daily = cron("0 9 * * *", "UTC");
    long nine = Instant.parse("2030-01-03T09:00:00Z").toEpochMilli();

    assertThat(daily.corrected(nine - 60 * MINUTE)).isEqualTo(nine);
    assertThat(daily.corrected(nine)).isEqualTo(nine);
    assertThat(daily.corrected(nine + 60 * MINUTE)).isEqualTo(nine + 60 * MINUTE);
  }

  @Test
  void unsetBoundsAreNone() {
    String unset = "0001-01-01T00:00:00Z";

    assertThat(Recurrence.read(null, "1h", null, unset, unset))
        .isEqualTo(Recurrence.read(null, "1h", null, null, null));
  }

  /** The times lie around a clock change, and the search may begin in the middle of it. */
  @Property(seed = "8", tries = 2000)
  void dailyTimesComeOnceOnEveryDayInAnyZoneAndYear(
      @ForAll("changingZones") ZoneId zone,
      @ForAll @IntRange(min = 1975, max = 2060) int year,
      @ForAll @IntRange(min = -90, max = 90) int minutesOff,
      @ForAll @IntRange(min = -150, max = 150) int searchFrom) {
    ZoneRules rules = Zones.rules(zone);
    Instant change = changeIn(zone, year);
    LocalTime time =
        change
            .atOffset(rules.getOffset(change))
            .toLocalTime()
            .plusMinutes(minutesOff)
            .withSecond(0);
    LocalTime other = time.plusHours(1);
    LocalTime twin = time.withMinute((time.getMinute() + 25) % 60);
    Recurrence times =
        cron(
            "%d,%d %d,%d * * *"
                .formatted(time.getMinute(), twin.getMinute(), time.getHour(), other.getHour()),
            zone.getId());
    long from = change.toEpochMilli() + searchFrom * MINUTE;
    long until = from + Duration.ofDays(366).toMillis();

    LocalDate day = LocalDate.ofInstant(change, zone);
    List<Long> expected =
        day.minusDays(2)
            .datesUntil(day.plusDays(369))
            .flatMap(date ->
                Stream.of(time, other, twin, twin.plusHours(1))
                    .map(date::atTime)
                    .map(local -> local.toInstant(rules.getOffset(local)).toEpochMilli()))
            .filter(millis -> millis > from && millis <= until)
            .sorted()
            .distinct()
            .toList();
    assertThat(times.between(from, until, 2000)).isEqualTo(expected);
  }

  @Property(seed = "8", tries = 500)
  void aTextThatNamesEveryHourKeepsItsPaceThroughAChange(
      @ForAll("changingZones") ZoneId zone, @ForAll @IntRange(min = 1990, max = 2060) int year) {
    long from = changeIn(zone, year).toEpochMilli() - 180 * MINUTE;

    List<Long> times = cron("*/15 * * * *", zone.getId()).between(from, Long.MAX_VALUE, 30);

    assertThat(times)
        .isEqualTo(LongStream.range(0, 30).mapToObj(i -> times.get(0) + i * 15 * MINUTE).toList());
  }

  @Test
  void theFirstAndTheLastTimeAreIncluded() {
    Recurrence times = new Recurrence(new Timing(null, MINUTE, "UTC", NOW, NOW + 2 * MINUTE), 0);

    assertThat(times.between(0, Long.MAX_VALUE, 9))
        .containsExactly(NOW, NOW + MINUTE, NOW + 2 * MINUTE);
  }

  @Test
  void afterYearsOfOutageEachPolicyResumesWhereItSays() {
    Recurrence everySecond = cron("* * * * * *", "Europe/Berlin");
    long latest = NOW - 500;

    assertThat(Missed.LATEST.resumeAt(everySecond, 1000, NOW)).isEqualTo(latest);
    assertThat(Missed.ALL.resumeAt(everySecond, 1000, NOW)).isEqualTo(latest - 999_000);
    assertThat(Missed.NONE.resumeAt(everySecond, 1000, NOW)).isEqualTo(latest - 4_000);
  }

  @Test
  void withNothingMissedNoPolicySkipsOrGoesBack() {
    Recurrence everySecond = cron("* * * * * *", "UTC");

    for (Missed policy : Missed.values()) {
      for (long owed : List.of(NOW - 500, NOW + 500, NOW + 7_500)) {
        assertThat(policy.resumeAt(everySecond, owed, NOW)).isEqualTo(owed);
      }
    }
  }

  @Provide
  Arbitrary<ZoneId> changingZones() {
    return Arbitraries.of(
        ZoneId.getAvailableZoneIds().stream()
            .sorted()
            .map(ZoneId::of)
            .filter(zone ->
                Zones.rules(zone).nextTransition(Instant.ofEpochSecond(700_000_000)) != null)
            .toList());
  }

  /** In spring or autumn by turns; the zone's last change if it has given them up. */
  private static Instant changeIn(ZoneId zone, int year) {
    Instant from = LocalDate.of(year, year % 2 == 0 ? 1 : 7, 1).atStartOfDay(zone).toInstant();
    ZoneOffsetTransition next = Zones.rules(zone).nextTransition(from);
    return (next == null ? Zones.rules(zone).previousTransition(from) : next).getInstant();
  }

  private static Recurrence cron(String text, String zone) {
    return new Recurrence(new Timing(text, null, zone, null, null), 0);
  }

  private static List<String> three(Recurrence times, String after) {
    return times.between(Instant.parse(after).toEpochMilli(), Long.MAX_VALUE, 3).stream()
        .map(time -> Instant.ofEpochMilli(time).toString())
        .toList();
  }
}
