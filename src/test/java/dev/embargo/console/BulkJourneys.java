package dev.embargo.console;

import static dev.embargo.console.ConsoleIT.browser;
import static dev.embargo.console.ConsoleIT.http;
import static dev.embargo.console.ConsoleIT.sandbox;
import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.harness.Inbox;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Wait;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** The chart and the list, with the actions on all that match. */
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
                .mapToObj(day ->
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
    Wait.untilAsserted(() ->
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

    Inbox archive = sandbox.broker().inbox("archive");
    browser.click("Replay all");
    browser.isOn("Close");
    browser.type("Only to this queue", archive.queue());
    browser.click("Replay 2 messages");
    browser.sees("dialog", "Replayed 2 messages.");
    archive.await(2);
    assertThat(inbox.arrivals()).hasSize(4);
  }

  @Test
  default void aCancelIsStoppedHalfWayAndItsUndoRestoresNoOtherMessage() {
    RestMessage message = RestMessage.to("regretted").waiting().with("tenant", "regret");
    String withdrawn = http().schedule(message);
    http().delete("/messages/" + withdrawn).expect(200);
    http().post("/messages/batch", Collections.nCopies(1_001, message)).expect(200);
    browser.visit("operator", "messages?state=scheduled&tenant=regret");
    browser.click("Cancel all");
    browser.sees("dialog", "Cancel 1,001 messages");
    // The first slice waits for the click on Stop, and is as short as can be.
    browser.run(
        """
        window.stopped = new Promise((go) =>
          addEventListener('click', (event) => event.target.textContent === 'Stop' && go()))\
        """);
    browser.interceptOnce(
        "/cancel",
        "stopped.then(() => real(url, {...options, body: options.body.replace('500ms', '1ms')}))");
    browser.click("Cancel 1,001 messages");
    browser.click("Stop");
    browser.sees("dialog", "Stopped. Cancelled 1,000 messages.");

    browser.click("List what has just been cancelled, to undo this");
    actOnAll("Restore all", "Restore 1,000 messages", "Restored 1,000 messages.");
    assertThat(http().state(withdrawn)).isEqualTo("cancelled");
    assertThat(http().get("/stats?tenant=regret").body().at("/counts/scheduled").asInt())
        .isEqualTo(1_001);
  }

  @Test
  default void aShiftToEarlierAsksAndIsRepeatedOnlyOnPurpose() {
    String id =
        http().schedule(RestMessage.to("hastened").with("visibleFrom", "2090-01-03T09:00:00Z"));
    browser.visit("operator", "messages?state=scheduled&routingKey=hastened");
    for (boolean repeat : List.of(false, true)) {
      browser.click("Reschedule all");
      browser.choose("Move them", "Earlier by");
      browser.type("Shift", "1h");
      if (repeat) {
        browser.sees(".outlook", "0 messages will change", "1 will not");
        browser.tick("again");
      }
      browser.click("Reschedule them");
      browser.click("Move 1 earlier");
      browser.click("Done");
    }

    browser.click("Reschedule all");
    browser.choose("Move them", "To one start or end for all");
    browser.type("New start", "2020-01-03 09:00");
    browser.click("Reschedule them");
    browser.sees("dialog + dialog", "Send them now?", "Send 1 at once");
    browser.click("Go back");
    browser.awaitCount("dialog", 1);
    assertThat(http().get("/messages/" + id).body().path("visibleFrom").asText())
        .isEqualTo("2090-01-03T07:00:00Z");
  }

  static void actOnAll(String action, String confirmation, String result) {
    browser.click(action);
    browser.click(confirmation);
    browser.sees("dialog", result);
    browser.click("Done");
  }
}
