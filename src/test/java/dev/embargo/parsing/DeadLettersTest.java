package dev.embargo.parsing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.embargo.message.Destination;
import dev.embargo.message.Fingerprint;
import dev.embargo.message.Reason;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DeadLettersTest {
  private static final Map<String, String> SETTINGS =
      Map.of(
          "embargo.sources.back.exchange", "dead",
          "embargo.sources.back.backoff", "30s, 5m",
          "embargo.sources.back.jitter", "0.5",
          "embargo.sources.back.queues", "shop.*,embargo.*");
  private static final Reading READING = new Reading(SETTINGS);

  @net.jqwik.api.Property(tries = 100, seed = "1")
  void anyAttemptNumberGivesAWaitWithinItsJitterOrAFailure(
      @ForAll @IntRange(min = -2, max = 5) int attempt) {
    var next =
        (Instruction.Schedule)
            read("shop.mail", "embargo.direct", "rejected", "x-embargo-attempt", attempt);

    if (attempt > 2) {
      assertThat(next.failure().code()).isEqualTo(Reason.CONSUMER_REJECTED);
    } else {
      long wait = attempt == 2 ? 300_000 : 30_000;
      assertThat(next.failure()).isNull();
      assertThat(next.window().delay()).isBetween(wait, wait * 3 / 2);
    }
  }

  @Test
  void whatTheMessageSaysToEmbargoIsNotObeyedButForItsEnd() {
    var next =
        (Instruction.Schedule)
            read(
                "shop.mail",
                "shop",
                "delivery_limit",
                "x-schedule-cancel",
                "story",
                "x-schedule-key",
                "story",
                "x-target-exchange",
                "other",
                "x-delay",
                "7d",
                "x-embargo-attempt",
                9,
                "x-embargo-exchange",
                "other",
                "x-visible-to",
                "2090-01-01T00:00:00Z");

    assertThat(next.key()).isNull();
    assertThat(next.addressing().destination()).isEqualTo(new Destination("shop", "order.placed"));
    assertThat(next.window().delay()).isBetween(30_000L, 45_000L);
    assertThat(next.window().end().millis())
        .isEqualTo(Instant.parse("2090-01-01T00:00:00Z").toEpochMilli());
  }

  @ParameterizedTest
  @ValueSource(strings = {"payroll", "shopXmail", "embargo.intake", "embargo.source.back"})
  void aQueueThatIsNotListedOrIsEmbargosOwnIsRefused(String queue) {
    var rejected = (Instruction.Reject) read(queue, "shop", "rejected", "x-schedule-key", "story");

    assertThat(rejected.refusal().code()).isEqualTo(Reason.QUEUE_NOT_ALLOWED);
    assertThat(rejected.addressing().key()).isNull();
  }

  @ParameterizedTest
  @ValueSource(strings = {"expired", "maxlen"})
  void whatNoConsumerRejectedWaitsForAPerson(String reason) {
    assertThat(((Instruction.Schedule) read("shop.mail", "shop", reason)).failure().code())
        .isEqualTo(Reason.QUEUE_DROPPED);
  }

  @Test
  void aRedeliveryIsARepeatAndAnotherQueuesRejectionIsNot() {
    Function<String, Fingerprint> from =
        queue -> ((Instruction.Schedule) read(queue, "shop", "rejected")).fingerprint();

    assertThat(from.apply("shop.mail"))
        .isEqualTo(from.apply("shop.mail"))
        .isNotEqualTo(from.apply("shop.bill"));
  }

  @ParameterizedTest
  @CsvSource({"backoff,30", "backoff,0s", "backoff,soon", "queues,''", "jitter,20", "key,/id"})
  void aWrongSettingIsNamed(String name, String value) {
    Map<String, String> settings = new HashMap<>(SETTINGS);
    settings.put("embargo.sources.back." + name, value);

    assertThatThrownBy(() -> new Reading(settings))
        .hasMessageContaining("embargo.sources.back." + name);
  }

  private static Instruction read(String queue, String exchange, String reason, Object... headers) {
    Object deaths =
        List.of(
            Map.of(
                "queue",
                queue,
                "exchange",
                exchange,
                "reason",
                reason,
                "routing-keys",
                List.of("order.placed")));
    return READING.through(
        "back",
        Stream.concat(Stream.of("id", "m", "x-death", deaths), Stream.of(headers)).toArray());
  }
}
