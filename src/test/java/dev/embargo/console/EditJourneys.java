package dev.embargo.console;

import static dev.embargo.console.ConsoleIT.browser;
import static dev.embargo.console.ConsoleIT.http;
import static dev.embargo.console.ConsoleIT.sandbox;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.util.RawValue;
import dev.embargo.harness.Arrival;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Wait;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** The page of one message, with its actions. */
interface EditJourneys {
  @Test
  default void anEditKeepsInstantsLineEndsAndNumbersAndRefusesWhatIsBroken() {
    Inbox inbox = sandbox.broker().inbox("kept");
    String id =
        http()
            .schedule(
                new RawValue(
                    """
                    {"routingKey": "kept", "visibleFrom": "2090-01-03T09:00:00.123Z", "payload": {\r
                    "a": 1\r
                    }, "headers": {"nested": {"ratio": 1.0, "edition": 1}}}\
                    """));
    browser.visit("operator", "messages/" + id);
    browser.click("Edit");
    browser.choose("Time zone", "Kyiv (Europe)");
    assertThat(browser.valueOf("Start")).isEqualTo("2090-01-03 11:00");
    browser.type("Routing key", " " + Keys.ENTER);
    browser.seesAt("Routing key", "is required");
    browser.type("Routing key", "kept");
    browser.type("Body", "{\n\"a\": 2");
    browser.click("Save");
    browser.seesAt("Body", "Body is not valid JSON");

    browser.type("Body", "{\n\"a\": 2\n}");
    browser.click("Headers and properties");
    browser.type("Headers", browser.valueOf("Headers").replace("\"edition\": 1", "\"edition\": 2"));
    browser.click("Save");
    browser.sees(".history", "Changed headers, payload.");
    browser.sees(".stops", "2090-01-03T09:00:00.123Z");

    browser.click("Edit");
    browser.type("Start", "2089-12-03 14:30" + Keys.ENTER);
    browser.sees("dialog + dialog", "Send it earlier?", "31 d earlier");
    browser.click("Go back");
    browser.type("Start", "2020-01-03 14:30" + Keys.ENTER);
    browser.click("Save and send now");
    Arrival arrival = inbox.awaitOne();
    assertThat(arrival.text()).isEqualTo("{\r\n\"a\": 2\r\n}");
    assertThat(arrival.headers().get("nested")).hasToString("{edition=2, ratio=1.0}");
  }

  @InBothBrowsers
  default void aDraftOutlastsEscapeAndSomeoneElsesEdit(Browser either) {
    String id = http().schedule(RestMessage.to("shared").waiting().body("first"));
    either.visit("operator", "messages/" + id);
    either.click("Edit");
    either.type("Body", "mine" + Keys.ESCAPE);
    either.awaitCount("dialog", 0);
    either.click("Edit");
    either.sees("dialog", "Your unsaved changes are back.");
    http()
        .patch("/messages/" + id, Map.of("payloadText", "theirs", "routingKey", "moved"))
        .expect(200);

    either.click("Save");
    either.sees("dialog", "Nothing was saved, because someone else has changed this.");
    either.seesAt("Body", "Saving replaces what someone else has put here", "theirs");
    assertThat(either.valueOf("Body")).isEqualTo("mine");
    either.click("Save");

    either.sees(".history", "Changed payload.");
    either.sees("h1", "moved");
    assertThat(http().get("/messages/" + id).body().path("size").asInt())
        .isEqualTo("mine".length());
  }

  @Test
  default void thePageFollowsAStoryToItsTakeDownWhileTextIsSelected() {
    Inbox inbox = sandbox.broker().inbox("news.*");
    RestMessage story = RestMessage.to("news.sent").key("news").with("onClose", "news.closed");
    String first = http().schedule(story.visibleTo(Wait.inSeconds(6 * 86_400)).waiting());
    browser.visit("operator", "messages/" + first);
    browser.sees("h1", "Scheduled");
    browser.run("getSelection().selectAllChildren(document.querySelector('.facts .code'))");
    http().post("/messages/" + first + "/release").expect(200);
    browser.sees(".heading", "Delivered", "Take down");
    assertThat(browser.run("return getSelection().toString()")).isEqualTo("embargo.outbound");

    String second = http().schedule(story.body("corrected"));
    browser.sees("h1", "Corrected");
    assertThat(browser.text("main")).doesNotContain("Take down", "Replay");

    browser.visit("operator", "messages/" + second);
    browser.click("Take down");
    browser.click("Take down the message");
    assertThat(inbox.await(3).get(2).properties().getType()).isEqualTo("embargo.closed");
    browser.sees("h1", "Taken down");
    assertThat(browser.text(".stops")).contains("Planned end").doesNotContain("in 5 d");
  }

  @Test
  default void aMessageIsCancelledRestoredAndReplayedAndItsListIsKept() {
    Inbox inbox = sandbox.broker().inbox("undone");
    String id = http().schedule(RestMessage.to("undone").id("undone").with("delay", "30d"));
    browser.visit("operator", "messages?routingKey=undone");
    browser.clickFirst(".records time");
    browser.click("Cancel");
    browser.click("Cancel the message");
    browser.sees(".stops", "Planned start");
    assertThat(browser.text(".stops")).doesNotContain("Opens", "in 29 d");

    browser.click("Restore");
    browser.sees("dialog", "It leaves in 29 d");
    browser.click("Restore the message");
    browser.sees("h1", "Scheduled");
    http().post("/messages/" + id + "/release").expect(200);
    browser.click("Replay");
    browser.isOn("Close");
    browser.type("Only to this queue", inbox.queue());
    browser.tick("newMessageId");
    browser.click("Replay the message");

    inbox.await(2);
    assertThat(inbox.messageIds()).containsOnlyOnce("undone");
    browser.sees(".facts", "Replays", id, "Only to queue", inbox.queue());
    browser.clickFirst("a.back");
    browser.sees(".toolbar", "undone", "2 messages in all");
  }

  @Test
  default void aDraftsTimeKeepsItsZoneWhenThePageTurnsToUtc() {
    String id = http().schedule(RestMessage.to("zoned").waiting());
    browser.visit("operator", "messages/" + id);
    browser.click("Edit");
    browser.type("Start", "2090-01-03 14:30" + Keys.ESCAPE);
    browser.awaitCount("dialog", 0);
    browser.run("localStorage.setItem('embargo.utc', 'yes')");
    try {
      browser.click("Edit");
      browser.click("Save");
      browser.sees(".stops", "2090-01-03T09:00:00");
    } finally {
      browser.run("localStorage.clear()");
    }
  }
}
