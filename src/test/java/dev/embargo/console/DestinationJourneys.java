package dev.embargo.console;

import static dev.embargo.console.ConsoleIT.browser;
import static dev.embargo.console.ConsoleIT.http;
import static dev.embargo.console.ConsoleIT.sandbox;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.harness.Broker;
import dev.embargo.harness.Hours;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Wait;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** The page Destinations. */
interface DestinationJourneys {
  @InBothBrowsers
  default void aPauseSurvivesANewRateWhichSurvivesTheResume(Browser either) {
    Inbox inbox = sandbox.broker().inbox("mail");
    either.visit("operator", "destinations");
    either.click("Pause or limit");
    either.click("Save");
    either.sees("dialog", "There is nothing to save.");
    either.type("Routing key", "mail");
    either.tick("paused");
    either.click("Save");
    either.sees(".settings", "Paused");
    http().schedule(RestMessage.to("mail"));

    either.click("Pause or limit");
    either.type("Routing key", "mail");
    either.type("Rate", "0" + Keys.ENTER);
    either.seesAt("Rate", "Rate must be from one a day to a million. Leave it empty");
    either.type("Rate", "30");
    either.choose("Messages", "a minute");
    either.sees(".outlook", "It has settings already (Paused)");
    either.click("Save");
    either.sees(".settings", "Paused", "At most 30 a minute", "1 due");
    Instant resumed = Instant.now();
    either.click("Resume mail");
    either.click("Resume");

    assertThat(inbox.awaitOne().at()).isAfter(resumed);
    either.sees(".settings", "Limited", "At most 30 a minute");
    either.click("Remove the settings of mail");
    either.click("Remove");
    either.sees("main", "Everything flows freely");
  }

  @Test
  default void aPauseAndAMessageGoToTheChosenVirtualHost() {
    String host = ConsoleIT.secondHost.virtualHost();
    ConsoleIT.secondHost.awaitConsumer(Broker.INTAKE);
    Inbox inbox = ConsoleIT.secondHost.inbox("hosted");
    browser.visit("everywhere", "destinations");
    browser.click("Pause or limit");
    browser.type("Routing key", "hosted");
    browser.choose("Virtual host", host);
    browser.tick("paused");
    browser.click("Save");
    browser.sees(".settings", "embargo.outbound in " + host);

    browser.click("New message");
    browser.choose("Virtual host", host);
    browser.type("Routing key", "hosted");
    browser.choose("Send", "Now");
    browser.type("Body", "{}");
    browser.click("Schedule");
    browser.click("Send now");
    browser.sees(".facts", host);
    browser.visit("everywhere", "destinations");
    browser.sees(".settings", "1 due");
    browser.click("Resume hosted");
    browser.click("Resume");

    inbox.awaitOne();
    browser.sees("main", "Everything flows freely");

    http().schedule(RestMessage.to("hosted").waiting());
    browser.visit("everywhere", "messages?routingKey=hosted");
    browser.sees(".toolbar", "2 messages in all");
    browser.click("Filter");
    browser.choose("Virtual host", host);
    browser.click("Apply");
    browser.sees(".toolbar", "1 message in all");
    browser.sees(".records", "embargo.outbound in " + host);
  }

  @Test
  default void closedHoursHoldAMessageUntilTheyAreRemovedWhichAsksFirst() {
    String rule = "/destinations?routingKey=night";
    http().put(rule, Hours.between(Wait.inSeconds(7200), Wait.inSeconds(10_800))).expect(200);
    String id = http().schedule(RestMessage.to("night"));
    browser.visit("operator", "destinations");
    browser.sees(".settings", "Closed", "Opens", "1 due");
    browser.click("Edit night");
    browser.type("Open hours", "");
    browser.tick("acceptUnroutable");
    browser.click("Save");
    browser.sees("dialog + dialog", "It is closed now.");
    assertThat(http().state(id)).isEqualTo("scheduled");
    browser.click("Save the hours");

    browser.sees(".settings", "Flowing", "Needs no queue");
    Wait.until("its release", () -> http().state(id).equals("delivered"));
    http().delete(rule).expect(200);
  }

