package dev.embargo.message;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.api.Test;

class BundledZonesTest {
  @Test
  void everyZoneChangesWhenAndAsTheLibrarySays() {
    for (String name : BundledZones.NAMES) {
      var theirs = org.threeten.bp.ZoneId.of(name).getRules();
      var ours = BundledZones.rules(name);
      var at = org.threeten.bp.Instant.parse("2020-01-01T00:00:00Z");
      for (int i = 0; i < 200; i++) {
        Instant same = Instant.ofEpochSecond(at.getEpochSecond());
        assertThat(ours.getOffset(same) + " until " + ours.nextTransition(same))
            .as(name)
            .isEqualTo(theirs.getOffset(at) + " until " + theirs.nextTransition(at));
        if (theirs.nextTransition(at) == null) {
          break;
        }
        at = theirs.nextTransition(at).getInstant();
      }
    }
  }

  @Test
  void theZonesThatChangedLastAreThoseOfThisRelease() {
    assertThat(BundledZones.VERSION)
        .as("with a new release, set CHANGED_LAST and CHANGE_SHOWS_AT from IANA's NEWS")
        .isEqualTo("2026e");
  }
}
