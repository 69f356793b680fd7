package dev.embargo;

import static dev.embargo.harness.Wait.inSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Arrival;
import dev.embargo.harness.Broker;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Servers;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Date;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The few things that differ between a message as it came and as it leaves. */
class EnvelopeChangesIT {
  @RegisterExtension
  static final Sandbox sandbox =
      Sandbox.withService(service -> service.env("EMBARGO_ALLOWED_EXCHANGES", "*"));

  @Test
  void propertiesAndTypedHeadersAreAsTheyCame() {
    Map<String, Object> headers =
        Map.of(
            "byte",
            (byte) 1,
            "short",
            (short) 2,
            "int",
            3,
            "long",
            4L,
            "double",
            5.5,
            "decimal",
            new BigDecimal("6.25"),
            "bytes",
            new byte[] {0, -1},
            "text",
            "Zürich\0",
            "list",
            Arrays.asList(1, null, true),
            "table",
            Map.of("inner", 7L));
    AmqpMessage message =
        AmqpMessage.to("whole")
            .id("whole")
            .body(new byte[] {0, -1, 127})
            .headers(headers)
            .properties(p ->
                p.contentType("application/x-thing")
                    .contentEncoding("identity")
                    .priority(3)
                    .correlationId("c")
                    .replyTo("answers")
                    .type("thing")
                    .appId("shop")
                    .timestamp(Date.from(Instant.ofEpochSecond(1_700_000_000)))
                    .deliveryMode(2));
    Inbox inbox = sandbox.broker().inbox("whole");

    sandbox.broker().publish(message.via(Broker.OUTBOUND), message);

    Arrival direct = inbox.await(2).get(0);
    Arrival released = inbox.await(2).get(1);
    assertThat(released.body()).isEqualTo(direct.body());
    assertThat(released.properties().builder().headers(null).build())
        .isEqualTo(direct.properties().builder().headers(null).build());
    assertThat(released.headers())
        .containsAllEntriesOf(direct.headers())
        .hasSize(headers.size() + 2);
  }

  @Test
  void aBareMessageGainsOnlyAnIdPersistenceAndItsDueTime() {
    Arrival arrival = release(AmqpMessage.to("bare"));

    assertThat(arrival.messageId()).isNotBlank();
    assertThat(arrival.properties().builder().headers(null).messageId(null).build())
        .isEqualTo(new BasicProperties.Builder().deliveryMode(2).build());
    assertThat(arrival.headers()).containsOnlyKeys("x-embargo-id", "x-embargo-due-at");
  }

  @Test
  void theAddedHeadersNameTheRecordAndTheWindow() {
    Instant start = inSeconds(1);
    Instant end = inSeconds(3600);

    Arrival arrival =
        release(AmqpMessage.to("added").id("added").visibleFrom(start).visibleTo(end));

    assertThat(
            sandbox.api().get((String) arrival.header("x-embargo-id")).path("messageId").asText())
        .isEqualTo("added");
    assertThat(arrival.header("x-embargo-due-at")).isEqualTo(start.toEpochMilli());
    assertThat(arrival.header("x-embargo-expires-at")).isEqualTo(end.toEpochMilli());
    assertThat(arrival.header("x-visible-from")).isEqualTo(start.toString());
  }

  @Test
  void theTimeLeftBecomesTheTtlWhenItIsShorterThanTheMessagesOwn() {
    Instant start = inSeconds(1);
    Instant end = start.plusSeconds(600);

    Arrival arrival =
        release(
            AmqpMessage.to("left")
                .visibleFrom(start)
                .visibleTo(end)
                .properties(p -> p.expiration("3600000")));

    assertThat(Long.parseLong(arrival.properties().getExpiration()))
        .isBetween(end.toEpochMilli() - arrival.at().toEpochMilli() - 100, 600_000L);
  }

  @Test
  void aShorterTtlOfItsOwnCountsFromRelease() {
    Arrival arrival =
        release(
            AmqpMessage.to("own")
                .header("x-delay", 500)
                .visibleTo(inSeconds(3600))
                .properties(p -> p.expiration("60000")));

    assertThat(arrival.properties().getExpiration()).isEqualTo("60000");
  }

  @Test
  void anEndBeyondTheBrokersLongestTtlStillLeaves() {
    Instant end = inSeconds(0).plus(Duration.ofDays(50 * 365));

    assertThat(release(AmqpMessage.to("far").visibleTo(end)).header("x-embargo-expires-at"))
        .isEqualTo(end.toEpochMilli());
  }

  @Test
  void theUserIdMovesToAHeader() {
    String user = Servers.setting("RABBITMQ_USERNAME");

    Arrival arrival = release(AmqpMessage.to("user").properties(p -> p.userId(user)));

    assertThat(arrival.properties().getUserId()).isNull();
    assertThat(arrival.header("x-embargo-user-id")).isEqualTo(user);
  }

  @Test
  void theDelayIsNegatedAndKeepsItsType() {
    assertThat(release(AmqpMessage.to("int").header("x-delay", 100)).header("x-delay"))
        .isEqualTo(-100);
    assertThat(release(AmqpMessage.to("long").header("x-delay", 100L)).header("x-delay"))
        .isEqualTo(-100L);
  }

  @Test
  void headersAddressedToEmbargoAreObeyedAndRemoved() {
    Inbox inbox = sandbox.broker().inbox("amq.topic", "elsewhere");

    sandbox
        .broker()
        .publish(
            AmqpMessage.to("here")
                .headers(
                    Map.of(
                        "x-target-exchange",
                        "amq.topic",
                        "X-Target-Routing-Key",
                        "elsewhere",
                        "x-opt-delivery-delay",
                        100,
                        "x-schedule-key",
                        "addressed",
                        "x-tenant",
                        "acme")));

    assertThat(inbox.awaitOne().headers())
        .containsOnlyKeys("x-tenant", "x-embargo-id", "x-embargo-due-at");
  }

  @Test
  void aCcHeaderCannotNameAQueueThroughTheDefaultExchange() {
    Inbox target = sandbox.broker().inbox("unused");
    Inbox bystander = sandbox.broker().inbox("unused");

    sandbox
        .broker()
        .publish(
            AmqpMessage.to(target.queue())
                .header("x-target-exchange", "")
                .header("CC", List.of(bystander.queue())));

    assertThat(target.awaitOne().headers()).doesNotContainKey("CC");
    assertThat(bystander.arrivals()).isEmpty();
  }

  private static Arrival release(AmqpMessage message) {
    Inbox inbox = sandbox.broker().inbox("#");
    sandbox.broker().publish(message);
    return inbox.awaitOne();
  }
}
