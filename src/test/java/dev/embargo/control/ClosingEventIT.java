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
    assertThat(takeDowns("draft")).isEmpty();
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

    Arrival takeDown = inbox.await("edited:close");
    assertThat(takeDown.at()).isAfterOrEqualTo(end);
    assertThat(takeDown.dueAt()).isEqualTo(end);
    assertThat(takeDown.routingKey()).isEqualTo("edited.closed");
    assertThat(takeDown.header("x-embargo-closes")).isEqualTo(id);
    assertThat(takeDown.headers()).doesNotContainKey("own");
    assertThat(takeDown.text()).doesNotContain("secret");
    assertThat(
            Stream.of("closes", "messageId", "correlationId", "key", "visibleFrom", "visibleTo")
                .map(field -> takeDown.json().path(field).asText()))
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
    assertThat(takeDowns("crashed")).hasSize(1);
  }

  @Test
  void onceACopyMayHaveLeftItFollowsAnEditAndIsSentByACancel() {
    Inbox inbox = sandbox.broker().inbox("refused.*");
    sandbox
        .broker()
        .onChannel(
            channel -> {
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

    assertThat(takeDowns("refused"))
        .extracting(takeDown -> takeDown.path("visibleFrom").asText())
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

    assertThat(takeDowns("unroutable")).isEmpty();
    assertThat(takeDowns("cancelled")).isEmpty();
    assertThat(inbox.messageIds()).doesNotContain("unroutable:close", "cancelled:close");
  }

  @Test
  void itNeedsAnEndWhichNoEditMayRemove() {
    String id = http.schedule(closing("endless").waiting().visibleTo(inSeconds(7200)));

    assertThat(http.post("/messages", closing("endless")).expect(400).path("field").asText())
        .isEqualTo("onClose");
    http.patch("/messages/" + id, Collections.singletonMap("visibleTo", null)).expect(400);
  }

  private static RestMessage closing(String name) {
    return RestMessage.to(name + ".sent").id(name).with("onClose", name + ".closed");
  }

  private static List<JsonNode> takeDowns(String messageId) {
    return sandbox.api().list(Map.of("messageId", messageId + ":close"));
  }
}
