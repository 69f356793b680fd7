package dev.embargo.control;

import static dev.embargo.harness.Wait.inSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Arrival;
import dev.embargo.harness.Broker;
import dev.embargo.harness.Fault;
import dev.embargo.harness.Http;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ClosingEventIT {
  @RegisterExtension static final Sandbox sandbox = Sandbox.withService();

  private final Http http = sandbox.http();

  @Test
  void aNewsroomsDay() {
    Inbox readers = sandbox.broker().inbox("news.*");
    Instant embargo = inSeconds(3600);
    Instant end = inSeconds(7200);
    AmqpMessage story =
        AmqpMessage.to("news.sent")
            .header("x-schedule-key", "budget")
            .header("x-schedule-on-close", "news.closed");

    sandbox
        .broker()
        .publish(story.id("draft").visibleFrom(embargo).visibleTo(end), story.id("final"));
    JsonNode corrected = sandbox.api().awaitByMessageId("final", "scheduled");
    assertThat(corrected.path("visibleFrom").asText())
        .as("the embargo stands")
        .isEqualTo(embargo.toString());
    assertThat(corrected.path("visibleTo").asText()).isEqualTo(end.toString());

    http.post("/messages/" + corrected.path("id").asText() + "/release").expect(200);
    sandbox.api().awaitByMessageId("final", "delivered");
    sandbox.api().awaitByMessageId("final:close", "scheduled");

    sandbox.broker().publish(story.id("erratum").visibleTo(end));
    sandbox.api().awaitByMessageId("erratum", "delivered");
    sandbox.api().awaitByMessageId("final:close", "replaced");

    sandbox.broker().publish(AmqpMessage.to("news.sent").header("x-schedule-cancel", "budget"));
    readers.await("erratum:close");
    assertThat(readers.messageIds()).containsExactly("final", "erratum", "erratum:close");
    assertThat(closingEvents("draft")).isEmpty();
  }

  @Test
  void itFollowsAnEditedEndAndNamesTheMessageWithoutItsContent() {
    Inbox inbox = sandbox.broker().inbox("edited.*");
    String id =
        http.schedule(
            closing("edited")
                .waiting()
                .visibleTo(inSeconds(7200))
                .key("edited")
                .body("secret")
                .with("correlationId", "c")
                .with("headers", Map.of("own", "secret")));
    Instant start = inSeconds(0);
    Instant end = inSeconds(3);

    http.patch("/messages/" + id, Map.of("visibleFrom", start, "visibleTo", end)).expect(200);

    Arrival closingEvent = inbox.await("edited:close");
    assertThat(closingEvent.at()).isAfterOrEqualTo(end);
    assertThat(closingEvent.dueAt()).isEqualTo(end);
    assertThat(closingEvent.routingKey()).isEqualTo("edited.closed");
    assertThat(closingEvent.header("x-embargo-closes")).isEqualTo(id);
    assertThat(closingEvent.headers()).doesNotContainKey("own");
    assertThat(closingEvent.text()).doesNotContain("secret");
    assertThat(
            Stream.of("closes", "messageId", "correlationId", "key", "visibleFrom", "visibleTo")
                .map(field -> closingEvent.json().path(field).asText()))
        .containsExactly(id, "edited", "c", "edited", start.toString(), end.toString());
  }

  @Test
  void itSurvivesACrashBetweenThePublishAndItsCommit() {
    Inbox inbox = sandbox.broker().inbox("crashed.*");
    http.put("/destinations?routingKey=crashed.sent", Map.of("paused", true)).expect(200);
    http.schedule(closing("crashed").visibleTo(inSeconds(4)));
    try (Fault stall = sandbox.database().blockWrites("outcome")) {
      http.delete("/destinations?routingKey=crashed.sent").expect(200);
      inbox.await("crashed");
      sandbox.service().kill();
    }

    sandbox.service().start();

    inbox.await("crashed:close");
    assertThat(closingEvents("crashed")).hasSize(1);
  }

  @Test
  void onceACopyMayHaveLeftItFollowsAnEditAndIsSentByACancel() {
    Inbox inbox = sandbox.broker().inbox("refused.*");
    sandbox
        .broker()
        .onChannel(channel -> {
          channel.queueDeclare(
              "full",
              true,
              false,
              false,
              Map.of("x-max-length", 0, "x-overflow", "reject-publish"));
          return channel.queueBind("full", Broker.OUTBOUND, "refused.sent");
        });
    String id = http.schedule(closing("refused").visibleTo(inSeconds(3600)));
    Wait.until("a refusal", () -> sandbox.api().get(id).path("attempts").asInt() > 0);
    Instant end = inSeconds(7200);

    http.patch("/messages/" + id, Map.of("visibleTo", end)).expect(200);

    assertThat(closingEvents("refused"))
        .extracting(closingEvent -> closingEvent.path("visibleFrom").asText())
        .containsExactly(end.toString());
    assertThat(http.delete("/messages/" + id).expect(200).path("mayHaveLeft").asBoolean()).isTrue();
    inbox.await("refused:close");
  }

  @Test
  void cancellingTheDeliveredMessageSendsItNow() {
    Inbox inbox = sandbox.broker().inbox("pulled.*");
    String id = http.schedule(closing("pulled").visibleTo(inSeconds(3600)));
    sandbox.api().await(id, "delivered");

    JsonNode record = http.delete("/messages/" + id).expect(200);

    assertThat(record.path("state").asText()).isEqualTo("delivered");
    assertThat(record.findValuesAsText("event")).contains("taken down");
    inbox.await("pulled:close");
  }

  @Test
  void thereIsNoneForAMessageThatNeverLeft() {
    Inbox inbox = sandbox.broker().inbox("*.closed");
    Instant end = inSeconds(2);
    String unroutable = http.schedule(closing("unroutable").visibleTo(end));
    String cancelled = http.schedule(closing("cancelled").waiting().visibleTo(inSeconds(7200)));

    http.delete("/messages/" + cancelled).expect(200);
    sandbox.api().await(unroutable, "expired");

    assertThat(closingEvents("unroutable")).isEmpty();
    assertThat(closingEvents("cancelled")).isEmpty();
    assertThat(inbox.messageIds()).doesNotContain("unroutable:close", "cancelled:close");
  }

  @Test
  void withNoEndItWaitsForACancel() {
    Inbox inbox = sandbox.broker().inbox("endless.*");
    String id = http.schedule(closing("endless").key("endless"));
    assertThat(sandbox.api().await(id, "delivered").path("closingEventState").asText())
        .isEqualTo("scheduled");

    JsonNode correction =
        sandbox
            .api()
            .await(
                http.schedule(RestMessage.to("endless.sent").id("mended").key("endless")),
                "delivered");
    assertThat(correction.has("visibleTo")).isFalse();
    http.delete("/keys/endless").expect(200);

    assertThat(inbox.await("mended:close").json().get("visibleTo").isNull()).isTrue();
    assertThat(inbox.messageIds()).containsExactlyInAnyOrder("endless", "mended", "mended:close");
  }

  @Test
  void aCorrectionWithNoWindowInheritsItBeforeAndAfterTheDelivery() {
    Inbox inbox = sandbox.broker().inbox("heir.*");
    Instant end = inSeconds(7200);
    RestMessage correction = RestMessage.to("heir.sent").key("heir");
    http.schedule(closing("heir").key("heir").waiting().visibleTo(end));
    String before = http.schedule(correction.id("before"));
    http.post("/messages/" + before + "/release").expect(200);
    sandbox.api().await(before, "delivered");

    JsonNode after = sandbox.api().await(http.schedule(correction.id("after")), "delivered");

    assertThat(after.path("visibleTo").asText()).isEqualTo(end.toString());
    assertThat(
            sandbox.api().awaitByMessageId("after:close", "scheduled").path("visibleFrom").asText())
        .isEqualTo(end.toString());
    sandbox.api().awaitByMessageId("before:close", "replaced");
    inbox.await("after");
    assertThat(inbox.messageIds()).containsExactly("before", "after");
  }

  @Test
  void aStoryAndItsClosingEventNameEachOtherAndSayWhetherItHasLeft() {
    Inbox inbox = sandbox.broker().inbox("linked.*");
    http.put("/destinations?routingKey=linked.closed", Map.of("paused", true)).expect(200);
    String id = http.schedule(story("linked"));
    sandbox.api().await(id, "delivered");

    JsonNode story = http.delete("/messages/" + id).expect(200);

    assertThat(story.findValuesAsText("detail")).noneMatch(detail -> detail.contains("was sent"));
    assertThat(story.path("closingEventState").asText()).isEqualTo("scheduled");
    assertThat(sandbox.api().get(story.required("closingEvent").asText()).path("closes").asText())
        .isEqualTo(id);
    http.delete("/destinations?routingKey=linked.closed").expect(200);
    inbox.await("linked:close");
    Wait.until(
        "the story to say so",
        () -> sandbox.api().get(id).path("closingEventState").asText().equals("delivered"));
  }

  @Test
  void aBulkActionLeavesAClosingEventAloneUnlessItIsNamed() {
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
  void aRoundWritesItsClosingEventWhileEveryOtherConnectionWaitsForALock() {
    Inbox inbox = sandbox.broker().inbox("crowded.*");
    String wanted = http.schedule(RestMessage.to("wanted").waiting());
    ExecutorService callers = Executors.newCachedThreadPool();
    try (Fault crowd = sandbox.database().lockTimer(wanted)) {
      try (Fault round =
          sandbox.database().lockTimer(http.schedule(story("crowded").visibleFrom(inSeconds(3))))) {
        Collections.nCopies(19, wanted)
            .forEach(id -> callers.execute(() -> http.delete("/messages/" + id)));
        Wait.until(
            "the connections for requests to be used up",
            () -> sandbox.database().blockedWriters() >= 6);
      }

      inbox.await("crowded");
      assertThat(sandbox.database().blockedWriters()).isGreaterThanOrEqualTo(5);
    } finally {
      callers.shutdown();
    }
  }

  @Test
  void itIsLeftAloneWhileAnotherTransactionHasItsMessage() {
    Inbox inbox = sandbox.broker().inbox("doubted.closed");
    sandbox
        .broker()
        .onChannel(channel -> {
          Map<String, Object> full = Map.of("x-max-length", 0, "x-overflow", "reject-publish");
          channel.queueDeclare("doubted", true, false, false, full);
          return channel.queueBind("doubted", Broker.OUTBOUND, "doubted.sent");
        });
    Instant end = inSeconds(3);
    String id = http.schedule(closing("doubted").visibleTo(end));
    Wait.until("a refusal", () -> sandbox.api().get(id).path("attempts").asInt() > 0);

    try (Fault round = sandbox.database().lockTimer(id)) {
      Wait.untilPast(end.plusMillis(500));
      assertThat(inbox.arrivals()).isEmpty();
    }

    inbox.await("doubted:close");
  }

  private static RestMessage story(String name) {
    return closing(name).visibleTo(inSeconds(3600));
  }

  private int changedBy(String action, Map<String, String> filter) {
    return http.post("/messages/" + action, Map.of("filter", filter))
        .expect(200)
        .required("changed")
        .asInt();
  }

  private static RestMessage closing(String name) {
    return RestMessage.to(name + ".sent").id(name).with("onClose", name + ".closed");
  }

  private static List<JsonNode> closingEvents(String messageId) {
    return sandbox.api().list(Map.of("messageId", messageId + ":close"));
  }
}
