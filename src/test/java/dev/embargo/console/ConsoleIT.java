package dev.embargo.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.access.Issuer;
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Arrival;
import dev.embargo.harness.Broker;
import dev.embargo.harness.Fault;
import dev.embargo.harness.Http;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Replica;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.openqa.selenium.Keys;

/** The console's journeys in Chromium. A test that counts messages signs in as its own tenant. */
class ConsoleIT {
  private static final String MARKUP = "<img src=x onerror=\"document.title='run'\">";

  @AutoClose static final Issuer issuer = new Issuer();
  static final SignOn signOn = new SignOn(issuer);
  @AutoClose static final Browser browser = new Browser();

  @RegisterExtension
  static final Sandbox sandbox =
      Sandbox.withService(
          service ->
              service
                  .behindProxies()
                  .env("QUARKUS_OIDC_AUTH_SERVER_URL", issuer.url())
                  .env("QUARKUS_OIDC_CLIENT_ID", "console")
                  .env("QUARKUS_OIDC_TOKEN_AUDIENCE", "embargo")
                  .env("QUARKUS_OIDC_AUTHENTICATION_SCOPES", "offline_access")
                  .withToken("operator", "operator")
                  .withToken("producer", "producer")
                  .withToken("chart", "operator")
                  .env("EMBARGO_TOKENS_CHART_TENANT", "chart")
                  .withToken("mender", "operator")
                  .env("EMBARGO_TOKENS_MENDER_TENANT", "mender")
                  .env("EMBARGO_RETRY_FIRST_WAIT", "1h")
                  .env("EMBARGO_RETRY_LONGEST_WAIT", "1h"));

  private static String signedIn;

  private final Http http = sandbox.http().with(Replica.secretOf("operator"));

  @AfterEach
  void noScriptFailedAndThePolicyWasKept() {
    assertThat(browser.complaints()).isEmpty();
  }

  @Test
  void aMessageIsScheduledInAnotherZoneEditedAndReleasedWithEveryDigit() {
    Inbox inbox = sandbox.broker().inbox("story");
    String body = "{\"storyId\":834712345678901249, \"price\":1.10}";
    visit("operator", "new");
    browser.type("Routing key", " story ");
    browser.type("Body", body);
    browser.choose("Send", "After a delay");
    browser.type("Delay", "soon");
    browser.click("Schedule");
    browser.sees("[role=alert]", "delay is not a delay");
    assertThat(browser.run("return document.activeElement.name")).isEqualTo("delay");

    browser.choose("Send", "At a time");
    browser.setTime("Start", "2090-01-03T09:00");
    browser.choose("Time zone", "America/New York");
    browser.click("Ids, headers and properties");
    browser.type("Headers", "{\"big\": 9007199254740993, \"ratio\": 2.0}");
    browser.click("Schedule");
    browser.sees(".stops", "Tue 3 Jan 2090, 19:30:00", "2090-01-03T14:00:00Z");
    browser.sees(".body", "\"storyId\": 834712345678901249", "\"price\": 1.10");
    browser.sees(".headers", "9007199254740993");

    browser.click("Edit");
    browser.setTime("End", "2091-01-01T05:30");
    browser.click("Save");
    browser.sees(".stops", "2091-01-01T00:00:00Z");
    browser.click("Release now");
    browser.click("Release now");

    Arrival arrival = inbox.awaitOne();
    assertThat(arrival.text()).isEqualTo(body);
    assertThat(arrival.properties().getContentType()).isEqualTo("application/json");
    assertThat(arrival.headers())
        .containsEntry("big", 9007199254740993L)
        .containsEntry("ratio", 2.0);
    browser.sees(".history", "Edited", "Released", "Delivered");
  }

  @Test
  void aBarOfTheChartOpensItsMessagesWhichArePagedCountedAndCancelled() {
    visit("chart", "overview");
    browser.sees("main", "Nothing falls due in the next day");
    RestMessage message = RestMessage.to("digest").with("tenant", "chart");
    http.post(
        "/messages/batch", Collections.nCopies(30, message.visibleFrom(Wait.inSeconds(7200))));
    browser.sees(".total", "30 messages");

    // The chart has news while the button is down, which must not swallow the click.
    browser.clickSlowly(
        ".bars a",
        () -> {
          http.schedule(message.id("later").visibleFrom(Wait.inSeconds(5 * 3600)));
          browser.run("document.dispatchEvent(new Event('visibilitychange'))");
          browser.sees(".tiles", "31");
        });
    browser.awaitCount(".records tbody tr", 25);
    browser.click("Next");
    browser.awaitCount(".records tbody tr", 5);
    browser.reload();
    browser.awaitCount(".records tbody tr", 5);
    browser.click("Cancel all");
    browser.click("Cancel 30 messages");
    browser.sees("dialog", "Cancelled 30 messages.");
    browser.click("Done");

    browser.awaitCount(".records tbody tr", 0);
    assertThat(
            http.get("/messages?state=scheduled&tenant=chart").body().findValuesAsText("messageId"))
        .containsExactly("later");
  }

