package dev.embargo.control;

import static dev.embargo.harness.Wait.inSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Arrival;
import dev.embargo.harness.Fault;
import dev.embargo.harness.Http;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A correction that says nothing of its start never lifts the embargo of its key. */
class CorrectionsIT {
  @RegisterExtension
  static final Sandbox sandbox =
      Sandbox.withService(service ->
          service
              .env("EMBARGO_SOURCES_INTAKE_KEY", "/story")
              .env("EMBARGO_SOURCES_FEED_EXCHANGE", "amq.topic")
              .env("EMBARGO_SOURCES_FEED_ROUTING_KEYS", "read.#")
              .env("EMBARGO_ALLOWED_EXCHANGES", "amq.topic"));

  private final Http http = sandbox.http();
  private final Instant tomorrow = inSeconds(86_400);

  @Test
  void itKeepsTheStartOfACancelledMessage() {
    http.schedule(RestMessage.to("story").key("cancelled").visibleFrom(tomorrow));
    http.delete("/keys/cancelled").expect(200);

    assertWaitsUntilTomorrow(
        sandbox.api().get(http.schedule(RestMessage.to("story").key("cancelled"))));
  }

  @Test
  void itKeepsTheStartOfARejectedMessage() {
    sandbox
        .broker()
        .publish(
            keyed("rejected")
                .id("barred")
                .visibleFrom(tomorrow)
                .header("x-target-exchange", "elsewhere"));
    assertThat(sandbox.api().awaitByMessageId("barred", "rejected").path("code").asText())
        .isEqualTo("exchange-not-allowed");

    assertWaitsUntilTomorrow(
        sandbox.api().get(http.schedule(RestMessage.to("story").key("rejected"))));
  }

  @Test
  void itIsRejectedUntilAStartThatCouldNotBeReadIsMended() {
    sandbox
        .broker()
        .publish(
            keyed("unread").id("unread").header("x-visible-from", "tomorrow"),
            keyed("unread").id("blind"));
    JsonNode blind = sandbox.api().awaitByMessageId("blind", "rejected");
    assertThat(blind.path("code").asText()).isEqualTo("start-unknown");
    assertThat(
            http.post("/messages", RestMessage.to("story").key("unread"))
                .expect(400)
                .path("code")
                .asText())
        .isEqualTo("start-unknown");
    String retry = "/messages/" + blind.required("id").asText() + "/retry";
    http.post(retry).expect(400);

    http.patch(
            "/messages/"
                + sandbox.api().awaitByMessageId("unread", "rejected").required("id").asText(),
            Map.of("visibleFrom", tomorrow))
        .expect(200);

    assertWaitsUntilTomorrow(http.post(retry).expect(200));
  }

  @Test
  void aDelayOfZeroMeansNowAndANegatedOneSaysNothing() {
    Inbox inbox = sandbox.broker().inbox("story");
    for (String key : List.of("amqp", "rest", "edit")) {
      http.schedule(RestMessage.to("story").key(key).id("first-" + key).visibleFrom(tomorrow));
    }
    String edited = "/messages/" + http.get("/keys/edit").expect(200).required("id").asText();
    sandbox.broker().publish(keyed("amqp").id("negated").header("x-delay", -5000));
    assertWaitsUntilTomorrow(sandbox.api().awaitByMessageId("negated", "scheduled"));
    assertWaitsUntilTomorrow(http.patch(edited, Map.of("delay", "-5s")).expect(200));

    sandbox.broker().publish(keyed("amqp").id("amqp").header("x-delay", 0));
    http.schedule(RestMessage.to("story").key("rest").id("rest").with("delay", 0));
    http.patch(edited, Map.of("delay", 0)).expect(200);

    inbox.awaitAll(Set.of("amqp", "rest", "first-edit"));
  }

  @Test
  void aConsumersRetryOfWhatWasDeliveredDoesNotReplaceTheCorrection() {
    Inbox inbox = sandbox.broker().inbox("retried");
    AmqpMessage story = AmqpMessage.to("retried").body("{\"story\": \"budget\"}");
    sandbox.broker().publish(story.id("v1"));
    Arrival delivered = inbox.awaitOne();

    sandbox
        .broker()
        .publish(
            story.id("v2").visibleFrom(tomorrow),
            AmqpMessage.copyOf(delivered).header("x-delay", 1));

    inbox.await(2);
    assertWaitsUntilTomorrow(sandbox.api().awaitByMessageId("v2", "scheduled"));
  }

  @Test
  void itKeepsTheStartThatARescheduleGaveWhileItWaitedForTheLock() throws Exception {
    String first = http.schedule(RestMessage.to("story").key("raced").waiting());
    CompletableFuture<Http.Reply> reschedule;
    CompletableFuture<String> correction;
    try (Fault stall = sandbox.database().blockWrites("message_event")) {
      reschedule =
          CompletableFuture.supplyAsync(
              () ->
                  http.post(
                      "/messages/reschedule",
                      Map.of("filter", Map.of("key", "raced"), "visibleFrom", tomorrow)),
              task -> new Thread(task).start());
      sandbox.database().awaitBlockedWriter();
      correction =
          CompletableFuture.supplyAsync(
              () -> http.schedule(RestMessage.to("story").key("raced")),
              task -> new Thread(task).start());
      Wait.until("both to wait", () -> sandbox.database().blockedWriters() >= 2);
    }

    reschedule.get().expect(200);
    assertWaitsUntilTomorrow(sandbox.api().get(correction.get()));
    assertThat(http.state(first)).isEqualTo("replaced");
  }

  @Test
  void aClosingEventMayNotLeadBackIntoEmbargo() {
    RestMessage story =
        RestMessage.to("story").waiting().visibleTo(tomorrow).with("onClose", "read.again");
    String path = "/messages/" + http.schedule(story.key("looping"));

    assertThat(
            List.of(
                http.post("/messages", story.with("exchange", "amq.topic")),
                http.post(
                    "/messages",
                    RestMessage.to("story").key("looping").with("exchange", "amq.topic")),
                http.patch(path, Map.of("exchange", "amq.topic"))))
        .extracting(reply -> reply.expect(400).path("code").asText())
        .containsOnly("loop");
  }

  private void assertWaitsUntilTomorrow(JsonNode record) {
    assertThat(record.path("state").asText()).isEqualTo("scheduled");
    assertThat(record.path("visibleFrom").asText()).isEqualTo(tomorrow.toString());
  }

  private static AmqpMessage keyed(String key) {
    return AmqpMessage.to("story").header("x-schedule-key", key);
  }
}
