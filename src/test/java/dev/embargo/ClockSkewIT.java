package dev.embargo;

import static dev.embargo.harness.Wait.inSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Arrival;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Replica;
import dev.embargo.harness.Sandbox;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Map;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClockSkewIT {
  @RegisterExtension static final Sandbox sandbox = Sandbox.withoutService();

  @ParameterizedTest
  @ValueSource(ints = {5, -5})
  void aReplicaWhoseClockIsMinutesOffReleasesByTheDatabasesClock(int minutes) {
    Replica skewed =
        sandbox
            .newReplica()
            .withClockOff(Duration.ofMinutes(minutes))
            .env("QUARKUS_LOG_CONSOLE_FORMAT", "%d{yyyy-MM-dd'T'HH:mm:ssXXX} %p %s%e%n")
            .start();
    assertThat(Duration.between(Instant.now(), clockOf(skewed)).minusMinutes(minutes).abs())
        .isLessThan(Duration.ofMinutes(2));
    Inbox inbox = sandbox.broker().inbox("skew");
    Instant start = inSeconds(2);
    Instant end = start.plusSeconds(120);

    sandbox
        .broker()
        .publish(
            AmqpMessage.to("skew").id("closed" + minutes).visibleTo(inSeconds(-1)),
            AmqpMessage.to("skew").id("delay").header("x-delay", 2000),
            AmqpMessage.to("skew").id("window").visibleFrom(start).visibleTo(end));
    skewed
        .api()
        .schedule(
            Map.of(
                "routingKey",
                "skew",
                "messageId",
                "rest",
                "payload",
                1,
                "delay",
                "2s",
                "visibleTo",
                end));

    assertThat(inbox.await(3))
        .allSatisfy(arrival -> assertThat(arrival.dueAt()).isBetween(start, arrival.at()))
        .extracting(Arrival::messageId)
        .containsExactlyInAnyOrder("delay", "window", "rest");
    assertThat(Long.parseLong(inbox.await("window").properties().getExpiration()))
        .isBetween(1L, 120_000L);
    skewed.api().awaitByMessageId("closed" + minutes, "expired");
  }

  /** The time on its latest log line, which shows that its clock really is wrong. */
  private static Instant clockOf(Replica replica) {
    String line =
        replica
            .log()
            .lines()
            .filter(text -> text.matches("\\d{4}-\\d\\d-\\d\\dT.*"))
            .reduce((a, b) -> b)
            .orElseThrow();
    return OffsetDateTime.parse(line.substring(0, line.indexOf(' '))).toInstant();
  }
}