  @Test
  void aRetryingGroupIsRetriedAndARejectedMessageIsMended() {
    AmqpMessage message = AmqpMessage.to("mended").header("x-tenant", "mender");
    sandbox.broker().publish(message, message, message.header("x-delay", "soon"));
    Wait.until(
        "both causes",
        () ->
            http.get("/problems?tenant=mender")
                .body()
                .findValuesAsText("count")
                .equals(List.of("2", "2", "1", "1")));
    visit("mender", "problems");
    browser.sees(".cause", "no queue is bound", "Bind a queue", "x-delay is not a delay");

    Inbox inbox = sandbox.broker().inbox("mended");
    browser.click("Retry now");
    browser.click("Retry 2 messages");
    inbox.await(2);
    browser.click("Done");
    browser.click("Retry all");
    browser.click("Retry 1 message");
    browser.sees("dialog", "Retried 0 messages.", "1 left as it was: x-delay is not a delay");
    browser.click("Done");

    browser.awaitCount(".cause", 1);
    browser.click("Show the messages");
    browser.click("mended");
    browser.sees(".note", "\"soon\"");
    browser.click("Edit");
    browser.type("Headers", "{\"x-tenant\": \"mender\", \"x-delay\": 1}");
    browser.click("Save");
    browser.sees(".history", "Edited");
    browser.click("Retry");
    inbox.await(3);
    browser.press("g", "p");
    browser.sees("main", "Nothing has gone wrong");
  }

  @Test
  void theKeyboardFindsAndCancelsAMessageWhoseMarkupStaysText() {
    String id =
        http.schedule(
            RestMessage.to(MARKUP)
                .waiting()
                .key(MARKUP)
                .body(MARKUP)
                .with("headers", Map.of(MARKUP, Map.of("onclick", MARKUP)))
                .with("properties", Map.of("contentType", "text/html", "appId", MARKUP)));
    visit("operator", "problems");
    browser.press("/", " " + MARKUP + " ", Keys.ENTER);
    browser.sees(".records", MARKUP);
    browser.press("j", Keys.ENTER);

    for (String part : List.of("h1", ".body", ".headers", ".history", ".facts")) {
      browser.sees(part, MARKUP);
    }
    assertThat(browser.count("main img, [onclick]")).isZero();
    assertThat(browser.run("try { document.body.innerHTML = 'x' } catch (e) { return e.name }"))
        .isEqualTo("TypeError");
    assertThat(browser.complaints()).allMatch(line -> line.contains("TrustedHTML"));
    assertThat(sandbox.api().root().get("/").header("Content-Security-Policy"))
        .startsWith("default-src 'none'; script-src 'self';")
        .doesNotContain("unsafe");

    browser.click("Cancel");
    browser.press(Keys.TAB, Keys.ENTER);
    browser.sees("h1", "Cancelled");
    assertThat(http.state(id)).isEqualTo("cancelled");
  }

  @Test
  void aScheduleIsPreviewedSavedEditedAndPaused() {
    visit("operator", "schedules");
    browser.click("New schedule");
    browser.type("Name", "new year");
    browser.type("Cron text", "0 8 1 JAN *");
    browser.choose("Time zone", "UTC");
    browser.sees(".upcoming", "1 Jan", "13:30:00");
    browser.type("Routing key", "greeting");
    browser.type("Body", "{\"n\": 834712345678901249}");
    browser.click("Save");
    browser.sees(".settings", "new year", "0 8 1 JAN *", "13:30:00");
    JsonNode message = http.get("/schedules/new%20year").expect(200).required("message");

    browser.click("Edit new year");
    browser.type("Cron text", "0 9 1 JAN *");
    browser.click("Save");
    browser.sees(".settings", "14:30:00");
    browser.click("Pause");
    browser.sees(".settings", "Paused");

    JsonNode schedule = http.get("/schedules/new%20year").expect(200);
    assertThat(schedule.path("paused").asBoolean()).isTrue();
    assertThat(schedule.path("message")).isEqualTo(message);
    assertThat(message.toString()).contains("834712345678901249");
  }

