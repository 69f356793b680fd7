package dev.embargo.message;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.embargo.harness.Spelling;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimesTest {
  private static final long NOW = Instant.parse("2027-01-01T00:00:00Z").toEpochMilli();
  private static final long NINE = Instant.parse("2030-01-03T09:00:00Z").toEpochMilli();
  private static final long YEAR_2001 = 1_000_000_000_000L;
  private static final long YEAR_2096 = 4_000_000_000_000L;

  @ParameterizedTest
  @MethodSource("dev.embargo.harness.Spelling#all")
  void aTimeIsReadAsTheTableSays(Spelling time) {
    if (time.isRefused()) {
      Refusal refusal = catchThrowableOfType(Refusal.class, () -> read(time));
      assertThat(refusal.field()).isEqualTo("when");
      assertThat(refusal.value()).isEqualTo(time.value().toString());
      assertThat(refusal.reason()).containsSubsequence(time.cause());
    } else {
      assertThat(read(time))
          .isEqualTo(time.moment() == null ? Window.NEVER : time.moment().toEpochMilli());
    }
  }

  private static long read(Spelling time) {
    ZoneId zone = time.zone() == null ? null : ZoneId.of(time.zone());
    Window open = new Window(NOW, Window.NEVER);
    Object start = time.value() instanceof Instant cut ? Times.latestMeant(cut) : time.value();
    return time.isStart()
        ? StatedWindow.NONE.withStart("when", start, zone).resolve(NOW, open).start()
        : StatedWindow.NONE.withEnd("when", time.value(), zone).resolve(NOW, open).end();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2030-01-03 09:00:00 UTC",
        "2030-01-03 14:30:00 +0530",
        "2030-01-03\u00A009:00:00Z",
        "2030-01-03T09:00:00,000Z",
        "2030-01-03T10:00:00[Europe/Berlin]",
        "Thu, 3 Jan 2030 10:00:00 +0100",
        "2030-01-03 10:00:00 +0100 CET",
        "2030-01-03 06:00:00.000 -0300 -03 m=+0.000012501",
        "2030-01-03 9:00:00.0 +00:00:00",
        "2030-01-03 10:00:00.0000000 +01:00",
        "2030-01-03 10:00:00 Europe/Berlin",
        "2030/01/03 09:00:00 GMT",
        "2030-01-03T06:00:00[America/Coyhaique]",
        "2030-01-03T02:00:00[America/Vancouver]",
        "20300103T090000Z",
        "Thu Jan 03 2030 10:00:00 GMT+0100 (Central European Standard Time)",
        "Thu Jan  3 09:00:00 UTC 2030",
        "Thu Jan 3 10:00:00 2030 +0100",
        "Thu, 03 Jan 2030 09:00:00 UTC",
        "1.8936612E12"
      })
  void whatOtherPlatformsPrintIsRead(String text) {
    assertThat(Times.start("when", text, null)).isEqualTo(NINE);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2030-01-03T09:00:00ZZ",
        "2030-01-03T09:00:00+01:00 +0100",
        "2030-01-03T09:00:00 ",
        "2030-01-03T09:00:00+25:00",
        "2030-01-03T09:00:00 CST",
        "Fri, 03 Jan 2030 09:00:00 GMT",
        "Thu Jan 03 09:00:00 CST 2030",
        "2030-01-03 09:00:00 Europe/Nowhere",
        "20300103090000",
        "20300103",
        "0",
        "-1893661200000",
        "1e99",
        "NaN"
      })
  void aDoubtfulTimeIsRefused(String text) {
    assertThatThrownBy(() -> Times.start("when", text, null)).isInstanceOf(Refusal.class);
  }

  @Test
  void anUnsetTimeIsNeitherAStartNorAnEnd() {
    for (Object unset :
        List.of(
            "0001-01-01T00:00:00Z",
            "0001-01-01T00:00:00",
            "0001-01-01T00:00:00.0000000+01:00",
            "0001-01-01 00:00:00 +0000 UTC",
            "0000-12-31T19:03:58-04:56",
            "0000-00-00 00:00:00",
            "-infinity",
            -62135596800000L,
            Instant.parse("0001-01-01T00:00:00Z"))) {
      assertThat(StatedWindow.NONE.withStart("from", unset, null).withEnd("to", unset, null))
          .as("%s", unset)
          .isEqualTo(StatedWindow.NONE);
    }
  }

  @Test
  void theEpochIsNoStartAndTooDoubtfulForAnEnd() {
    for (Object early : List.of("1970-01-01T00:00:00Z", "1753-01-01T00:00:00Z", Instant.EPOCH)) {
      assertThat(Times.startIfSet("when", early, null)).isNull();
      assertThatThrownBy(() -> Times.endIfSet("when", early, null)).hasMessageContaining("no end");
    }
  }

  @Test
  void thePlatformsLatestTimesAreNoEnd() {
    for (Object latest :
        List.of(
            "9999-12-31",
            "9999-12-31 23:59:59.999999",
            "9999-12-31T23:59:59-08:00",
            "infinity",
            "+275760-09-13T00:00:00.000Z",
            Instant.MAX.toString(),
            Long.MAX_VALUE)) {
      assertThat(Times.endIfSet("when", latest, null)).as("%s", latest).isEqualTo(Window.NEVER);
    }
  }

  @Test
  void aFloatIsTooCoarseForATime() {
    assertThatThrownBy(() -> Times.start("when", (float) NINE, null))
        .hasMessageContaining("32-bit float");
  }

  @Test
  void millisecondsInAnAmqpTimestampAreRefused() {
    assertThatThrownBy(() -> Times.end("when", Instant.ofEpochSecond(NINE), null))
        .hasMessageContaining("counts seconds");
  }

  @Property(seed = "1")
  void everyFormOfOffsetGivesTheSameMoment(
      @ForAll @LongRange(min = YEAR_2001, max = YEAR_2096) long millis,
      @ForAll @IntRange(min = -48, max = 56) int quarterHours) {
    var time = Instant.ofEpochMilli(millis).atOffset(ZoneOffset.ofTotalSeconds(quarterHours * 900));
    for (String offset : List.of("X", "XX", "XXX", "xxx", " xx", " xxx")) {
      String text = time.format(DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS" + offset));
      assertThat(Times.start("when", text, null)).as(text).isEqualTo(millis);
      assertThat(Times.end("when", text, null)).as(text).isEqualTo(millis);
    }
  }

  @Property(seed = "2")
  void roundingOnlyEverNarrowsTheWindow(
      @ForAll @LongRange(min = YEAR_2001, max = YEAR_2096) long millis,
      @ForAll @IntRange(min = 1, max = 999_999) int nanos) {
    String iso = Instant.ofEpochMilli(millis).plusNanos(nanos).toString();
    for (String text : List.of(iso, "%d.%06d".formatted(millis, nanos))) {
      assertThat(Times.start("when", text, null)).isEqualTo(millis + 1);
      assertThat(Times.end("when", text, null)).isEqualTo(millis);
    }
  }

  @Property(seed = "3")
  void aLocalTimeNeverWidensTheWindow(
      @ForAll @IntRange(max = 180) int minutes, @ForAll boolean autumn) {
    ZoneId berlin = ZoneId.of("Europe/Berlin");
    Instant meant =
        Instant.parse(autumn ? "2030-10-26T23:30:00Z" : "2030-03-30T23:30:00Z")
            .plusSeconds(60L * minutes);
    String local = meant.atZone(berlin).toLocalDateTime().toString();

    assertThat(Times.start("when", local, berlin) - meant.toEpochMilli()).isIn(0L, 3_600_000L);
    assertThat(meant.toEpochMilli() - Times.end("when", local, berlin)).isIn(0L, 3_600_000L);
  }

  @Property(seed = "4", tries = 3000)
  void aMistypedTimeIsReadOrRefusedAndNothingElse(
      @ForAll @IntRange(max = 42) int at, @ForAll @IntRange(min = ' ', max = 'Z') int typed) {
    StringBuilder text = new StringBuilder("2030-01-03T10:00:00.12+01:00[Europe/Berlin]");
    text.setCharAt(at, (char) typed);

    assertThat(catchThrowable(() -> Times.start("when", text.toString(), null)))
        .matches(thrown -> thrown == null || thrown instanceof Refusal);
  }
}
