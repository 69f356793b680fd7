package dev.embargo.console;

import static dev.embargo.console.ConsoleIT.browser;
import static dev.embargo.console.ConsoleIT.http;
import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Wait;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The ways in which content leaves the console, and the record of who got it. */
interface ReadingJourneys {
  @Test
  default void aBodyIsReadOnlyOnAClickAndItsReadersAreListed(@TempDir Path downloads) {
    String id = http().schedule(RestMessage.to("sealed").waiting().key("sealed").body("secret"));
    browser.visit("operator", "messages/" + id);
    browser.click("Who read it");
    browser.sees("dialog", "Nobody has read");
    browser.click("Close");

    browser.click("Show the body");
    browser.sees(".body", "secret");
    browser.click("Who read it");
    browser.sees(".readers", "operator", "The body", "Before the start");
    browser.click("Close");

    browser.downloadTo(downloads);
    browser.click("Download");
    Wait.untilAsserted(
        () -> assertThat(downloads.resolve("message-" + id + ".bin")).hasContent("secret"));
  }

  @Test
  default void anExportHoldsWhatTheListShowsUnlessItWasCutShort(@TempDir Path downloads) {
    String id = http().schedule(RestMessage.to("exported").waiting().id("wanted"));
    http().schedule(RestMessage.to("not.exported").waiting());
    browser.visit("operator", "messages?routingKey=exported");
    browser.downloadTo(downloads);
    browser.click("Export");
    browser.interceptOnce(
        "/export", "new Response((await (await real(url, options)).text()).replace(/.*\\n$/, ''))");
    browser.click("Download");
    browser.sees("dialog", "The export was cut short, so nothing was saved.");
    assertThat(downloads).isEmptyDirectory();

    browser.click("Download");
    Wait.untilAsserted(() ->
        assertThat(downloads.resolve("embargo.jsonl"))
            .content()
            .contains("wanted")
            .doesNotContain("not.exported"));
    browser.visit("operator", "messages/" + id);
    browser.click("Who read it");
    browser.sees(".readers", "operator", "An export");
  }

  @Test
  default void openingASchedulesFormIsAReading() {
    http()
        .put("/schedules/payroll", Map.of("every", "7d", "message", RestMessage.to("payroll")))
        .expect(201);
    browser.visit("everywhere", "schedules");
    browser.click("Edit payroll");
    browser.sees("dialog", "Edit the schedule");
    browser.click("Close");
    browser.click("Who read payroll");

    browser.sees(".readers", "everywhere", "Its message");
    http().delete("/schedules/payroll").expect(200);
  }
}
