package dev.embargo.console;

import static dev.embargo.console.BulkJourneys.actOnAll;
import static dev.embargo.console.ConsoleIT.browser;
import static dev.embargo.console.ConsoleIT.http;
import static dev.embargo.console.ConsoleIT.sandbox;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Arrival;
import dev.embargo.harness.Broker;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Wait;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The page Problems, and the ways to mend what has not left. */
interface ProblemJourneys {
  @Test
  default void problemsAreCountedByDestinationAndMended() {
    AmqpMessage message = AmqpMessage.to("mended").header("x-tenant", "mender");
    AmqpMessage misspelt = AmqpMessage.to("mneded").header("x-tenant", "mender");
    sandbox
        .broker()
        .publish(
            message,
            misspelt,
            misspelt,
            message.header("x-delay", "soon"),
            message.header("x-visible-from", "soon"));
    Wait.until(
        "all three causes",
        () ->
            http().get("/stats?tenant=mender").body().path("retrying").asInt() == 3
                && http().get("/problems?tenant=mender").body().path("items").size() == 3);
    browser.visit("mender", "overview");
    browser.sees(".sidebar .tally", "5");
    assertThat(browser.text(".tiles"))
        .containsIgnoringWhitespaces("Retrying 3")
        .doesNotContain("Nothing is behind");
    browser.press("g", "p");
    browser.sees(".cause", "no queue is bound", "Bind a queue", "x-delay is not a delay");
    assertThat(browser.text(".shares")).containsIgnoringWhitespaces("2 mneded on", "1 mended on");

    Inbox inbox = sandbox.broker().inbox("mended");
    browser.click("Correct those to mneded");
    browser.type("New routing key", "mended");
    browser.sees("dialog", "2 scheduled messages", "2 messages will change.");
    browser.click("Correct them");
    browser.click("Done");
    inbox.await(2);
    browser.awaitCount(".shares .actions", 0);
    browser.clickFirst(".cause:has(.badge[data-tone=warn]) .story > .actions > :nth-child(2)");
    browser.click("Retry 1 message");
    inbox.await(3);
    browser.click("Done");

    browser.visit("mender", "messages?state=rejected");
    actOnAll("Retry all", "Retry 2 messages", "1 left as it was: x-delay is not a delay");
    browser.clickFirst(".records tr:last-child .row-link");
    browser.sees(".note", "\"soon\"");
    browser.click("Edit");
    browser.type("Headers", "{\"x-tenant\": \"mender\", \"x-delay\": 1}");
    browser.click("Save");
    browser.sees(".history", "Edited");
    browser.click("Retry");
    browser.click("Retry the message");
    inbox.await(4);

    browser.visit("mender", "messages?state=rejected");
    browser.clickFirst(".row-link");
    browser.click("Discard");
    browser.click("Discard the message");
    browser.sees("h1", "Cancelled");
    browser.click("Restore");
    browser.sees("dialog", "does not leave until it is retried");
    browser.click("Restore the message");
    browser.sees("h1", "Rejected");
    browser.visit("mender", "problems");
    actOnAll("Discard all", "Discard 1 message", "Discarded 1 message.");
    browser.sees("main", "Nothing has gone wrong");
  }

  @Test
  default void whatAConsumerRejectedThroughItsBackOffIsListedByQueueAndRetriedThere()
      throws Exception {
    Inbox neighbour = sandbox.broker().inbox("billed");
    sandbox.broker().awaitConsumer("embargo.source.retries");
    try (Connection consumer = sandbox.broker().connect()) {
      Channel channel = consumer.createChannel();
      channel.queueDeclare(
          "billing", true, false, false, Map.of("x-dead-letter-exchange", ConsoleIT.DEAD_LETTERS));
      channel.queueBind("billing", Broker.OUTBOUND, "billed");
      channel.basicConsume(
          "billing",
          (tag, delivery) -> channel.basicReject(delivery.getEnvelope().getDeliveryTag(), false),
          tag -> {});
      http().schedule(RestMessage.to("billed").body("invoice"));
      Wait.until(
          "the last wait",
          () -> !http().get("/problems?tenant=billing").body().path("items").isEmpty());
    }
    Inbox mended = sandbox.broker().consume("billing");

    browser.visit("operator", "problems");
    browser.sees(".cause", "A consumer of queue billing rejected it", "Mend the consumer");
    browser.clickFirst(".shares a[href*='routingKey=billed']");
    browser.sees(".records", "Only to queue billing", "Failed");
    actOnAll("Retry all", "Retry 1 message", "Retried 1 message.");

    Arrival arrival = mended.awaitOne();
    assertThat(arrival.text()).isEqualTo("invoice");
    assertThat(arrival.headers()).containsEntry("x-embargo-attempt", 3);
    neighbour.awaitOne();
  }

  @Test
  default void whatHasExpiredGetsANewEndAndIsRetried() {
    Inbox inbox = sandbox.broker().inbox("lapsed");
    sandbox
        .broker()
        .publish(
            AmqpMessage.to("lapsed")
                .visibleFrom(Instant.parse("2020-01-03T09:00:00Z"))
                .visibleTo(Instant.parse("2020-01-04T09:00:00Z")));
    String list = "messages?state=expired&routingKey=lapsed";
    Wait.until("its expiry", () -> !http().get("/" + list).body().path("items").isEmpty());
    browser.visit("operator", list);
    browser.click("Correct all");
    browser.type("New end", "2019-01-04 09:00");
    browser.sees(".outlook", "1 will not: “New end” must be later than the start");
    browser.type("New end", "2090-01-04 09:00");
    browser.click("Correct them");
    browser.sees("dialog", "Corrected 1 message.");
    browser.click("Done");
    assertThat(inbox.arrivals()).isEmpty();

    actOnAll("Retry all", "Retry 1 message", "Retried 1 message.");
    inbox.awaitOne();
  }
}
