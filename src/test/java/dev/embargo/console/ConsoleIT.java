package dev.embargo.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.embargo.access.Issuer;
import dev.embargo.harness.Broker;
import dev.embargo.harness.Fault;
import dev.embargo.harness.GatewayPort;
import dev.embargo.harness.Http;
import dev.embargo.harness.Replica;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.openqa.selenium.Keys;

/**
 * The console's journeys, which share one service and its browsers. Those of the frame around the
 * pages are here, and the others in the interfaces. A test that counts messages signs in as its own
 * tenant.
 */
class ConsoleIT
    implements NewMessageJourneys,
        EditJourneys,
        BulkJourneys,
        ProblemJourneys,
        ReadingJourneys,
        ScheduleJourneys,
        DestinationJourneys {
  static final String DEAD_LETTERS = "amq.fanout";

  private static final String MARKUP = "<img src=x onerror=\"document.title='run'\">";

  @AutoClose static final Issuer issuer = new Issuer();
  static final SignOn signOn = new SignOn(issuer);

  static final GatewayPort gateway = new GatewayPort();

  static final Broker secondHost = new Broker("console_second_" + ProcessHandle.current().pid());

  @RegisterExtension
  static final Sandbox sandbox =
      Sandbox.withService(service ->
          gateway
              .inside(service)
              .behindProxies()
              .env("QUARKUS_OIDC_AUTH_SERVER_URL", issuer.url())
              .env("QUARKUS_OIDC_CLIENT_ID", "console")
              .env("QUARKUS_OIDC_TOKEN_AUDIENCE", "embargo")
              .env("QUARKUS_OIDC_AUTHENTICATION_SCOPES", "offline_access")
              .withToken("operator", "operator")
              .env("EMBARGO_VIRTUAL_HOSTS", secondHost.virtualHost())
              .env("EMBARGO_TOKENS_OPERATOR_VHOST", ConsoleIT.sandbox.broker().virtualHost())
              .env("EMBARGO_ALLOWED_QUEUES", "inbox-*")
              .env("EMBARGO_SOURCES_RETRIES_EXCHANGE", DEAD_LETTERS)
              .env("EMBARGO_SOURCES_RETRIES_BACKOFF", "10ms")
              .env("EMBARGO_SOURCES_RETRIES_QUEUES", "billing")
              .env("EMBARGO_SOURCES_RETRIES_TENANT", "billing")
              .withToken("everywhere", "operator")
              .withToken("producer", "producer")
              .withToken("chart", "operator")
              .env("EMBARGO_TOKENS_CHART_TENANT", "chart")
              .withToken("mender", "operator")
              .env("EMBARGO_TOKENS_MENDER_TENANT", "mender")
              .env("EMBARGO_RETRY_FIRST_WAIT", "1h")
              .env("EMBARGO_RETRY_LONGEST_WAIT", "1h"));

  @AutoClose
  static final Browser browser = new Browser(Drivers.chromium(), () -> sandbox.service().url());

  @AutoClose
  static final Browser firefox =
      Drivers.FIREFOX_HOME.isEmpty()
          ? null
          : new Browser(Drivers.firefox(), () -> sandbox.service().url());

  private final Http http = http();

  static Stream<Browser> browsers() {
    return Stream.of(browser, firefox).filter(Objects::nonNull);
  }

  static Http http() {
    return sandbox.http().with(Replica.secretOf("operator"));
  }

  @AfterAll
  static void dropTheSecondHost() {
    secondHost.drop();
  }

  @AfterEach
  void noScriptFailedAndThePolicyWasKept() {
    assertThat(browser.complaints()).isEmpty();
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
    browser.visit("operator", "problems");
    browser.press("/", " " + MARKUP + " ", Keys.ENTER);
    browser.sees(".records", MARKUP);
    browser.press("j", Keys.ENTER);

    browser.click("Show the body");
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
  void singleSignOnReturnsToThePageAndAViewerGetsNoContentAndNoActions() {
    String id =
        http.schedule(
            RestMessage.to("viewed")
                .waiting()
                .body("secret")
                .with("headers", Map.of("note", "secret")));
    browser.signOut("messages/" + id);
    browser.click("Continue with single sign-on");

    browser.sees("main", "viewed", "note", "Only an operator may read a body.");
    browser.sees(".account", "ada", "viewer");
    assertThat(browser.address()).isEqualTo(browser.addressOf("messages/" + id));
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
    browser.signOut("");
    browser.type("Access token", "not-the-token" + Keys.ENTER);
    browser.sees("[role=alert]", "does not accept that token");

    browser.visit("producer", "messages?search=own%2Fkey");
    browser.click("produced");
    browser.sees("main", "Edit", "Cancel");
    assertThat(browser.text("main")).doesNotContain("Release now");
    assertThat(browser.text(".sidebar nav")).isEqualToIgnoringWhitespace("Messages Schedules");
  }

  @Test
  void theOverviewTellsOfABrokerThatIsDown() {
    browser.visit("operator", "overview");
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
  void theOverviewCountsTheGatewaysClientsAndLeadsToAStuckDestination() throws Exception {
    try (Connection client = gateway.connect(sandbox.broker())) {
      Channel channel = client.createChannel();
      channel.queueDeclare(
          "full", true, false, false, Map.of("x-max-length", 0, "x-overflow", "reject-publish"));
      channel.queueBind("full", Broker.OUTBOUND, "jammed");
      String id = http.schedule(RestMessage.to("jammed"));
      Wait.until("the refusal", () -> !http.get("/status").body().path("stuck").isEmpty());
      browser.visit("operator", "overview");
      browser.refresh();

      browser.sees(".heading", "Gateway: 1 connection");
      browser.click("A destination is stuck");
      browser.sees(
          ".problems", "jammed on embargo.outbound is stuck: a queue refused it (basic.nack)");
      browser.click("Show what waits");
      browser.sees(".records", "jammed", "Retrying");
      http.delete("/messages/" + id).expect(200);
    }
  }

  @Test
  void aListComesBackByItselfAfterAnOutageOfTheDatabase() {
    http.schedule(RestMessage.to("outlasting").waiting());
    browser.visit("operator", "problems");
    try (Fault down = sandbox.service().databaseLink().refuse()) {
      Wait.until("the outage", () -> http.get("/stats").status() == 503);
      browser.visit("operator", "messages?routingKey=outlasting");
      browser.awaitCount(".region [role=alert]", 1);
    }
    browser.sees(".records", "outlasting");
    browser.awaitCount(".region [role=alert]", 0);
  }

  @Test
  void noPageIsWiderThanAPhone() {
    String wide = "w".repeat(200);
    String id =
        http.schedule(RestMessage.to(wide).with("delay", "2h").key(wide).id(wide).body(wide));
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
        browser.visit("operator", page);
        browser.awaitCount(".skeleton", 0);
        assertThat(
                browser.run(
                    "return document.documentElement.scrollWidth <= document.documentElement.clientWidth"))
            .as(page)
            .isEqualTo(true);
      }
      browser.visit("operator", "overview");
      browser.awaitCount(".chart", 1);
      assertThat((Long) browser.run("return document.querySelector('.bars a').offsetWidth"))
          .isGreaterThan(18);
    } finally {
      browser.setWidth(1280);
    }
  }
}
