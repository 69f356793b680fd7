package dev.embargo;

import static dev.embargo.harness.Wait.inSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Arrival;
import dev.embargo.harness.Broker;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class WindowIT {
  @RegisterExtension static final Sandbox sandbox = Sandbox.withService();

  static Stream<Arguments> delays() {
    return Stream.of(
        arguments("x-delay", 700),
        arguments("x-delay", 700L),
        arguments("x-delay", (short) 700),
        arguments("x-delay", 700.0),
        arguments("x-delay", "700"),
        arguments("X-Delay", "PT0.7S"),
        arguments("x-opt-delivery-delay", 700L));
  }

  @ParameterizedTest
  @MethodSource("delays")
  void aDelayHoldsTheMessageWhateverItsType(String header, Object delay) {
    Inbox inbox = sandbox.broker().inbox("delayed");
    Instant earliest = inSeconds(0.7);

    sandbox.broker().publish(AmqpMessage.to("delayed").header(header, delay));

    Arrival arrival = inbox.awaitOne();
    assertThat(arrival.dueAt()).isBetween(earliest, arrival.at());
  }

  @ParameterizedTest
  @ValueSource(ints = {0, -5000})
  void aDelayOfZeroOrLessIsNoDelay(int delay) {
    Inbox inbox = sandbox.broker().inbox("undelayed");

    sandbox.broker().publish(AmqpMessage.to("undelayed").header("x-delay", delay));

    assertThat(inbox.awaitOne().routingKey()).isEqualTo("undelayed");
  }

  @Test
  void aDelayOfAYearIsHeldForAYear() {
    Duration year = Duration.ofDays(365);
    Instant before = inSeconds(0);

    sandbox.broker().publish(AmqpMessage.to("year").id("year").header("x-delay", year.toMillis()));

    JsonNode record = sandbox.api().awaitByMessageId("year", "scheduled");
    assertThat(time(record, "visibleFrom")).isBetween(before.plus(year), inSeconds(1).plus(year));
  }

  @Test
  void aLongDelayDoesNotHoldUpAShorterOneBehindIt() {
    Inbox inbox = sandbox.broker().inbox("mixed");
    Instant sent = inSeconds(0);

    sandbox
        .broker()
        .publish(
            AmqpMessage.to("mixed").id("second").header("x-delay", 1_000),
            AmqpMessage.to("mixed").id("hour").header("x-delay", 3_600_000),
            AmqpMessage.to("mixed").id("three-seconds").header("x-delay", 3_000));

    assertThat(inbox.await("second").at()).isAfterOrEqualTo(sent.plusSeconds(1));
    assertThat(inbox.await("three-seconds").at()).isAfterOrEqualTo(sent.plusSeconds(3));
    assertThat(inbox.messageIds()).containsExactly("second", "three-seconds");
    sandbox.api().awaitByMessageId("hour", "scheduled");
  }

  @Test
  void ofSeveralStartsTheLatestHoldsAndOfSeveralEndsTheEarliest() {
    Instant now = inSeconds(0);
    String body =
        "{\"visibility\": {\"from\": \"%s\", \"to\": \"%s\"}}"
            .formatted(now.plusSeconds(3000), now.plusSeconds(9000));

    sandbox
        .broker()
        .publish(
            AmqpMessage.to("several")
                .id("several")
                .body(body)
                .header("x-delay", "10m")
                .header("x-opt-delivery-time", now.plusSeconds(2000).toEpochMilli())
                .visibleFrom(now.plusSeconds(1000))
                .visibleTo(now.plusSeconds(8000)));

    JsonNode record = sandbox.api().awaitByMessageId("several", "scheduled");
    assertThat(time(record, "visibleFrom")).isEqualTo(now.plusSeconds(3000));
    assertThat(time(record, "visibleTo")).isEqualTo(now.plusSeconds(8000));
  }

  @Test
  void aStartRoundsUpAndAnEndRoundsDown() {
    String id =
        sandbox
            .api()
            .schedule(
                Map.of(
                    "routingKey",
                    "rounded",
                    "payload",
                    1,
                    "visibleFrom",
                    "2090-01-03T09:00:00.1234567Z",
                    "visibleTo",
                    "2090-01-04T09:00:00.1239999Z"));

    assertThat(sandbox.api().get(id).path("visibleFrom").asText())
        .isEqualTo("2090-01-03T09:00:00.124Z");
    assertThat(sandbox.api().get(id).path("visibleTo").asText())
        .isEqualTo("2090-01-04T09:00:00.123Z");
  }

  @Test
  void aZonePlacesATimeThatHasNoOffset() {
    sandbox
        .broker()
        .publish(
            AmqpMessage.to("zoned")
                .id("zoned")
                .header("x-visible-from", "2090-01-03T10:00:00")
                .header("x-visible-zone", "Europe/Berlin"));

    JsonNode record = sandbox.api().awaitByMessageId("zoned", "scheduled");
    assertThat(record.path("visibleFrom").asText()).isEqualTo("2090-01-03T09:00:00Z");
  }

  @Test
  void aWindowInARestPayloadCounts() {
    Instant start = inSeconds(3600);

    String id =
        sandbox
            .api()
            .schedule(
                Map.of(
                    "routingKey",
                    "in-payload",
                    "payload",
                    Map.of("visibility", Map.of("from", start))));

    assertThat(time(sandbox.api().get(id), "visibleFrom")).isEqualTo(start);
  }

  @Test
  void aWindowThatIsClosedOnArrivalOrBeforeTheDelayEndsIsExpired() {
    Inbox inbox = sandbox.broker().inbox("closed");

    sandbox
        .broker()
        .publish(
            AmqpMessage.to("closed").id("closed").visibleTo(inSeconds(-1)),
            AmqpMessage.to("closed")
                .id("outlasted")
                .header("x-delay", "2h")
                .visibleTo(inSeconds(3600)),
            AmqpMessage.to("closed")
                .id("open")
                .visibleFrom(inSeconds(-60))
                .visibleTo(inSeconds(3600)));

    assertThat(sandbox.api().awaitByMessageId("closed", "expired").path("reason").asText())
        .isNotBlank();
    assertThat(sandbox.api().awaitByMessageId("outlasted", "expired").path("reason").asText())
        .isNotBlank();
    assertThat(inbox.awaitOne().messageId()).isEqualTo("open");
  }

  @Test
  void aReleasedMessageDoesNotWaitInAQueueBeyondItsEnd() {
    sandbox
        .broker()
        .onChannel(channel -> {
          channel.queueDeclare("unread", true, false, false, null);
          return channel.queueBind("unread", Broker.OUTBOUND, "unread");
        });
    Instant end = inSeconds(5);
    sandbox.broker().publish(AmqpMessage.to("unread").id("unread").visibleTo(end));
    sandbox.api().awaitByMessageId("unread", "delivered");

    Wait.until(
        "the broker to drop it",
        () -> sandbox.broker().queue("unread").orElseThrow().getMessageCount() == 0);

    assertThat(Instant.now()).isAfterOrEqualTo(end.minusMillis(100));
  }

  private static Instant time(JsonNode record, String field) {
    return Instant.parse(record.required(field).asText());
  }
}
