package dev.embargo;

import static dev.embargo.harness.Api.expect;
import static dev.embargo.harness.Wait.inSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Arrival;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DuplicatesIT {
  @RegisterExtension static final Sandbox sandbox = Sandbox.withService();

  @Test
  void repeatsAreCountedOnTheFirstAndSentOnce() {
    Inbox inbox = sandbox.broker().inbox("repeated");
    AmqpMessage message =
        AmqpMessage.to("repeated").id("repeated").body("same").visibleFrom(inSeconds(1));
    sandbox.broker().publish(message, message);
    inbox.await("repeated");

    sandbox.broker().publish(message, AmqpMessage.to("repeated").id("last"));

    inbox.await("last");
    assertThat(inbox.messageIds()).containsExactly("repeated", "last");
    assertThat(sandbox.api().awaitByMessageId("repeated", "delivered").path("repeats").asInt())
        .isEqualTo(2);
  }

  @Test
  void overRestARepeatGetsTheFirstOrAConflictOnceThatIsCancelled() {
    Map<String, Object> message =
        Map.of(
            "routingKey",
            "rest",
            "messageId",
            "rest",
            "payload",
            1,
            "visibleFrom",
            inSeconds(3600));
    String id = sandbox.api().schedule(message);

    JsonNode repeat = expect(200, sandbox.api().request(message).post("/messages"));
    expect(200, sandbox.api().request().delete("/messages/{id}", id));

    assertThat(repeat.path("id").asText()).isEqualTo(id);
    expect(409, sandbox.api().request(message).post("/messages"));
  }

  @Test
  void aRepeatIsRecognisedAcrossWaysIn() {
    Instant start = inSeconds(3600);
    sandbox.broker().publish(AmqpMessage.to("across").id("across").body("text").visibleFrom(start));
    JsonNode first = sandbox.api().awaitByMessageId("across", "scheduled");

    Map<String, Object> repeat =
        Map.of(
            "routingKey",
            "across",
            "messageId",
            "across",
            "payloadText",
            "text",
            "visibleFrom",
            start);

    assertThat(expect(200, sandbox.api().request(repeat).post("/messages")).path("id"))
        .isEqualTo(first.path("id"));
  }

  @Test
  void theSameIdWithAnythingElseDifferentIsAnotherMessage() {
    Inbox inbox = sandbox.broker().inbox("differs.*");
    Instant start = inSeconds(0.5);
    AmqpMessage first = AmqpMessage.to("differs.a").id("differs").body("one").visibleFrom(start);

    sandbox
        .broker()
        .publish(
            first,
            first.body("two"),
            first.visibleFrom(start.plusMillis(1)),
            first.visibleTo(start.plusSeconds(3600)),
            first.header("x-tenant", "other"),
            first.header("x-target-routing-key", "differs.b"));

    assertThat(inbox.await(6))
        .extracting(arrival -> arrival.header("x-embargo-id"))
        .doesNotHaveDuplicates();
  }

  @Test
  void messagesWithoutAnIdAreNeverDuplicatesAndEachGetsOne() {
    Inbox inbox = sandbox.broker().inbox("anonymous");
    AmqpMessage message = AmqpMessage.to("anonymous").body("same");

    sandbox.broker().publish(message, message);

    assertThat(inbox.await(2))
        .extracting(Arrival::messageId)
        .doesNotContainNull()
        .doesNotHaveDuplicates();
  }

  @Test
  void aRepeatWithADelayIsADuplicateWhileTheFirstWaits() {
    AmqpMessage message = AmqpMessage.to("waiting").id("waiting").header("x-delay", "1h");
    sandbox.broker().publish(message);
    String id = sandbox.api().awaitByMessageId("waiting", "scheduled").path("id").asText();

    sandbox.broker().publish(message);

    Wait.until(
        "the repeat to be counted", () -> sandbox.api().get(id).path("repeats").asInt() == 1);
    assertThat(sandbox.api().list(Map.of("messageId", "waiting"))).hasSize(1);
  }

  @Test
  void aRepeatWithADelayIsANewMessageOnceTheFirstIsDue() {
    Inbox inbox = sandbox.broker().inbox("again");
    AmqpMessage message = AmqpMessage.to("again").id("again").header("x-delay", 200);
    sandbox.broker().publish(message);
    inbox.awaitOne();

    sandbox.broker().publish(message);

    assertThat(inbox.await(2))
        .extracting(arrival -> arrival.header("x-embargo-id"))
        .doesNotHaveDuplicates();
  }

  @Test
  void aConsumerThatPublishesWhatItReceivedGetsItBackAfterEachWait() {
    Inbox inbox = sandbox.broker().inbox("retry");
    sandbox
        .broker()
        .publish(AmqpMessage.to("retry").id("retry").body("work").header("x-delay", 1000));

    for (int round = 1; round <= 3; round++) {
      Arrival received = inbox.await(round).get(round - 1);
      Instant earliest = inSeconds(1);
      sandbox.broker().publish(AmqpMessage.copyOf(received).header("x-delay", 1000));
      assertThat(inbox.await(round + 1).get(round).at()).isAfterOrEqualTo(earliest);
    }

    assertThat(inbox.messageIds()).containsExactly("retry", "retry", "retry", "retry");
  }

  @Test
  void aResubmissionWithoutADelayIsNotADuplicateOfItsOrigin() {
    Inbox inbox = sandbox.broker().inbox("resubmitted");
    sandbox
        .broker()
        .publish(AmqpMessage.to("resubmitted").id("resubmitted").visibleFrom(inSeconds(0)));

    sandbox.broker().publish(AmqpMessage.copyOf(inbox.awaitOne()));

    assertThat(inbox.await(2))
        .extracting(arrival -> arrival.header("x-embargo-id"))
        .doesNotHaveDuplicates();
  }

  @Test
  void aRejectedMessageHasNoDuplicates() {
    AmqpMessage message = AmqpMessage.to("bad").id("bad").header("x-delay", "abc");

    sandbox.broker().publish(message, message);

    Wait.untilAsserted(() ->
        assertThat(sandbox.api().list(Map.of("messageId", "bad", "state", "rejected"))).hasSize(2));
  }
}
