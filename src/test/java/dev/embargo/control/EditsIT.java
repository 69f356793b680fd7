package dev.embargo.control;

import static dev.embargo.harness.Wait.inSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Arrival;
import dev.embargo.harness.Http;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class EditsIT {
  @RegisterExtension
  static final Sandbox sandbox =
      Sandbox.withService(service ->
          service
              .env("EMBARGO_RETRY_FIRST_WAIT", "50ms")
              .env("EMBARGO_RETRY_GIVE_UP_AFTER", "50ms"));

  private final Http http = sandbox.http();

  @Test
  void anEditShowsInWhatLeavesAndUntouchedHeadersKeepTheirTypes() {
    Inbox inbox = sandbox.broker().inbox("edited");
    Map<String, Object> typed =
        Map.of(
            "byte",
            (byte) 1,
            "short",
            (short) 2,
            "long",
            3L,
            "float",
            1.5f,
            "decimal",
            new BigDecimal("1.10"),
            "bytes",
            new byte[] {0, -1},
            "list",
            List.of(1, 2L));
    sandbox
        .broker()
        .publish(
            AmqpMessage.to("original")
                .id("typed")
                .body("old")
                .visibleFrom(inSeconds(3600))
                .headers(typed)
                .header("changed", "old")
                .header("removed", "old")
                .properties(properties -> properties.type("kept").replyTo("removed")));
    String path = pathOf("typed", "scheduled");
    Map<String, Object> headers = new HashMap<>(Map.of("changed", "new", "added", true));
    headers.put("removed", null);
    Map<String, Object> properties = new HashMap<>(Map.of("priority", 4));
    properties.put("replyTo", null);

    JsonNode edited =
        http.patch(
                path,
                RestMessage.to("edited")
                    .body("new")
                    .with("headers", headers)
                    .with("properties", properties)
                    .with("correlationId", "c"))
            .expect(200);
    http.patch(path, Map.of("visibleFrom", inSeconds(0))).expect(200);

    assertThat(edited.at("/headerTypes/short").asText()).isEqualTo("int16");
    Arrival arrival = inbox.awaitOne();
    assertThat(arrival.text()).isEqualTo("new");
    assertThat(arrival.headers())
        .containsAllEntriesOf(typed)
        .containsEntry("added", true)
        .doesNotContainKey("removed");
    assertThat(arrival.header("changed")).isEqualTo("new");
    assertThat(arrival.properties())
        .extracting("messageId", "correlationId", "type", "priority", "replyTo")
        .containsExactly("typed", "c", "kept", 4, null);
  }

  @Test
  void anEditWithTheTagOfAnEarlierReadingIsRefused() {
    String path = "/messages/" + http.schedule(RestMessage.to("tagged").waiting());
    String first = http.get(path).etag();

    String second = http.patch(path, Map.of("payloadText", "mine"), "If-Match", first).etag();
    JsonNode problem =
        http.patch(path, Map.of("payloadText", "theirs"), "If-Match", first).expect(412);
    http.post(
            "/messages/reschedule",
            Map.of("filter", Map.of("routingKey", "tagged"), "visibleFrom", inSeconds(7200)))
        .expect(200);

    assertThat(second).isNotNull().isNotEqualTo(first);
    assertThat(problem.path("type").asText()).isEqualTo("urn:embargo:problem:stale");
    http.patch(path, Map.of("payloadText", "mine again"), "If-Match", second).expect(412);
    assertThat(sandbox.api().request().get(path + "/payload").asString()).isEqualTo("mine");
  }

  @Test
  void anEditThatCannotBeAppliedNamesItsFieldAndChangesNothing() {
    String path = "/messages/" + http.schedule(RestMessage.to("guarded").waiting());
    JsonNode before = http.get(path).expect(200);
    Map<String, Map<String, ?>> edits =
        Map.of(
            "key", Map.of("key", "other"),
            "tenant", Map.of("tenant", "other"),
            "exchange", Map.of("exchange", "amq.topic"),
            "visibleFrom", Map.of("visibleFrom", "tomorrow"),
            "visibleTo", Map.of("visibleTo", inSeconds(60)),
            "headers.x-delay", Map.of("headers", Map.of("x-delay", 1)));

    edits.forEach((field, edit) -> {
      Http.Reply reply = http.patch(path, edit);
      assertThat(reply.status()).as(field).isBetween(400, 403);
      assertThat(reply.body().path("field").asText()).isEqualTo(field);
    });

    http.patch(path, Map.of()).expect(400);
    assertThat(http.get(path).body()).isEqualTo(before);
  }

  @Test
  void aNewBodyThatStatesAnotherStartMovesTheMessage() {
    Instant later = inSeconds(7200);
    String id =
        http.schedule(
            Map.of(
                "routingKey",
                "story",
                "payload",
                Map.of("visibility", Map.of("from", inSeconds(3600)))));

    JsonNode edited =
        http.patch(
                "/messages/" + id, Map.of("payload", Map.of("visibility", Map.of("from", later))))
            .expect(200);

    assertThat(edited.path("visibleFrom").asText()).isEqualTo(later.toString());
  }

  @Test
  void aRejectedMessageIsRefusedAgainUntilItsHeaderIsMended() {
    Inbox inbox = sandbox.broker().inbox("mended");
    sandbox
        .broker()
        .publish(AmqpMessage.to("mended").id("mended").body("whole").header("x-visible-form", "x"));
    String path = pathOf("mended", "rejected");

    assertThat(http.post(path + "/retry").expect(400).path("field").asText())
        .isEqualTo("x-visible-form");
    JsonNode edited =
        http.patch(path, Map.of("headers", Collections.singletonMap("x-visible-form", null)))
            .expect(200);
    assertThat(edited.path("state").asText()).isEqualTo("rejected");
    http.post(path + "/retry").expect(200);

    Arrival arrival = inbox.awaitOne();
    assertThat(arrival.text()).isEqualTo("whole");
    assertThat(path).isEqualTo("/messages/" + arrival.header("x-embargo-id"));
  }

  @Test
  void anExpiredMessageIsRefusedAgainUntilItsEndIsMoved() {
    Inbox inbox = sandbox.broker().inbox("late");
    sandbox.broker().publish(AmqpMessage.to("late").id("late").visibleTo(inSeconds(-1)));
    String path = pathOf("late", "expired");

    http.post(path + "/retry").expect(422);
    http.patch(path, Map.of("visibleTo", inSeconds(3600))).expect(200);
    http.post(path + "/retry").expect(200);

    inbox.await("late");
  }

  @Test
  void aCancelOverAmqpDiscardsAFailedMessageSoThatNoRetrySendsIt() {
    String id = http.schedule(RestMessage.to("unbound").key("given-up"));
    sandbox.api().await(id, "failed");

    sandbox.broker().publish(AmqpMessage.to("cancel").header("x-schedule-cancel", "given-up"));

    sandbox.api().await(id, "cancelled");
    http.post("/messages/" + id + "/retry").expect(409);
  }

  @Test
  void theHistoryTellsWhatHappenedInOrderAndByWhom() {
    AmqpMessage message =
        AmqpMessage.to("eventful")
            .id("eventful")
            .visibleFrom(inSeconds(3600))
            .properties(properties -> properties.appId("shop"));
    sandbox.broker().publish(message, message);
    String path = pathOf("eventful", "scheduled");
    Wait.until("the repeat", () -> http.get(path).body().path("repeats").asInt() == 1);
    http.patch(path, Map.of("payloadText", "new")).expect(200);
    http.post(path + "/release").expect(200);
    sandbox.api().awaitByMessageId("eventful", "failed");
    sandbox.broker().inbox("eventful");
    http.post(path + "/retry").expect(200);

    JsonNode history = sandbox.api().awaitByMessageId("eventful", "delivered").required("history");

    for (Iterator<JsonNode> entries = history.iterator(); entries.hasNext(); ) {
      if (entries.next().required("event").asText().equals("read")) {
        entries.remove();
      }
    }
    assertThat(history.findValuesAsText("event"))
        .containsExactly(
            "accepted",
            "repeated",
            "edited",
            "released",
            "attempt",
            "failed",
            "retried",
            "delivered");
    assertThat(history.at("/0/by").asText()).isEqualTo("AMQP");
    assertThat(history.at("/0/detail").asText()).contains("shop");
    assertThat(history.at("/2/by").asText()).startsWith("REST");
    assertThat(history.at("/2/detail").asText()).contains("payload");
    assertThat(history.at("/4/detail").asText()).containsIgnoringCase("queue");
  }

  @Test
  void theUsualPathHasAHistoryWithoutWritingOne() {
    sandbox.broker().inbox("usual");
    String id = http.schedule(RestMessage.to("usual"));

    JsonNode history = sandbox.api().await(id, "delivered").required("history");

    assertThat(history.findValuesAsText("event")).containsExactly("accepted", "delivered");
    assertThat(
            sandbox
                .database()
                .number(
                    "SELECT count(*) FROM message_event WHERE message_id = ?", Long.parseLong(id)))
        .isZero();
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
  void aFailedClosingEventIsNotRetriedOverACorrection() {
    sandbox.broker().inbox("corrected.sent");
    sandbox
        .api()
        .await(
            http.schedule(
                RestMessage.to("corrected.sent")
                    .id("corrected")
                    .with("onClose", "corrected.closed")
                    .key("corrected")),
            "delivered");
    http.delete("/keys/corrected").expect(200);
    String closingEvent = idOf("corrected:close", "failed");
    http.post("/messages/" + closingEvent + "/retry").expect(200);
    sandbox.api().await(closingEvent, "failed");

    sandbox
        .api()
        .await(http.schedule(RestMessage.to("corrected.sent").key("corrected")), "delivered");

    assertThat(sandbox.api().await(closingEvent, "replaced").path("code").asText())
        .isEqualTo("superseded");
    http.post("/messages/" + closingEvent + "/retry").expect(409);
  }

  private static String pathOf(String messageId, String state) {
    return "/messages/" + idOf(messageId, state);
  }

  private static String idOf(String messageId, String state) {
    return sandbox.api().awaitByMessageId(messageId, state).required("id").asText();
  }
}
