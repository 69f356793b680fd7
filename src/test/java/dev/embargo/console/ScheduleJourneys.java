package dev.embargo.console;

import static dev.embargo.console.ConsoleIT.browser;
import static dev.embargo.console.ConsoleIT.http;
import static dev.embargo.console.ConsoleIT.sandbox;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Wait;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** The page Schedules. */
interface ScheduleJourneys {
  @InBothBrowsers
  default void aScheduleIsPreviewedInItsZoneSavedEditedPausedAndDeleted(Browser either) {
    String route = "/schedules/new%20year";
    either.visit("operator", "schedules");
    either.click("New schedule");
    either.type("Cron text", "0 8 1 JAN *");
    either.choose("Time zone", "UTC");
    either.sees(".upcoming", "1 Jan", "08:00:00 (UTC)");
    either.type("Routing key", "greeting");
    either.type("Body", "{\"n\":\n 834712345678901249}");
    either.type("Name", "  " + Keys.ENTER);
    either.seesAt("Name", "Name is required.");
    either.type("Name", "new year" + Keys.ENTER);
    either.sees(".settings", "new year", "0 8 1 JAN *", "08:00:00");
    JsonNode message = http().get(route).expect(200).required("message");

    either.click("Edit new year");
    either.type("Cron text", "0 9 1 JAN *");
    assertThat(either.valueOf("Body")).isEqualTo("{\"n\":\n 834712345678901249}");
    either.click("Save");
    either.sees(".settings", "09:00:00");
    either.click("Pause new year");
    either.sees(".settings", "Paused");
    assertThat(http().get(route).expect(200).path("message")).isEqualTo(message);
    either.click("Resume new year");
    either.sees(".settings", "09:00:00");

    either.click("Delete new year");
    either.click("Delete the schedule");
    either.awaitCount("dialog", 0);
    http().get(route).expect(404);
  }

  @Test
  default void anEditNeitherOverwritesAColleagueNorBringsBackWhatWasDeleted() {
    RestMessage message = RestMessage.to("weekly").with("correlationId", "kept");
    http().put("/schedules/weekly", Map.of("every", "7d", "message", message)).expect(201);
    browser.visit("operator", "schedules");
    browser.sees(".settings", "Every 7d");
    String next = browser.text(".settings .first time:not(.relative)");
    browser.click("Edit weekly");
    browser.sees(".upcoming", next);
    assertThat(browser.valueOf("Every")).isEqualTo("7d");
    browser.type("Routing key", "mine");
    http().put("/schedules/weekly", Map.of("every", "8d", "message", message)).expect(200);
    browser.click("Save");
    browser.sees("dialog", "someone else has changed this");
    browser.click("Save");
    browser.sees(".settings", "Every 8d", "mine");
    assertThat(http().get("/schedules/weekly").body().at("/message/correlationId").asText())
        .isEqualTo("kept");

    browser.click("Edit weekly");
    browser.type("Every", "9d");
    http().delete("/schedules/weekly").expect(200);
    browser.click("Save");
    browser.sees("dialog", "someone else has deleted this");
    http().get("/schedules/weekly").expect(404);
  }

  @Test
  default void aScheduleLeadsToWhatItSentAndAnEmptiedPageToTheFirst() {
    sandbox.broker().inbox("tick");
    List<String> routes = IntStream.range(10, 36).mapToObj(i -> "/schedules/s" + i).toList();
    routes.forEach(
        route -> http().put(route, Map.of("every", "30d", "message", RestMessage.to("tick"))));
    http().put(routes.get(0), Map.of("every", "5s", "message", RestMessage.to("tick"))).expect(200);
    Wait.until(
        "an occurrence",
        () -> !http().get("/messages?schedule=s10").body().path("items").isEmpty());
    browser.visit("operator", "schedules");
    browser.click("Next");
    browser.click("Delete s35");
    browser.click("Delete the schedule");
    browser.awaitCount(".settings tbody tr", 25);

    http().schedule(RestMessage.to("tick").waiting().id("s10@by-hand"));
    browser.click("What s10 sent");
    browser.sees(".records", "s10@");
    assertThat(browser.text(".records")).doesNotContain("by-hand");
    routes.forEach(http()::delete);
  }

  @Test
  default void aScheduleWithALongNameIsMadeAndPausedOnTheChosenVirtualHost() {
    String host = ConsoleIT.secondHost.virtualHost();
    String name = "the-weekly-digest-for-subscribers-in-the-northern-regions";
    browser.visit("everywhere", "schedules");
    browser.click("New schedule");
    browser.type("Name", name);
    browser.type("Cron text", "@yearly");
    browser.choose("Virtual host", host);
    browser.type("Routing key", "hosted");
    browser.type("Body", "{}");
    browser.click("Save");
    browser.click("Pause " + name);
    browser.sees(".settings", "embargo.outbound in " + host, "Paused");

    assertThat(
            browser.run(
                "const e = document.querySelector('.settings .first'); return e.scrollWidth <= e.clientWidth"))
        .as("the name is shown in full")
        .isEqualTo(true);
    browser.click("Delete " + name);
    browser.click("Delete the schedule");
    browser.sees("main", "No schedules");
  }

  @Test
  default void aProducerMakesAScheduleAndFindsItByName() {
    browser.visit("producer", "schedules");
    browser.click("New schedule");
    browser.type("Name", "own");
    browser.type("Cron text", "@yearly");
    browser.type("Routing key", "own");
    browser.type("Body", "{}");
    browser.click("Save");
    browser.sees(".settings", "@yearly");

    browser.visit("producer", "schedules");
    browser.type("Name of the schedule", "own" + Keys.ENTER);
    browser.click("Edit own");
    browser.sees("dialog", "Saving replaces all of it");
    browser.click("Close");
    browser.click("Delete own");
    browser.click("Delete the schedule");
    browser.sees("main", "No schedule has that name");
  }

  @Test
  default void aScheduleKeepsItsNameAndGetsANewBodyThatMustStayJson() {
    String route = "/schedules/taken";
    RestMessage message =
        RestMessage.to("taken")
            .body("{}")
            .with("properties", Map.of("contentType", "application/ld+json"));
    http().put(route, Map.of("cron", "@yearly", "message", message)).expect(201);
    browser.visit("operator", "schedules");
    browser.click("New schedule");
    browser.type("Name", "taken");
    browser.type("Cron text", "@monthly");
    browser.type("Routing key", "other");
    browser.type("Body", "{}");
    browser.click("Save");
    browser.seesAt("Name", "is taken");
    browser.press(Keys.ESCAPE);
    browser.click("New schedule");
    browser.click("Discard them");
    browser.click("Close");

    browser.click("Edit taken");
    browser.type("Body", "{\"a\": ");
    browser.click("Save");
    browser.seesAt("Body", "is not valid JSON");
    browser.type("Body", "{\"a\": 1}");
    browser.click("First and last time, window, outages");
    browser.type("Window", "2h");
    browser.choose("After an outage, send", "None");
    browser.click("Save");
    browser.awaitCount("dialog", 0);

    JsonNode saved = http().get(route).expect(200);
    assertThat(
            Stream.of(
                    "/cron",
                    "/window",
                    "/missed",
                    "/message/payloadText",
                    "/message/properties/contentType")
                .map(path -> saved.at(path).asText()))
        .containsExactly("@yearly", "PT2H", "none", "{\"a\": 1}", "application/ld+json");
    http().delete(route);
  }
}
