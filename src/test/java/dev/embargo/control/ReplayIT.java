package dev.embargo.control;

import static dev.embargo.harness.Wait.inSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.harness.Arrival;
import dev.embargo.harness.Http;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sending again what was delivered, and undoing a cancel. */
class ReplayIT {
  @RegisterExtension
  static final Sandbox sandbox =
      Sandbox.withService(service -> service.env("EMBARGO_RETRY_GIVE_UP_AFTER", "0s"));

  private final Http http = sandbox.http();

  @Test
  void aReplayIsANewRecordWithTheSameContentAndEnd() {
    Inbox inbox = sandbox.broker().inbox("once");
    Instant end = inSeconds(3600);
    String original =
        delivered(RestMessage.to("once").id("m").key("once").body("text").visibleTo(end));

    JsonNode replay = http.post("/messages/" + original + "/replay").expect(201);
    inbox.await(2);
    http.post("/messages/" + original + "/replay", Map.of("newMessageId", true)).expect(201);

    assertThat(replay.path("replays").asText()).isEqualTo(original);
    assertThat(replay.path("visibleTo").asText()).isEqualTo(end.toString());
    List<Arrival> arrivals = inbox.await(3);
    assertThat(arrivals).extracting(Arrival::text).containsOnly("text");
    assertThat(arrivals)
        .extracting(arrival -> arrival.messageId().equals("m"))
        .containsExactly(true, true, false);
    assertThat(arrivals)
        .extracting(arrival -> arrival.header("x-embargo-replays"))
        .containsExactly(null, original, original);
    assertThat(http.get("/keys/once").expect(200).path("id").asText()).isEqualTo(original);
    assertThat(sandbox.api().get(original).findValuesAsText("event")).contains("replayed");
  }

  @ParameterizedTest
  @ValueSource(strings = {"routingKey", "correlationId"})
  void aBulkReplayKeepsTheFirstOrderAndHappensOnce(String field) {
    int many = 1_500;
    Inbox inbox = sandbox.broker().inbox(field);
    Instant past = inSeconds(-3600);
    String earlier = delivered(RestMessage.to(field).with("correlationId", field));
    Instant since = Instant.parse(sandbox.api().get(earlier).required("endedAt").asText());
    pause(field, true);
    http.post(
            "/messages/batch",
            IntStream.range(0, many)
                .mapToObj(i ->
                    RestMessage.to(field)
                        .id("" + i)
                        .with("correlationId", field)
                        .visibleFrom(past.minusSeconds(i)))
                .toList())
        .expect(200);
    pause(field, false);
    Wait.until(
        "the records",
        () ->
            sandbox.api().list(Map.of("routingKey", field, "state", "delivered")).size()
                == many + 1);
    Map<String, Object> request = Map.of("filter", Map.of(field, field, "endedAfter", since));

    JsonNode report = http.post("/messages/replay", request).expect(200);

    assertThat(report.required("changed").asInt()).isEqualTo(many);
    List<String> ids = inbox.await(2 * many + 1).stream().map(Arrival::messageId).toList();
    assertThat(ids.subList(many + 1, ids.size())).isEqualTo(ids.subList(1, many + 1));
    assertThat(http.post("/messages/replay", request).expect(200).required("changed").asInt())
        .isZero();
  }

  @Test
  void whatWasCorrectedTakenDownOrClosedIsNotReplayed() {
    sandbox.broker().inbox("gone.*");
    RestMessage story = RestMessage.to("gone.sent");
    String corrected = delivered(story.key("corrected"));
    http.schedule(story.key("corrected").waiting());
    String takenDown = delivered(story.with("onClose", "gone.closed"));
    http.delete("/messages/" + takenDown).expect(200);
    Instant end = inSeconds(3);
    String closed = delivered(story.visibleTo(end));
    Wait.untilPast(end);

    assertThat(
            Stream.of(corrected, takenDown, closed, http.schedule(story.waiting()))
                .map(id -> http.post("/messages/" + id + "/replay").status()))
        .containsExactly(409, 409, 422, 409);
  }

  @Test
  void aReplayThatWaitsEndsWhenItsOriginalIsCorrectedOrTakenDown() {
    sandbox.broker().inbox("held.*");
    RestMessage story =
        RestMessage.to("held.sent").with("onClose", "held.closed").visibleTo(inSeconds(3600));
    List<String> originals = List.of(delivered(story.key("held")), delivered(story));
    pause("held.sent", true);
    List<String> replays =
        originals.stream()
            .map(id -> http.post("/messages/" + id + "/replay").expect(201).required("id").asText())
            .toList();
    http.patch("/messages/" + replays.get(0), Map.of("visibleTo", inSeconds(7200))).expect(400);
    assertThat(replays).map(http::state).containsOnly("scheduled");

    http.schedule(story.key("held"));
    http.delete("/messages/" + originals.get(1)).expect(200);

    assertThat(replays).map(http::state).containsOnly("replaced");
  }