  @Test
  void aDestinationIsPausedAndKeepsItsRateWhenResumed() {
    Inbox inbox = sandbox.broker().inbox("mail");
    visit("operator", "destinations");
    browser.click("Pause or limit");
    browser.type("Routing key", "mail");
    browser.type("At most", "30");
    browser.choose("Messages", "a minute");
    browser.clickFirst("[name=paused]");
    browser.click("Save");
    browser.sees(".settings", "Paused", "At most 30 a minute");

    http.schedule(RestMessage.to("mail"));
    Wait.untilAsserted(
        () ->
            assertThat(http.get("/destinations").body().at("/items/0/backlog/waiting").asInt())
                .isOne());
    browser.reload();
    browser.sees(".settings", "1 due");
    Instant resumed = Instant.now();
    browser.click("Resume");

    assertThat(inbox.awaitOne().at()).isAfter(resumed);
    assertThat(http.get("/destinations").body().at("/items/0/perSecond").asDouble()).isEqualTo(0.5);
  }

  @Test
  void singleSignOnReturnsToThePageAndAViewerGetsNoContentAndNoActions() {
    String id =
        http.schedule(
            RestMessage.to("viewed")
                .waiting()
                .body("secret")
                .with("headers", Map.of("note", "secret")));
    signOut("messages/" + id);
    browser.click("Continue with single sign-on");

    browser.sees("main", "viewed", "note", "Only an operator may read a body.");
    browser.sees(".account", "ada", "viewer");
    assertThat(browser.address()).isEqualTo(address("messages/" + id));
    assertThat(browser.text("body")).doesNotContain("secret", "Edit", "Cancel", "New message");
    assertThat(signOn.grants).containsExactly("authorization_code", "refresh_token");
    assertThat(browser.run("return document.cookie + localStorage.length")).isEqualTo("0");

    browser.click("Sign out");
    browser.sees("h1", "Sign in");
    browser.open(sandbox.service().url() + "/?code=once&state=forged");
    browser.sees("[role=alert]", "did not begin in this tab");
  }

  @Test
  void aWrongTokenIsTurnedAwayAndAProducerOnlySchedulesAndLooksUp() {
    http.schedule(RestMessage.to("produced").waiting().key("own/key"));
    signOut("");
    browser.type("Access token", "not-the-token" + Keys.ENTER);
    browser.sees("[role=alert]", "does not accept that token");

    visit("producer", "messages?search=own%2Fkey");
    browser.click("produced");
    browser.sees("main", "Edit", "Cancel");
    assertThat(browser.text("main")).doesNotContain("Release now");
    assertThat(browser.text(".sidebar nav")).isEqualTo("Messages");
  }

  @Test
  void theOverviewTellsOfABrokerThatIsDown() {
    visit("operator", "overview");
    browser.sees(".heading", "RabbitMQ up", "PostgreSQL up");
    try (Fault down = sandbox.service().brokerLink().refuse()) {
      Wait.until("the outage", () -> !http.get("/status").body().at("/broker/up").asBoolean());
      browser.reload();
      browser.sees("body", "RabbitMQ down", "What falls due waits");
    }
    Wait.until("its end", () -> http.get("/status").body().at("/broker/up").asBoolean());
    sandbox.broker().awaitConsumer(Broker.INTAKE);
  }

  @Test
  void noPageIsWiderThanAPhone() {
    String wide = "w".repeat(200);
    String id = http.schedule(RestMessage.to(wide).waiting().key(wide).id(wide).body(wide));
    browser.setWidth(360);
    try {
      for (String page :
          List.of(
              "overview",
              "messages?key=" + wide,
              "messages/" + id,
              "problems",
              "schedules",
              "destinations",
              "new")) {
        visit("operator", page);
        browser.awaitCount(".skeleton", 0);
        assertThat(
                browser.run(
                    "return document.documentElement.scrollWidth <= document.documentElement.clientWidth"))
            .as(page)
            .isEqualTo(true);
      }
    } finally {
      browser.setWidth(1280);
    }
  }

  private static String address(String page) {
    return sandbox.service().url() + "/#/" + page;
  }

  private static void signOut(String page) {
    browser.open(address(page));
    browser.run("sessionStorage.clear()");
    browser.reload();
    signedIn = null;
  }

  private static void visit(String token, String page) {
    if (token.equals(signedIn)) {
      browser.open(address(page));
      browser.reload();
    } else {
      signOut(page);
      browser.type("Access token", "Bearer " + Replica.secretOf(token) + " " + Keys.ENTER);
      signedIn = token;
    }
    browser.awaitCount(".sidebar", 1);
  }
}