  @Test
  default void neitherADoubleClickNorAStaleEditLiftsAPause() {
    String rule = "/destinations?routingKey=sms";
    http().put(rule, Map.of("perSecond", 5)).expect(200);
    browser.visit("operator", "destinations");
    browser.click("Edit sms");
    browser.type("Rate", "6");
    http().put(rule, Map.of("perSecond", 5, "paused", true)).expect(200);
    browser.click("Save");
    browser.sees("dialog", "someone else has changed this");
    browser.click("Save");
    browser.sees(".settings", "Paused", "At most 6 a second");

    browser.click("Edit sms");
    browser.tick("paused");
    browser.click("Save");
    browser.click("Save and resume");
    browser.sees(".settings", "Limited");
    browser.doubleClick("Pause sms", () -> browser.sees(".settings", "Resume"));

    assertThat(browser.count("dialog")).isZero();
    assertThat(http().get("/destinations").body().at("/items/0/paused").asBoolean()).isTrue();
    http().delete(rule).expect(200);
  }

  @Test
  default void aPatternGetsOpenHoursThatOutlastAPauseWithAnEnd() {
    browser.visit("operator", "destinations");
    browser.click("Pause or limit");
    browser.type("Routing key", "quiet.#");
    browser.click("Open hours and time zone");
    browser.type("Open hours", "MON-FRY 9:00 - 17:00");
    browser.choose("Time zone", "Berlin (Europe)");
    browser.click("Save");
    browser.seesAt("Open hours", "Open hours must each be a day like SAT");
    browser.type("Open hours", "MON-FRI 9:00 - 17:00\nSAT 22:00-02:00");
    browser.type("Closed on", "2030-12-25");
    browser.tick("paused");
    browser.type("Until", "2090-01-03 10:00" + Keys.ENTER);
    browser.sees(
        ".settings",
        "Paused",
        "Opens Tue 3 Jan 2090, 14:30:00",
        "Open MON-FRI 09:00-17:00, SAT 22:00-02:00 (Europe/Berlin)",
        "Closed on 2030-12-25");

    browser.click("Resume quiet.#");
    browser.click("Resume");
    browser.awaitCount("[aria-label='Pause quiet.#']", 1);
    JsonNode rule = http().get("/destinations").body().at("/items/0");
    assertThat(rule.path("paused").asBoolean()).isFalse();
    assertThat(rule.at("/hours/except/0").asText()).isEqualTo("2030-12-25");
    http().delete("/destinations?routingKey=quiet.%23").expect(200);
  }

  @Test
  default void aMisspeltExchangeIsNamedAndAKeyUnderItsPauseSaysSo() {
    String key = "/destinations?exchange=embargo.outbuond&routingKey=under";
    http().put(key, Map.of("perSecond", 5)).expect(200);
    browser.visit("operator", "destinations");
    browser.click("Pause or limit");
    browser.type("Exchange", "embargo.outbuond");
    browser.tick("paused");
    browser.click("Save");
    browser.sees("dialog + dialog", "RabbitMQ has no such exchange");
    browser.click("Save anyway");

    browser.sees(
        ".settings",
        "Every routing key",
        "RabbitMQ has no such exchange",
        "Held with its exchange",
        "What is due waits under all of embargo.outbuond");
    http().delete(key).expect(200);
    http().delete("/destinations?exchange=embargo.outbuond").expect(200);
  }

  @Test
  default void noStaleRemovalShorterPauseOrNewRoutingKeyLetsAHeldMessageOutUnasked() {
    Inbox inbox = sandbox.broker().inbox("free");
    String rule = "/destinations?routingKey=fax";
    http().put(rule, Map.of("perSecond", 5)).expect(200);
    browser.visit("operator", "destinations");
    browser.click("Remove the settings of fax");
    http().put(rule, Map.of("paused", true, "until", "2090-01-03T10:00:00Z")).expect(200);
    browser.click("Remove");
    browser.awaitCount("dialog .trouble > *", 1);
    browser.press(Keys.ESCAPE);

    browser.visit("operator", "destinations");
    browser.click("Edit fax");
    browser.type("Until", "2089-01-03 10:00" + Keys.ENTER);
    browser.click("Save the end");
    browser.sees(".settings", "3 Jan 2089");
    browser.click("Pause or limit");
    browser.type("Routing key", "fax");
    browser.tick("paused");
    browser.click("Save");
    browser.awaitCount("dialog", 0);
    assertThat(http().get("/destinations").body().at("/items/0").hasNonNull("until")).isFalse();

    browser.visit("operator", "messages/" + http().schedule(RestMessage.to("fax")));
    browser.click("Edit");
    browser.type("Routing key", "free" + Keys.ENTER);
    browser.click("Save and send now");
    inbox.awaitOne();
    http().delete(rule).expect(200);
  }
}
