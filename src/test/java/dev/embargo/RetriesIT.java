package dev.embargo;

import static dev.embargo.harness.Wait.inSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Arrival;
import dev.embargo.harness.Broker;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What happens to a message that its destination does not take. */
class RetriesIT {
  @RegisterExtension
  static final Sandbox sandbox =
      Sandbox.withService(
          service -> service.env("EMBARGO_ALLOWED_EXCHANGES", "embargo.outbound,late.*"));

  @Test
  void withNoQueueBoundItStaysScheduledAndIsDeliveredOnceOneIs() {
    Instant sent = Instant.now();
    String id = sandbox.api().schedule(Map.of("routingKey", "unbound", "payload", 1));

    JsonNode waiting = awaitAttempts(id, 3);
    assertThat(Duration.between(sent, Instant.now()))
        .as("1 s and 2 s of back-off")
        .isGreaterThanOrEqualTo(Duration.ofSeconds(3));
    assertThat(waiting.path("state").asText()).isEqualTo("scheduled");
    assertThat(waiting.path("reason").asText()).containsIgnoringCase("queue");

    assertThat(sandbox.broker().inbox("unbound").awaitOne().header("x-embargo-id")).isEqualTo(id);
    sandbox.api().await(id, "delivered");
  }

  @Test
  void aMessageThatNoQueueEverTakesExpiresAtItsEnd() {
    Instant end = inSeconds(4);
    String id =
        sandbox.api().schedule(Map.of("routingKey", "never-bound", "payload", 1, "visibleTo", end));

    JsonNode record = sandbox.api().await(id, "expired");

    assertThat(record.path("reason").asText()).isNotBlank();
  }

  @Test
  void aMissingExchangeNeitherHoldsUpNorRepeatsItsNeighbours() {
    Inbox neighbours = sandbox.broker().inbox("neighbour.*");
    Instant start = inSeconds(2);
    List<AmqpMessage> messages = new ArrayList<>();
    for (int i = 0; i < 200; i++) {
      messages.add(AmqpMessage.to("neighbour." + i % 40).id("neighbour-" + i).visibleFrom(start));
    }
    messages.add(
        100,
        AmqpMessage.to("orphan")
            .id("orphan")
            .visibleFrom(start)
            .header("x-target-exchange", "late.comer"));
    sandbox.broker().publish(messages);

    String id = sandbox.api().awaitByMessageId("orphan", "scheduled").path("id").asText();
    assertThat(awaitAttempts(id, 2).path("reason").asText()).containsIgnoringCase("exchange");
    neighbours.await(200);

    sandbox.broker().onChannel(channel -> channel.exchangeDeclare("late.comer", "topic"));
    assertThat(sandbox.broker().inbox("late.comer", "#").awaitOne().messageId())
        .isEqualTo("orphan");
    assertThat(neighbours.messageIds()).hasSize(200).doesNotHaveDuplicates();
  }

  @Test
  void aFullQueueGetsTheMessageOnceItHasRoom() {
    sandbox
        .broker()
        .onChannel(channel -> {
          channel.queueDeclare(
              "full",
              true,
              false,
              false,
              Map.of("x-max-length", 1, "x-overflow", "reject-publish"));
          return channel.queueBind("full", Broker.OUTBOUND, "full");
        });
    sandbox.broker().publish(AmqpMessage.to("full").via(Broker.OUTBOUND).id("filler"));
    String id =
        sandbox.api().schedule(Map.of("routingKey", "full", "messageId", "refused", "payload", 1));

    JsonNode waiting = awaitAttempts(id, 1);
    assertThat(waiting.path("state").asText()).isEqualTo("scheduled");
    assertThat(waiting.path("reason").asText()).isNotBlank();

    assertThat(sandbox.broker().consume("full").await(2))
        .extracting(Arrival::messageId)
        .containsExactly("filler", "refused");
    sandbox.api().await(id, "delivered");
  }

  @Test
  void outputThatIsBoundBackIntoTheIntakeIsRejectedAsALoop() {
    sandbox
        .broker()
        .onChannel(channel -> channel.exchangeBind(Broker.INTAKE, Broker.OUTBOUND, "circle"));

    sandbox.broker().publish(AmqpMessage.to("circle").id("circle"));

    Wait.untilAsserted(() ->
        assertThat(sandbox.api().list(Map.of("messageId", "circle")))
            .extracting(record -> record.path("state").asText())
            .containsExactlyInAnyOrder("delivered", "rejected"));
    JsonNode rejected =
        sandbox.api().list(Map.of("messageId", "circle", "state", "rejected")).get(0);
    assertThat(rejected.path("reason").asText()).containsIgnoringCase("loop");
  }

  @Test
  void aStoredRowThatCannotBeDecodedFailsAlone() {
    Instant start = inSeconds(3);
    List<String> ids =
        Stream.of("before", "damaged", "after")
            .map(name ->
                sandbox
                    .api()
                    .schedule(
                        Map.of(
                            "routingKey",
                            "rows",
                            "messageId",
                            name,
                            "payload",
                            1,
                            "visibleFrom",
                            start)))
            .toList();
    sandbox
        .database()
        .execute(
            "UPDATE scheduled_message SET envelope = '\\xffff01' WHERE message_id = 'damaged'");

    // Bound only now, so that the row cannot leave before it is damaged.
    Inbox inbox = sandbox.broker().inbox("rows");

    assertThat(sandbox.api().await(ids.get(1), "failed").path("reason").asText()).isNotBlank();
    assertThat(inbox.await(2))
        .extracting(Arrival::messageId)
        .containsExactlyInAnyOrder("before", "after");
  }

  @Test
  void aRetryingMessageThatGetsALaterStartIsNoLongerReleasedWithItsCause() {
    String id = sandbox.api().schedule(RestMessage.to("put-off"));
    Wait.until("a refusal", () -> sandbox.api().get(id).has("code"));

    JsonNode moved = sandbox.http().patch("/messages/" + id, Map.of("delay", "7d")).expect(200);

    assertThat(moved.has("code")).isFalse();
    assertThat(sandbox.database().number("select count(code) from timer where id = " + id))
        .isZero();
    sandbox.http().delete("/messages/" + id).expect(200);
  }

  private static JsonNode awaitAttempts(String id, int attempts) {
    Wait.until(
        attempts + " attempts", () -> sandbox.api().get(id).path("attempts").asInt() >= attempts);
    return sandbox.api().get(id);
  }
}
