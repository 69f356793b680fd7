package dev.embargo.ops;

import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.message.BundledZones;
import dev.embargo.message.Times;
import dev.embargo.message.Zones;
import java.time.Instant;
import java.time.ZoneId;
import java.time.zone.ZoneRules;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The database is played by the bundled rules, with some zones given those of others. */
class ZoneComparisonTest {
  private static final Instant NOW = Instant.parse("2027-01-04T12:00:00Z");
  private static final List<String> ZONES =
      List.of("America/Inuvik", "America/Winnipeg", "Europe/Berlin", "Africa/Lagos", "Mars/Gale");

  @Test
  void withTheSameRulesThereIsOnlyTheVersionToTell() {
    assertThat(compare(Map.of()).describe()).isEqualTo(Zones.version());
  }

  @Test
  void aDatabaseThatLacksTheLastChangeIsNamedAndNotFollowed() {
    var result =
        compare(Map.of("America/Winnipeg", "America/Chicago", "Europe/Berlin", "Africa/Lagos"));

    assertThat(result.newer()).isEmpty();
    assertThat(result.describe()).contains("older").endsWith("America/Winnipeg, Europe/Berlin");
  }

  @Test
  void aNewerDatabaseIsNamedAndFollowedToTheSecond() {
    var result =
        compare(
            Map.of("Africa/Lagos", "Africa/Casablanca", "Europe/Berlin", "Australia/Lord_Howe"));

    assertThat(result.describe()).endsWith("newer rules hold for Africa/Lagos, Europe/Berlin");
    ZoneRules meant = BundledZones.rules("Australia/Lord_Howe");
    Instant at = NOW;
    for (int i = 0; i < 199; i++) {
      assertThat(result.newer().get("Europe/Berlin").nextTransition(at))
          .isEqualTo(meant.nextTransition(at));
      at = meant.nextTransition(at).getInstant();
    }
    try {
      Zones.prefer(Map.of("Africa/Lagos", result.newer().get("Africa/Lagos")));
      assertThat(Times.start("when", "2030-07-03T09:00", ZoneId.of("Africa/Lagos")))
          .isEqualTo(Instant.parse("2030-07-03T09:00:00Z").toEpochMilli());
    } finally {
      Zones.prefer(Map.of());
    }
  }

  private static ZoneComparison.Result compare(Map<String, String> swapped) {
    Map<String, ZoneRules> known = new HashMap<>();
    ZoneComparison.Offsets database =
        (zones, seconds) ->
            IntStream.range(0, zones.length)
                .mapToLong(i ->
                    known
                        .computeIfAbsent(
                            swapped.getOrDefault(zones[i], zones[i]), BundledZones::rules)
                        .getOffset(Instant.ofEpochSecond(seconds[i]))
                        .getTotalSeconds())
                .toArray();
    return new ZoneComparison(database, NOW).compare(ZONES);
  }
}
