package dev.embargo.control;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import org.junit.jupiter.api.Test;

class IntervalsTest {
  @Test
  void daysInAZoneBeginAtMidnightAcrossBothClockChanges() {
    assertThat(days("2027-03-27T00:00:00Z", "2027-03-29T23:00:00Z", "Europe/London"))
        .containsExactly(
            "2027-03-27T00:00:00Z",
            "2027-03-28T00:00:00Z",
            "2027-03-28T23:00:00Z",
            "2027-03-29T23:00:00Z");
    assertThat(days("2027-10-30T23:00:00Z", "2027-11-02T00:00:00Z", "Europe/London"))
        .containsExactly("2027-10-30T23:00:00Z", "2027-11-01T00:00:00Z", "2027-11-02T00:00:00Z");
  }

  @Test
  void inUtcTheyAreEvenAndTheLastIsCutShort() {
    assertThat(days("2027-03-27T00:00:30Z", "2027-03-29T05:00:01Z", "UTC"))
        .containsExactly(
            "2027-03-27T00:00:00Z",
            "2027-03-28T00:00:00Z",
            "2027-03-29T00:00:00Z",
            "2027-03-29T05:01:00Z");
  }

  private static List<String> days(String from, String to, String zone) {
    return Intervals.bounds(
            Instant.parse(from).toEpochMilli(),
            Instant.parse(to).toEpochMilli(),
            Duration.ofDays(1).toMillis(),
            ZoneId.of(zone))
        .stream()
        .map(minute -> Instant.ofEpochSecond(minute * 60).toString())
        .toList();
  }
}
