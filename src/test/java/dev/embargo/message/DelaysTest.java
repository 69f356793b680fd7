package dev.embargo.message;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DelaysTest {
  @ParameterizedTest
  @CsvSource({
    "5000,5000",
    "' 5000 ',5000",
    "5e3,5000",
    "0.1,1",
    "250ms,250",
    "90s,90000",
    "90 s,90000",
    "15m,900000",
    "1.5h,5400000",
    "7d,604800000",
    "PT15M,900000",
    "pt15m,900000",
    "P1DT1S,86401000",
    "PT0.0001S,1",
    "1h40m,6000000",
    "1m0s,60000",
    "8760h0m0s,31536000000",
    "1.5\u00B5s,1",
    "1d 2h 30m,95400000",
    "2H,7200000",
    "15 minutes,900000",
    "'1 hour, 5 mins and 1 sec',3901000",
    "2w,1209600000",
    "P2W,1209600000",
    "00:15:00,900000",
    "36:00:00,129600000",
    "1.02:03:04.5000000,93784500",
    "'1 day, 2:03:04',93784000",
    "2 days 00:00:01,172801000",
    "'-1 day, 23:59:59',0",
    "-1h30m,0",
    "0,0",
    "-5000,0",
    "-15m,0",
    "-PT15M,0"
  })
  void aDelayIsReadInMillisecondsRoundedUp(String text, long millis) {
    assertThat(Delays.millis("delay", text)).isEqualTo(millis);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "soon",
        "1M",
        "P1M",
        "P1Y",
        "1,000",
        "NaN",
        "1h30",
        "1h30h",
        "1h30M",
        "15:00",
        "0:61:00",
        "1 mon",
        "1y",
        "1h 0:10:00",
        "1,5h",
        "--5s",
        "h"
      })
  void aDoubtfulDelayIsRefusedWithWhatWouldBeAccepted(String text) {
    assertThatThrownBy(() -> Delays.millis("delay", text))
        .isInstanceOf(Refusal.class)
        .hasMessageContainingAll("delay is not a delay", "PT15M");
  }

  @Test
  void aHundredYearsIsTheLongestDelay() {
    assertThat(Delays.millis("delay", "36525d")).isEqualTo(Delays.LONGEST);
    for (Object past : List.of(Delays.LONGEST + 1, Long.MAX_VALUE, "36526d", "P36526D", 1e30)) {
      assertThatThrownBy(() -> Delays.millis("delay", past)).hasMessageContaining("100 years");
    }
  }

  @Test
  void aTimeGivenAsADelayIsRefusedButALongDelayWithAUnitIsRead() {
    for (Object now :
        List.of(1799085139785L, "1799085139785", 1799085139785.0, 1799085139785000L)) {
      assertThatThrownBy(() -> Delays.millis("delay", now))
          .hasMessageContainingAll("looks like a time", "visibleFrom");
    }
    assertThat(Delays.millis("delay", "1799085139785ms")).isEqualTo(1799085139785L);
    assertThat(Delays.millis("delay", "P20000D")).isEqualTo(Duration.ofDays(20_000).toMillis());
  }

  @Test
  void onlyADelayBelowZeroIsNegative() {
    assertThat(List.of(-1, "-0.1", "-15m", "-PT1S", "PT-1S")).allMatch(Delays::isNegative);
    assertThat(List.of(0, "-0", "0s", 1, "soon")).noneMatch(Delays::isNegative);
  }

  @Property(seed = "1")
  void everySpellingOfADelayMeansTheSame(
      @ForAll @LongRange(min = -1_000_000, max = 999_999_999_999L) long millis) {
    Duration size = Duration.ofMillis(millis).abs();
    for (Object spelling :
        List.of(
            millis,
            (double) millis,
            BigDecimal.valueOf(millis),
            Long.toString(millis),
            millis + "ms",
            BigDecimal.valueOf(millis, 3) + "s",
            Duration.ofMillis(millis).toString(),
            (millis < 0 ? "-" : "")
                + "%dh%dm%d.%03ds"
                    .formatted(
                        size.toHours(),
                        size.toMinutesPart(),
                        size.toSecondsPart(),
                        size.toMillisPart()),
            (millis < 0 ? "-" : "")
                + "%d.%02d:%02d:%02d.%03d"
                    .formatted(
                        size.toDays(),
                        size.toHoursPart(),
                        size.toMinutesPart(),
                        size.toSecondsPart(),
                        size.toMillisPart()))) {
      assertThat(Delays.millis("delay", spelling))
          .as("%s", spelling)
          .isEqualTo(Math.max(0, millis));
    }
  }
}