  @Test
  void aCancelIsUndoneWhileItsKeyHasNoLaterMessage() {
    Instant start = inSeconds(3600);
    RestMessage message = RestMessage.to("undone").visibleFrom(start);
    String mistaken = http.schedule(message.key("mistaken"));
    String outdated = http.schedule(message.key("outdated"));
    String discarded = http.schedule(RestMessage.to("undone"));
    sandbox.api().await(discarded, "failed");
    http.post("/messages/cancel", Map.of("filter", Map.of("routingKey", "undone"))).expect(200);
    http.delete("/messages/" + discarded).expect(200);
    http.schedule(message.key("outdated"));

    JsonNode report =
        http.post("/messages/restore", Map.of("filter", Map.of("routingKey", "undone")))
            .expect(200);

    assertThat(report.required("changed").asInt()).isEqualTo(2);
    assertThat(sandbox.api().await(mistaken, "scheduled").path("visibleFrom").asText())
        .isEqualTo(start.toString());
    assertThat(sandbox.api().await(discarded, "failed").path("code").asText())
        .isEqualTo("unroutable");
    http.post("/messages/" + outdated + "/restore").expect(409);
    assertThat(http.delete("/messages/" + mistaken).expect(200).path("mayHaveLeft").asBoolean())
        .isFalse();
    assertThat(http.post("/messages/" + mistaken + "/restore").expect(200).path("state").asText())
        .isEqualTo("scheduled");
  }

  @Test
  void aListFindsMessagesOfEveryStateByWhenTheyEnded() {
    sandbox.broker().inbox("ended.*");
    List<String> ids = new ArrayList<>();
    for (int i = 0; i < 2; i++) {
      ids.add(delivered(RestMessage.to("ended.sent")));
      ids.add(
          delivered(
              RestMessage.to("ended.sent")
                  .with("onClose", "ended.closed")
                  .visibleTo(inSeconds(3600))));
      ids.add(
          sandbox
              .api()
              .await(http.schedule(RestMessage.to("unbound")), "failed")
              .required("id")
              .asText());
    }
    String after = sandbox.api().get(ids.get(0)).required("endedAt").asText();
    String before = sandbox.api().get(ids.get(5)).required("endedAt").asText();

    assertThat(sandbox.api().list(Map.of("endedAfter", after, "endedBefore", before, "limit", 3)))
        .extracting(record -> record.required("id").asText())
        .containsExactly(ids.get(4), ids.get(3), ids.get(2), ids.get(1));
  }

  @Test
  void aFailedClosingEventCanBeRetriedUntilACorrectionIsDelivered() {
    sandbox.broker().inbox("up.sent");
    RestMessage story = RestMessage.to("up.sent").key("up").with("onClose", "up.closed");
    String closingEvent = sandbox.api().get(delivered(story)).required("closingEvent").asText();
    http.schedule(story.waiting());
    http.delete("/keys/up").expect(200);
    sandbox.api().await(closingEvent, "failed");
    Inbox inbox = sandbox.broker().inbox("up.closed");

    http.post("/messages/" + closingEvent + "/retry").expect(200);

    inbox.awaitOne();
  }

  @Test
  void aReplayedClosingEventDoesNotRemoveALaterStory() {
    sandbox.broker().inbox("next.*");
    RestMessage story = RestMessage.to("next.sent").key("next").with("onClose", "next.closed");
    String closingEvent =
        http.delete("/messages/" + delivered(story)).expect(200).required("closingEvent").asText();
    sandbox.api().await(closingEvent, "delivered");
    pause("next.closed", true);
    String replay =
        http.post("/messages/" + closingEvent + "/replay").expect(201).required("id").asText();

    delivered(story);

    assertThat(http.state(replay)).isEqualTo("replaced");
    http.post("/messages/" + closingEvent + "/replay").expect(409);
  }

  @Test
  void noReplayLeavesAfterAClosingEventThatWasBroughtForward() {
    sandbox.broker().inbox("sooner.*");
    String story =
        delivered(
            RestMessage.to("sooner.sent")
                .with("onClose", "sooner.closed")
                .visibleTo(inSeconds(3600)));
    String closingEvent = "/messages/" + sandbox.api().get(story).required("closingEvent").asText();
    pause("sooner.sent", true);
    String before = http.post("/messages/" + story + "/replay").expect(201).required("id").asText();
    Instant end = inSeconds(600);

    http.patch(closingEvent, Map.of("visibleFrom", end)).expect(200);

    String after = http.post("/messages/" + story + "/replay").expect(201).required("id").asText();
    assertThat(List.of(before, after))
        .map(id -> sandbox.api().get(id).required("visibleTo").asText())
        .containsOnly(end.toString());
    http.post(closingEvent + "/release").expect(200);
    assertThat(List.of(before, after)).map(http::state).containsOnly("replaced");
  }

  private String delivered(RestMessage message) {
    return sandbox.api().await(http.schedule(message), "delivered").required("id").asText();
  }

  private void pause(String routingKey, boolean paused) {
    http.put("/destinations?routingKey=" + routingKey, Map.of("paused", paused)).expect(200);
  }
}
