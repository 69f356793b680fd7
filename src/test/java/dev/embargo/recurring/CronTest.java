package dev.embargo.recurring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.embargo.message.Refusal;
import dev.embargo.message.Window;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.LongStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.Tuple;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.scheduling.support.CronExpression;

class CronTest {
  private static final Instant TUESDAY = Instant.parse("2030-01-01T00:00:00Z");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0 8 * * MON-FRI      | 01-01T08:00 01-02T08:00 01-03T08:00 01-04T08:00 01-07T08:00
          '  0  8\t* *\u00A0mon-fri ' | 01-01T08:00 01-02T08:00
          0 0 8 ? * SAT,SUN    | 01-05T08:00 01-06T08:00 01-12T08:00
          0 8 * * 0            | 01-06T08:00 01-13T08:00
          0 8 * * 7            | 01-06T08:00 01-13T08:00
          0 8 * * 5-7          | 01-04T08:00 01-05T08:00 01-06T08:00 01-11T08:00
          0 8 * * SUN-TUE      | 01-01T08:00 01-06T08:00 01-07T08:00 01-08T08:00 01-13T08:00
          0 8 * * SAT-MON      | 01-05T08:00 01-06T08:00 01-07T08:00 01-12T08:00
          0 8 * * */3          | 01-02T08:00 01-05T08:00 01-06T08:00 01-09T08:00
          0 8 * * SUN/3        | 01-02T08:00 01-05T08:00 01-06T08:00 01-09T08:00
          0 23-1 * * *         | 01-01T01:00 01-01T23:00 01-02T00:00 01-02T01:00
          0 8 13 * FRI         | 01-04T08:00 01-11T08:00 01-13T08:00 01-18T08:00
          0 8 31 * *           | 01-31T08:00 03-31T08:00 05-31T08:00
          0 8 1,L * *          | 01-01T08:00 01-31T08:00 02-01T08:00 02-28T08:00
          0 8 L-2 * *          | 01-29T08:00 02-26T08:00
          0 8 LW MAR,JUL *     | 03-29T08:00 07-31T08:00
          0 8 1W JUN-SEP *     | 06-03T08:00 07-01T08:00 08-01T08:00 09-02T08:00
          0 8 * * WEDL         | 01-30T08:00 02-27T08:00
          0 8 * * SUN#2        | 01-13T08:00 02-10T08:00
          08 09 01 02 *        | 02-01T09:08
          0 15 8 * * ? *       | 01-01T08:15 01-02T08:15
          0 0 8 ? * FRI 2029-2031 | 01-04T08:00 01-11T08:00
          0 8 1 * ? *          | 01-01T08:00 02-01T08:00
          cron(0 8 ? * MON 2030) | 01-07T08:00 01-14T08:00
          0 0 12 * * MON-FRI/2 | 01-02T12:00 01-04T12:00 01-07T12:00
          0 0 12 * * */1       | 01-01T12:00 01-02T12:00
          @weekly              | 01-06T00:00 01-13T00:00
          """)
  void aTextMeansWhatItDoesInACrontab(String text, String expected) {
    List<String> times = List.of(expected.split(" ", -1));

    assertThat(next(new Cron(text), TUESDAY.toEpochMilli(), times.size()))
        .isEqualTo(times.stream().map(time -> Instant.parse("2030-" + time + ":00Z")).toList());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''                 | it has 0
          0 8 * *            | it has 4
          0 0 8 * * ? * *    | it has 8
          0 0 8 * * ? 30     | wrong year
          0 0 8 * * ? 2031-2030 | wrong year
          0 0 8 * * 2 *      | Quartz
          0 8 ? * 2 *        | AWS
          0 0 12 * * */2     | ambiguous
          0 0 12 ? * */2     | ambiguous
          0 0 12 * * MON/2   | ambiguous
          @reboot            | it has 1
          60 8 * * *         | wrong minute
          0 24 * * *         | wrong hour
          0 MON * * *        | wrong hour
          0 8 0 * *          | wrong day of the month
          0 8 * 13 *         | wrong month
          0 8 * * 8          | wrong day of the week
          0 8 * * MONDAY     | wrong day of the week
          0 8 * * MON#6      | wrong day of the week
          0 8, * * *         | wrong hour
          0 1-5/2/3 * * *    | wrong hour
          */0 * * * *        | step in its minute
          */90 * * * *       | use every
          0 0 8 13 * FRI     | limits both
          0 8 */2 * FRI      | limits both
          0 0 8 ? * 2-6      | Quartz
          """)
  void aWrongOrAmbiguousTextIsRefusedWithItsCause(String text, String cause) {
    assertThatThrownBy(() -> Recurrence.read(text, null, null, null, null))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining(cause);
  }

  @Test
  void aYearIsFoundHoweverFarAheadAndThenThereIsNoMore() {
    assertThat(next(new Cron("0 0 0 1 1 ? 2031,2100"), 0, 3))
        .containsExactly(
            Instant.parse("2031-01-01T00:00:00Z"),
            Instant.parse("2100-01-01T00:00:00Z"),
            Instant.ofEpochMilli(Window.NEVER));
  }

  @Property(seed = "8", tries = 500)
  void itAgreesWithSpringWhereNoClockChanges(
      @ForAll("texts") String text, @ForAll @LongRange(max = 3_000_000_000L) long second) {
    CronExpression spring = CronExpression.parse(text);
    LocalDateTime expected = LocalDateTime.ofEpochSecond(second, 0, ZoneOffset.UTC);

    for (Instant time : next(new Cron(text), second * 1000, 20)) {
      expected = spring.next(expected);
      assertThat(time).isEqualTo(expected.toInstant(ZoneOffset.UTC));
    }
  }

  @Property(seed = "8", tries = 3000)
  void anyTextGivesATimeOrARefusal(@ForAll("scraps") List<String> fields) {
    try {
      assertThat(new Cron(String.join(" ", fields)).next(0, ZoneOffset.UTC)).isPositive();
    } catch (Refusal refusal) {
      assertThat(refusal.field()).isEqualTo("cron");
    }
  }

  @Provide
  Arbitrary<String> texts() {
    Arbitrary<List<String>> days =
        Arbitraries.oneOf(
            field(1, 28).map(day -> List.of(day, "*")),
            Arbitraries.of("L", "L-3", "LW", "15W").map(day -> List.of(day, "*")),
            Arbitraries.of("1-5", "0", "6,7", "TUE-SUN", "0-3", "1-7/2", "5L", "THU#3")
                .map(day -> List.of("*", day)));
    return Combinators.combine(field(0, 59), field(0, 59), field(0, 23), days, field(1, 12))
        .as((second, minute, hour, day, month) ->
            String.join(" ", second, minute, hour, day.get(0), month, day.get(1)));
  }

  private static Arbitrary<String> field(int least, int most) {
    Arbitrary<Integer> value = Arbitraries.integers().between(least, most);
    return Combinators.combine(
            Arbitraries.of(
                "*", "%1$d", "%1$d,%2$d", "%1$d-%2$d", "%1$d-%2$d/%3$d", "%1$d/%3$d", "*/%3$d"),
            value,
            value,
            Arbitraries.integers().between(1, 12))
        .as((form, a, b, step) -> form.formatted(Math.min(a, b), Math.max(a, b), step));
  }

  @Provide
  Arbitrary<List<String>> scraps() {
    Arbitrary<String> scrap =
        Arbitraries.of(
                "*", "0", "1", "7", "99", "-", "/", ",", "?", "L", "W", "#", "MON", "JUL", "XYZ")
            .list()
            .ofMinSize(1)
            .ofMaxSize(3)
            .map(pieces -> String.join("", pieces));
    return Arbitraries.frequencyOf(Tuple.of(4, Arbitraries.just("*")), Tuple.of(1, scrap))
        .list()
        .ofMinSize(5)
        .ofMaxSize(7);
  }

  private static List<Instant> next(Cron cron, long after, int count) {
    return LongStream.iterate(after, time -> cron.next(time, ZoneOffset.UTC))
        .skip(1)
        .limit(count)
        .mapToObj(Instant::ofEpochMilli)
        .toList();
  }
}
