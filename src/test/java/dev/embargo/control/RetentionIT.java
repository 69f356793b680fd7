package dev.embargo.control;

import static dev.embargo.harness.Wait.inSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Http;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import java.time.Instant;
import java.util.Collections;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;

@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class RetentionIT {
  @RegisterExtension
  static final Sandbox sandbox =
      Sandbox.withService(service ->
          service.env("EMBARGO_RETENTION", "100ms").env("EMBARGO_RETRY_GIVE_UP_AFTER", "0s"));

  @Test
  @Order(1)
  void whatHasEndedIsForgottenUnlessItAwaitsAPersonOrItsClosingEvent() {
    Http http = sandbox.http();
    Inbox inbox = sandbox.broker().inbox("bound");
    RestMessage message = RestMessage.to("bound");
    sandbox
        .broker()
        .publish(
            AmqpMessage.to("bound").id("rejected").header("x-delay", "soon"),
            AmqpMessage.to("bound").id("expired").visibleTo(inSeconds(-1)));
    sandbox.api().awaitByMessageId("rejected", "rejected");
    sandbox.api().await(http.schedule(RestMessage.to("unbound").id("failed")), "failed");
    sandbox
        .api()
        .await(
            http.schedule(message.id("open").visibleTo(inSeconds(3600)).with("onClose", "bound")),
            "delivered");
    String edited = http.schedule(message.id("replaced").key("k").waiting());
    http.patch("/messages/" + edited, Map.of("payloadText", "edited")).expect(200);
    http.schedule(message.id("scheduled").key("k"));
    // More than one step of the purge takes.
    http.post("/messages/batch", Collections.nCopies(2_100, message)).expect(200);
    inbox.await(2_101);

    Wait.until(
        "the purge",
        () -> sandbox.database().number("SELECT count(*) FROM scheduled_message") <= 5);

    assertThat(http.get("/messages").expect(200).findValuesAsText("messageId"))
        .containsExactlyInAnyOrder("rejected", "failed", "open", "open:close", "scheduled");
    http.get("/messages/" + edited).expect(404);
    assertThat(sandbox.database().number("SELECT count(*) FROM outcome")).isEqualTo(3);
    assertThat(
            sandbox
                .database()
                .number(
                    "SELECT count(*) FROM message_event WHERE message_id = ?",
                    Long.parseLong(edited)))
        .isZero();
    JsonNode counts = http.get("/stats").expect(200).required("counts");
    assertThat(
            Stream.of("scheduled", "delivered", "expired", "replaced", "failed", "rejected")
                .map(state -> counts.required(state).asInt()))
        .containsExactly(2, 1, 0, 0, 1, 1);
  }

  @Test
  @Order(2)
  void aKeyRemembersItsStartAndItsCorrectionPastTheRetention() {
    Http http = sandbox.http();
    Inbox inbox = sandbox.broker().inbox("bound");
    Instant tomorrow = inSeconds(86_400);
    http.schedule(RestMessage.to("bound").key("secret").visibleFrom(tomorrow));
    http.delete("/keys/secret").expect(200);
    String failed = http.schedule(RestMessage.to("unbound").key("mended"));
    sandbox.api().await(failed, "failed");
    String correction = http.schedule(RestMessage.to("bound").key("mended"));
    sandbox.api().await(correction, "delivered");
    String last = http.schedule(RestMessage.to("bound").key("plain").id("last"));
    inbox.await("last");
    Wait.until("the purge", () -> http.get("/messages/" + last).status() == 404);

    JsonNode retries =
        http.post("/messages/retry", Map.of("filter", Map.of("key", "mended"))).expect(200);
    JsonNode secret = http.post("/messages", RestMessage.to("bound").key("secret")).expect(201);

    assertThat(retries.required("changed").asInt()).isZero();
    assertThat(secret.required("visibleFrom").asText()).isEqualTo(tomorrow.toString());
    http.delete("/messages/" + failed).expect(200);
    Wait.until(
        "the correction to be forgotten",
        () -> http.get("/messages/" + correction).status() == 404);
  }
}
