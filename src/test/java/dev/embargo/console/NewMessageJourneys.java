package dev.embargo.console;

import static dev.embargo.console.ConsoleIT.browser;
import static dev.embargo.console.ConsoleIT.http;
import static dev.embargo.console.ConsoleIT.sandbox;
import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.harness.Arrival;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.RestMessage;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** The page New message. */
interface NewMessageJourneys {
  @InBothBrowsers
  default void aMessageIsScheduledInAnotherZoneEditedAndReleasedWithEveryDigit(Browser either) {
    Inbox inbox = sandbox.broker().inbox("story");
    String body = "{\"storyId\":834712345678901249, \"price\":1.10}";
    either.visit("operator", "new");
    either.type("Routing key", " story ");
    either.type("Body", body);
    either.type("Start", "2090-01-03 09:00");
    either.choose("Time zone", "New York (America)");
    either.sees(".outlook", "It leaves in", "Tue 3 Jan 2090, 09:00:00 (America/New York)");
    either.click("Ids, headers and properties");
    either.type("Headers", "{\"big\": 9007199254740993, \"ratio\": 2.0}");
    either.click("Schedule");
    either.sees(".stops", "Tue 3 Jan 2090, 19:30:00", "2090-01-03T14:00:00Z");
    either.click("Show the body");
    either.sees(".body", "\"storyId\": 834712345678901249", "\"price\": 1.10");
    either.sees(".headers", "9007199254740993", "2.0");

    either.click("Edit");
    either.type("End", "2091-01-01 05:30");
    either.click("Save");
    either.sees(".stops", "2091-01-01T00:00:00Z");
    either.isOn("Edit");
    either.click("Release now");
    either.sees("dialog", "whatever its start");
    either.click("Release now");

    Arrival arrival = inbox.awaitOne();
    assertThat(arrival.text()).isEqualTo(body);
    assertThat(arrival.properties().getContentType()).isEqualTo("application/json");
    assertThat(arrival.headers())
        .containsEntry("big", 9007199254740993L)
        .containsEntry("ratio", 2.0);
    either.sees(".history", "Edited", "Released", "Delivered");
  }

  @Test
  default void whatIsWrongIsSaidAtItsFieldAndAPastStartAsksFirst() {
    browser.visit("operator", "new");
    browser.click("Schedule");
    browser.seesAt("Routing key", "Routing key is required.");
    browser.isOn("routingKey");
    browser.type("Routing key", "mistyped");
    browser.type("Body", "{}");
    browser.choose("Send", "After a delay");
    browser.type("Delay", "30" + Keys.ENTER);
    browser.seesAt("Delay", "Delay needs a unit");

    browser.choose("Send", "At a time");
    browser.choose("Time zone", "London (Europe)");
    browser.type("Key", "Tue, 03 Jan 2090 09:00:00 +0100");
    browser.cutAndPaste("Key", "End");
    browser.seesAt("End", "Tue 3 Jan 2090, 08:00:00");
    browser.type("Key", "03/01/2090 09:00");
    browser.cutAndPaste("Key", "Start");
    browser.seesAt("Start", "day and month are ambiguous. Write it like 2030-01-03 09:00");
    browser.type("Start", "2060-03-28 01:30");
    browser.seesAt("Start", "The clocks skip this time", "02:30:00");
    browser.type("End", "2059-10-26 01:30");
    browser.seesAt("End", "This time comes twice");
    browser.click("Schedule");
    browser.seesAt("End", "End must be later than the start.");

    browser.type("End", "");
    browser.type("Start", "2020-03-28 09:00" + Keys.ENTER);
    browser.sees("dialog", "Send it now?", "It leaves at once, because its start was");
    browser.press(Keys.ENTER);
    browser.awaitCount("dialog", 0);
    assertThat(http().get("/messages?routingKey=mistyped").body().path("items")).isEmpty();

    browser.visit("operator", "problems");
    browser.back();
    browser.sees("main", "Your unsaved changes are back.");
    assertThat(browser.valueOf("Start")).isEqualTo("2020-03-28 09:00");
    browser.clickFirst("h1");
    browser.run("document.querySelector('main form').classList.add('before')");
    browser.press("n");
    browser.awaitCount("form.before", 0);
    assertThat(browser.valueOf("Routing key")).isEqualTo("mistyped");
    assertThat(browser.text("[name=zone]")).contains("Kolkata (Asia)", "Kyiv (Europe)");
    browser.click("Discard them");
    assertThat(browser.valueOf("Routing key")).isEmpty();
  }

  @Test
  default void nowUnderAWaitingKeySaysWhatItReplacesAndSendsNow() {
    Inbox inbox = sandbox.broker().inbox("budget");
    String waiting = http().schedule(RestMessage.to("budget").waiting().key("budget"));
    browser.visit("operator", "new");
    browser.type("Routing key", "budget");
    browser.choose("Send", "Now");
    browser.type("Body", "\"final\"");
    browser.type("Key", "budget" + Keys.ENTER);
    browser.sees("dialog", "It leaves at once.", "It replaces message " + waiting);
    browser.click("Replace and send now");

    assertThat(inbox.awaitOne().text()).isEqualTo("\"final\"");
    assertThat(http().state(waiting)).isEqualTo("replaced");
    browser.sees("h1", "budget");
  }

  @Test
  default void sendingAgainAfterALostReplyAndAReloadMakesNoSecondMessage() {
    Inbox inbox = sandbox.broker().inbox("lost.reply");
    browser.visit("operator", "new");
    browser.interceptOnce(
        "/messages", "real(url, options).then(() => Promise.reject(new TypeError('lost')))");
    browser.type("Routing key", "lost.reply");
    browser.type("Body", "1");
    browser.choose("Send", "After a delay");
    browser.type("Delay", "10ms" + Keys.ENTER);
    browser.click("Send now");
    browser.sees(".foot", "It may have been scheduled.");
    inbox.awaitOne();

    browser.reload();
    browser.sees("main", "Your last attempt got no answer.");
    browser.click("Schedule");
    browser.click("Send now");

    browser.sees(".toasts", "had been scheduled already");
    assertThat(http().get("/messages?routingKey=lost.reply").body().path("items")).hasSize(1);
  }
}
