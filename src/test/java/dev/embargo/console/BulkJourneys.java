package dev.embargo.console;

import static dev.embargo.console.ConsoleIT.browser;
import static dev.embargo.console.ConsoleIT.http;
import static dev.embargo.console.ConsoleIT.sandbox;
import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Wait;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** The chart, the list and Problems, with the actions on all that match. */
interface BulkJourneys {
  @Test
  default void aBarOfTheChartOpensItsMessagesWhichArePagedCountedCancelledAndRestored() {
    browser.visit("chart", "overview");
    browser.sees("main", "Nothing falls due in the next day");
    RestMessage message = RestMessage.to("digest").with("tenant", "chart");
    http()
        .post(
            "/messages/batch", Collections.nCopies(30, message.visibleFrom(Wait.inSeconds(7200))));
    browser.refresh();
    browser.sees(".total", "30 messages");

    // The chart has news while the button is down, which must not swallow the click.
    browser.clickSlowly(
        ".bars a",
        () -> {
          http().schedule(message.id("later").visibleFrom(Wait.inSeconds(5 * 3600)));
          browser.refresh();
          browser.sees(".tiles", "31");
        });
    browser.sees(".toolbar", "30 messages in all");
    browser.awaitCount(".records tbody tr", 25);
    browser.click("Next");
    browser.awaitCount(".records tbody tr", 5);
    browser.reload();
    browser.awaitCount(".records tbody tr", 5);
    actOnAll("Cancel all", "Cancel 30 messages", "Cancelled 30 messages.");
    browser.awaitCount(".records tbody tr", 0);
    assertThat(
            http()
                .get("/messages?state=scheduled&tenant=chart")
                .body()
                .findValuesAsText("messageId"))
        .containsExactly("later");

    browser.visit("chart", "messages?state=cancelled");
    actOnAll("Restore all", "Restore 30 messages", "Restored 30 messages.");
    http()
        .put(
            "/schedules/hourly?tenant=chart",
            Map.of(
                "every",
                "1h",
                "endAt",
                Wait.inSeconds(4 * 3600 + 60).toString(),
                "message",
                RestMessage.to("digest")))
        .expect(201);
    browser.visit("chart", "overview?range=month");
    browser.sees(".total", "35 messages", "4 of them from schedules");
    http().delete("/schedules/hourly?tenant=chart").expect(200);
  }

  @InBothBrowsers
  default void aRescheduleShiftsFirstAndAsksBeforeAnythingLeavesEarlier(Browser either) {
    String routingKey = "shifted." + either;
    http()
        .post(
            "/messages/batch",
            IntStream.of(2, 3, 4, 5)
                .mapToObj(
                    day ->
                        RestMessage.to(routingKey)
                            .with("visibleFrom", "2090-01-0" + day + "T03:30:00Z"))
                .toList());
    either.visit("operator", "messages?state=scheduled&routingKey=" + routingKey);
    either.click("Filter");
    either.type("Due from", "2090-01-03 09:00" + Keys.ENTER);
    either.sees(".toolbar", "3 messages in all");

    either.click("Reschedule all");
    either.type("Shift", "2h");
    either.sees(".outlook", "3 messages will change. None leaves earlier");
    either.click("Reschedule them");
    either.click("Done");
    either.sees(".records", "3 Jan 2090, 11:00", "5 Jan 2090, 11:00");

    either.click("Reschedule all");
    either.choose("Move them", "To one start or end for all");
    either.type("New start", "2020-01-04 09:00");
    either.sees(".outlook", "3 will leave earlier than planned, 3 of them at once");
    either.type("New start", "2090-01-04 09:00");
    either.click("Reschedule them");
    either.click("Move 2 earlier");
    either.click("Done");
    assertThat(
            http()
                .get("/messages?state=scheduled&routingKey=" + routingKey)
                .body()
                .findValuesAsText("visibleFrom"))
        .containsExactly(
            "2090-01-02T03:30:00Z",
            "2090-01-04T03:30:00Z",
            "2090-01-04T03:30:00Z",
            "2090-01-04T03:30:00Z");
  }

  @Test
  default void closingEventsAreCountedApartAndWhatWasReleasedIsReplayed() {
    Inbox inbox = sandbox.broker().inbox("issue.*");
    RestMessage message = RestMessage.to("issue.sent").waiting().with("tenant", "issues");
    http().post("/messages/batch", List.of(message, message.with("onClose", "issue.closed")));
    browser.visit("operator", "messages?state=scheduled&tenant=issues");
    actOnAll("Release all", "Release 2 messages", "Released 2 messages.");
    inbox.await(2);
    Wait.untilAsserted(
        () ->
            assertThat(http().get("/stats?tenant=issues").body().at("/counts/delivered").asInt())
                .isEqualTo(2));
    http().schedule(message);

    browser.click("Cancel all");
    browser.sees("dialog", "Cancel 1 message", "also matches 1 closing event, which is left alone");
    browser.click("List those alone, to act on them");
    browser.sees(".toolbar", "embargo.closed");
    browser.click("Release all");
    browser.sees("dialog", "Release 1 message");

    browser.visit("operator", "messages?state=delivered&tenant=issues");
    actOnAll("Replay all", "Replay 2 messages", "Replayed 2 messages.");
    inbox.await(4);
  }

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
    sandbox.broker().publish(message.header("x-delay", "later"));
    Wait.until(
        "the last",
        () -> http().get("/stats?tenant=mender").body().at("/counts/rejected").asInt() == 1);
    browser.visit("mender", "problems");
    actOnAll("Discard all", "Discard 1 message", "Discarded 1 message.");
    browser.sees("main", "Nothing has gone wrong");
  }

  @Test
  default void anExportHoldsWhatTheListShows() {
    http().schedule(RestMessage.to("exported").waiting().id("wanted"));
    http().schedule(RestMessage.to("not.exported").waiting().id("other"));
    browser.visit("operator", "messages?routingKey=exported");
    browser.run(
        "URL.createObjectURL = (blob) => (window.saved = blob, '#'); HTMLAnchorElement.prototype.click = () => {}");
    browser.click("Export");
    browser.click("Download");
    browser.sees(".toasts", "Exported.");

    assertThat((String) browser.run("return saved.text()"))
        .contains("wanted")
        .doesNotContain("not.exported");
    browser.reload();
  }

  private static void actOnAll(String action, String confirmation, String result) {
    browser.click(action);
    browser.click(confirmation);
    browser.sees("dialog", result);
    browser.click("Done");
  }
}
