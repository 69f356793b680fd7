package dev.embargo.control;

import static dev.embargo.harness.Wait.inSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Fault;
import dev.embargo.harness.Http;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Cancels, edits and retries where they meet take-downs, rejections and schedules. */
class SecondThoughtsIT {
  @RegisterExtension
  static final Sandbox sandbox =
      Sandbox.withService(service -> service.env("EMBARGO_RETRY_GIVE_UP_AFTER", "1ms"));

  private final Http http = sandbox.http();

  @Test
  void aBulkActionLeavesATakeDownAloneUnlessItIsNamed() {
    sandbox.broker().inbox("spared.*");
    String story = http.schedule(story("spared").with("correlationId", "spared"));
    sandbox.api().await(story, "delivered");

    for (String action : List.of("cancel", "release")) {
      assertThat(changedBy(action, Map.of("correlationId", "spared"))).isZero();
    }

    sandbox.api().awaitByMessageId("spared:close", "scheduled");
    assertThat(changedBy("cancel", Map.of("correlationId", "spared", "type", "embargo.closed")))
        .isOne();
  }

  @Test
  void aFailedTakeDownIsNotRetriedOverACorrection() {
    sandbox.broker().inbox("corrected.sent");
    sandbox.api().await(http.schedule(story("corrected").key("corrected")), "delivered");
    http.delete("/keys/corrected").expect(200);
    String takeDown = idOf("corrected:close", "failed");
    http.post("/messages/" + takeDown + "/retry").expect(200);
    sandbox.api().await(takeDown, "failed");

    sandbox
        .api()
        .await(http.schedule(RestMessage.to("corrected.sent").key("corrected")), "delivered");

    http.post("/messages/" + takeDown + "/retry").expect(409);
  }

  @Test
  void aCancelDiscardsWhatWasRejectedBeforeItAndNothingAfterIt() {
    AmqpMessage bad =
        AmqpMessage.to("bad").header("x-schedule-key", "bad").header("x-delay", "soon");
    sandbox.broker().publish(bad.id("long-before"));
    idOf("long-before", "rejected");

    sandbox
        .broker()
        .publish(
            bad.id("before"),
            AmqpMessage.to("bad").header("x-schedule-cancel", "bad"),
            bad.id("after"));

    String after = idOf("after", "rejected");
    idOf("long-before", "cancelled");
    idOf("before", "cancelled");
    assertThat(http.state(after)).isEqualTo("rejected");
    assertThat(http.delete("/keys/bad").expect(200).path("id").asText()).isEqualTo(after);
    assertThat(http.state(after)).isEqualTo("cancelled");
  }

  @Test
  void aMessageThatWasTriedMayHaveLeftEvenIfItsStartIsMovedAhead() {
    String id = http.schedule(RestMessage.to("unbound"));
    sandbox.api().await(id, "failed");
    http.patch("/messages/" + id, Map.of("visibleFrom", inSeconds(3600))).expect(200);
    http.post("/messages/" + id + "/retry").expect(200);

    assertThat(http.delete("/messages/" + id).expect(200).path("mayHaveLeft").asBoolean()).isTrue();
  }

  @Test
  void aNewBodyIsReadInTheZoneOfItsMessage() {
    String body = "{\"visibility\": {\"from\": \"2080-01-0%dT09:00:00\"}}";
    sandbox
        .broker()
        .publish(
            AmqpMessage.to("zoned")
                .id("zoned")
                .header("X-Visible-Zone", "America/New_York")
                .body(body.formatted(3)));

    JsonNode edited =
        http.patch(
                "/messages/" + idOf("zoned", "scheduled"), Map.of("payloadText", body.formatted(4)))
            .expect(200);

    assertThat(edited.path("visibleFrom").asText()).isEqualTo("2080-01-04T14:00:00Z");
  }

  @Test
  void anOccurrenceThatWasReleasedEarlyIsNotMadeAgainByAChange() {
    Inbox inbox = sandbox.broker().inbox("tick");
    JsonNode saved = http.put("/schedules/tick", every9Seconds("first")).expect(201);
    String messageId = "tick@" + saved.required("nextTimes").get(0).asText();
    http.post("/messages/release", Map.of("filter", Map.of("messageId", messageId))).expect(200);
    inbox.await(messageId);

    http.put("/schedules/tick", every9Seconds("second")).expect(200);
    http.post("/schedules/tick/pause").expect(200);
    http.post("/schedules/tick/resume").expect(200);

    assertThat(sandbox.api().list(Map.of("messageId", messageId))).hasSize(1);
    http.delete("/schedules/tick").expect(200);
  }

  @Test
  void aScheduleWhoseMessageHasBecomeInvalidIsPausedWithTheReason() {
    http.put("/schedules/barred", Map.of("every", "1s", "message", RestMessage.to("barred")))
        .expect(201);

    // As if the exchange had been allowed when the schedule was saved.
    sandbox
        .database()
        .execute(
            "update recurring_schedule set message = ? where name = 'barred'",
            "{\"exchange\": \"elsewhere\", \"routingKey\": \"barred\", \"payload\": 1}");

    Wait.untilAsserted(
        () ->
            assertThat(http.get("/schedules/barred").expect(200).path("reason").asText())
                .contains("exchange"));
    assertThat(sandbox.api().list(Map.of("routingKey", "barred", "state", "rejected"))).isEmpty();
  }

  @Test
  void aRoundWritesItsTakeDownWhileEveryOtherConnectionWaitsForALock() {
    Inbox inbox = sandbox.broker().inbox("crowded.*");
    String wanted = http.schedule(RestMessage.to("wanted").waiting());
    ExecutorService callers = Executors.newCachedThreadPool();
    try (Fault crowd = sandbox.database().lockTimer(wanted)) {
      try (Fault round =
          sandbox.database().lockTimer(http.schedule(story("crowded").visibleFrom(inSeconds(3))))) {
        sandbox.database().awaitBlockedWriter();
        Collections.nCopies(19, wanted)
            .forEach(id -> callers.execute(() -> http.delete("/messages/" + id)));
        Wait.until("the pool to be used up", () -> sandbox.database().blockedWriters() >= 18);
      }

      inbox.await("crowded");
      assertThat(sandbox.database().blockedWriters()).isGreaterThanOrEqualTo(17);
    } finally {
      callers.shutdown();
    }
  }

  private static Map<String, Object> every9Seconds(String body) {
    return Map.of("every", "9s", "message", RestMessage.to("tick").body(body));
  }

  private static RestMessage story(String name) {
    return RestMessage.to(name + ".sent")
        .id(name)
        .with("onClose", name + ".closed")
        .visibleTo(inSeconds(3600));
  }

  private static String idOf(String messageId, String state) {
    return sandbox.api().awaitByMessageId(messageId, state).required("id").asText();
  }

  private int changedBy(String action, Map<String, String> filter) {
    return http.post("/messages/" + action, Map.of("filter", filter))
        .expect(200)
        .required("changed")
        .asInt();
  }
}
