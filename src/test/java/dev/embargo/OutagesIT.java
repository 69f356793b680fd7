package dev.embargo;

import static dev.embargo.harness.Api.expect;
import static dev.embargo.harness.Wait.inSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Fault;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Replica;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import io.restassured.response.Response;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The broker or the database is away, and comes back with no person's help. */
class OutagesIT {
  @RegisterExtension static final Sandbox sandbox = Sandbox.withService(Replica::behindProxies);

  @Test
  void healthShowsTheBrokerTheIntakeAndTheTimer() {
    assertThat(status("started")).isEqualTo(200);
    assertThat(status("live")).isEqualTo(200);
    // Another test's outage may not be over yet.
    sandbox.service().awaitReady();
    assertThat(sandbox.api().root().get("/q/health").asString())
        .containsIgnoringCase("broker")
        .containsIgnoringCase("intake")
        .containsIgnoringCase("timer");
  }

  @Test
  void afterABrokerOutageAnOpenWindowIsDeliveredAndAClosedOneIsExpired() {
    Inbox inbox = sandbox.broker().inbox("outage");
    String open;
    String closed;
    try (Fault down = sandbox.service().brokerLink().refuse()) {
      Instant start = inSeconds(2);
      closed = schedule("outage", start, start.plusSeconds(2));
      open = schedule("outage", start, start.plusSeconds(3600));
      Wait.untilPast(start.plusSeconds(2));

      assertThat(status("ready")).isEqualTo(200);
      assertThat(status("live")).isEqualTo(200);
      assertThat(sandbox.api().get(open).path("state").asText()).isEqualTo("scheduled");
    }

    sandbox.api().await(closed, "expired");
    sandbox.api().await(open, "delivered");
    assertThat(inbox.awaitOne().header("x-embargo-id")).isEqualTo(open);
  }

  @Test
  void restAcceptsWhenTheBrokerIsDownAtStart() {
    Inbox inbox = sandbox.broker().inbox("cold");
    sandbox.service().stop();
    String id;
    try (Fault down = sandbox.service().brokerLink().refuse()) {
      sandbox.service().launch().awaitReady();
      id = schedule("cold", inSeconds(0), inSeconds(3600));
      assertThat(status("live")).isEqualTo(200);
    }

    assertThat(inbox.awaitOne().header("x-embargo-id")).isEqualTo(id);
    sandbox.broker().publish(AmqpMessage.to("cold").id("by-amqp"));
    inbox.await("by-amqp");
  }

  @Test
  void withoutTheDatabaseItIsLiveButNotReadyAndIntakeWaitsInTheBroker() {
    Inbox inbox = sandbox.broker().inbox("patient");
    try (Fault down = sandbox.service().databaseLink().refuse()) {
      sandbox.broker().publish(AmqpMessage.to("patient").id("patient"));
      Wait.until("readiness to fail", () -> status("ready") == 503);

      Response refusal =
          sandbox.api().request(Map.of("routingKey", "patient", "payload", 1)).post("/messages");
      assertThat(expect(503, refusal).path("type").asText()).startsWith("urn:embargo:problem:");
      assertThat(refusal.header("Retry-After")).containsOnlyDigits();
      assertThat(status("live")).isEqualTo(200);
      assertThat(inbox.arrivals()).isEmpty();
    }

    sandbox.service().awaitReady();
    assertThat(inbox.awaitOne().messageId()).isEqualTo("patient");
  }

  @Test
  void theTimerGoesOnWhenItsConnectionIsCutInMidRelease() {
    Inbox inbox = sandbox.broker().inbox("cut");
    Instant start = inSeconds(3);
    String id = schedule("cut", start, start.plusSeconds(3600));
    try (Fault stall = sandbox.database().blockWrites("outcome")) {
      Wait.untilPast(start);
      sandbox.database().awaitBlockedWriter();
      sandbox.service().databaseLink().cut();
    }

    sandbox.broker().publish(AmqpMessage.to("cut").id("later"));

    inbox.await("later");
    Wait.until(
        "the first to end",
        () ->
            sandbox
                .api()
                .request()
                .get("/messages/{id}", id)
                .asString()
                .contains("\"state\":\"delivered\""));
    assertThat(inbox.arrivals()).extracting(arrival -> arrival.header("x-embargo-id")).contains(id);
  }

  private static String schedule(String routingKey, Instant start, Instant end) {
    return sandbox
        .api()
        .schedule(
            Map.of("routingKey", routingKey, "payload", 1, "visibleFrom", start, "visibleTo", end));
  }

  private static int status(String probe) {
    return sandbox.api().root().get("/q/health/" + probe).statusCode();
  }
}
