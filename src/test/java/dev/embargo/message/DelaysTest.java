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
    "0,0",
    "-5000,0",
    "-15m,0",
    "-PT15M,0"
  })
  void aDelayIsReadInMillisecondsRoundedUp(String text, long millis) {
    assertThat(Delays.millis("delay", text)).isEqualTo(millis);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "soon", "1M", "P1M", "P1Y", "1,000", "1h30m", "00:15:00", "NaN"})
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

  @Property(seed = "1")
  void everySpellingOfADelayMeansTheSame(
      @ForAll @LongRange(min = -1_000_000, max = 3_000_000_000_000L) long millis) {
    for (Object spelling :
        List.of(
            millis,
            (double) millis,
            BigDecimal.valueOf(millis),
            Long.toString(millis),
            millis + "ms",
            BigDecimal.valueOf(millis, 3) + "s",
            Duration.ofMillis(millis).toString())) {
      assertThat(Delays.millis("delay", spelling))
          .as("%s", spelling)
          .isEqualTo(Math.max(0, millis));
    }
  }
}
