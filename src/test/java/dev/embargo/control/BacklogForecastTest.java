package dev.embargo.control;

import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.message.OpenHours;
import dev.embargo.message.OpenTimes;
import dev.embargo.message.Window;
import dev.embargo.store.release.HeldTimers.Run;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class BacklogForecastTest {
  private static final long HOUR = 3_600_000;

  /** The evening before Berlin's clocks skip from 02:00 to 03:00. */
  private static final long NOW = Instant.parse("2030-03-30T18:00:00Z").toEpochMilli();

  private static final OpenTimes NIGHTS =
      OpenTimes.of(
          0,
          new OpenHours(
              "Europe/Berlin",
              List.of(new OpenHours.Period(List.of("MON-SUN"), "01:00", "04:00")),
              null));

  @Test
  void aNightThatIsAnHourShortLeavesTheRestForTheNext() {
    List<Run> backlog = List.of(new Run(7_300, NOW + 12 * HOUR), new Run(61, Window.NEVER));

    assertThat(BacklogForecast.of(backlog, false, NOW, NIGHTS, 0, 1))
        .isEqualTo(new BacklogForecast(7_361, Instant.parse("2030-03-31T23:01:00Z"), 100L, false));
  }

  @Test
  void withoutARateAllLeaveAtTheOpeningThatHaveNotExpiredByThen() {
    List<Run> backlog = List.of(new Run(5, NOW + 6 * HOUR), new Run(7, NOW + 6 * HOUR + 1));

    assertThat(BacklogForecast.of(backlog, false, NOW, NIGHTS, 0, Double.POSITIVE_INFINITY))
        .isEqualTo(new BacklogForecast(12, Instant.ofEpochMilli(NOW + 6 * HOUR), 5L, false));
  }

  @Property(seed = "1", tries = 100)
  void itAgreesWithSendingOneMessageAfterAnother(@ForAll long seed) {
    Random random = new Random(seed);
    long each = 1000L << random.nextInt(12);
    List<Run> backlog =
        Stream.generate(() -> new Run(1 + random.nextInt(20), NOW + random.nextLong(200 * HOUR)))
            .limit(10)
            .toList();
    long turn = NOW;
    long through = NOW;
    long expiring = 0;
    for (Run run : backlog) {
      for (int i = 0; i < run.count(); i++) {
        turn = NIGHTS.spanFrom(turn).from();
        through = Math.max(through, Math.min(turn, run.endsAt()));
        if (turn < run.endsAt()) {
          turn += each;
        } else {
          expiring++;
        }
      }
    }

    BacklogForecast forecast = BacklogForecast.of(backlog, false, NOW, NIGHTS, 0, 1000.0 / each);

    assertThat(forecast.throughAt()).isEqualTo(Instant.ofEpochMilli(through));
    assertThat(forecast.expiring()).isEqualTo(expiring);
  }
}
