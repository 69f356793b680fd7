package dev.embargo.control;

import static dev.embargo.harness.Wait.inSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.harness.Arrival;
import dev.embargo.harness.Fault;
import dev.embargo.harness.Http;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Replica;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import dev.embargo.ops.Scrape;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RateLimitIT {
  private static final double HOURLY = 1.0 / 3600;

  @RegisterExtension static final Sandbox sandbox = Sandbox.withService();

  private final Http http = sandbox.http();

  @Test
  void aRateAndTheOrderHoldAcrossReplicasAndARestart() {
    Inbox paced = sandbox.broker().inbox("paced");
    Inbox hourly = sandbox.broker().inbox("hourly");
    limit("paced", 100);
    limit("hourly", HOURLY);
    schedule(RestMessage.to("hourly"), 3);
    hourly.awaitOne();
    sandbox.service().stop();
    Replica second = sandbox.newReplica().launch();
    Replica third = sandbox.newReplica().launch();
    sandbox.service().launch();
    List.of(sandbox.service(), second, third).forEach(Replica::awaitReady);
    Instant start = inSeconds(0);

    List<String> sent = schedule(RestMessage.to("paced"), 300);
    paced.await(150);
    second.stop();

    assertNoFasterThan(100, start, paced.await(sent.size()));
    assertThat(paced.messageIds()).containsExactlyElementsOf(sent);
    assertThat(hourly.arrivals()).hasSize(1);
  }

  @Test
  void aLimitedRoutingKeySharesTheRateOfItsExchange() {
    Inbox inbox = sandbox.broker().inbox("shared.*");
    limit("shared.a", 10_000);
    limit("shared.b", 10_000);
    try (Fault lifted = () -> http.delete("/destinations").expect(200)) {
      http.put("/destinations", Map.of("perSecond", 500)).expect(200);
      Instant start = inSeconds(0);

      List<String> keys = List.of("shared.a", "shared.b", "shared.c");
      List<List<String>> sent =
          keys.stream().map(key -> schedule(RestMessage.to(key), 200)).toList();

      List<Arrival> arrivals = inbox.await(600);
      assertNoFasterThan(500, start, arrivals);
      for (int i = 0; i < keys.size(); i++) {
        String key = keys.get(i);
        assertThat(arrivals)
            .filteredOn(one -> one.routingKey().equals(key))
            .extracting(Arrival::messageId)
            .isEqualTo(sent.get(i));
      }
    }
  }

  @Test
  void aRateThatIsUsedBeyondALanesClockMakesItWait() {
    Inbox inbox = sandbox.broker().inbox("ahead");
    limit("ahead", 1000);
    Instant paidUntil = inSeconds(0.7);
    sandbox
        .database()
        .execute(
            "update destination_rule set paid_until = ? where routing_key = 'ahead'",
            paidUntil.toEpochMilli());

    http.schedule(RestMessage.to("ahead"));

    assertThat(inbox.awaitOne().at()).isAfter(paidUntil);
    assertThat(sandbox.service().log()).doesNotContain("ERROR");
  }

  @Test
  void windowsCloseWhileMessagesWaitTheirTurnAsTheForecastSays() {
    Inbox inbox = sandbox.broker().inbox("turn");
    limit("turn", HOURLY);
    http.schedule(RestMessage.to("turn"));
    Instant first = inbox.awaitOne().at();

    String soon = http.schedule(RestMessage.to("turn").visibleTo(inSeconds(1.5)));
    sandbox.api().await(soon, "expired");
    schedule(RestMessage.to("turn").visibleTo(first.plus(Duration.ofMinutes(150))), 10);
    schedule(RestMessage.to("turn"), 3);

    Wait.until("the backlog", () -> backlog("turn").path("waiting").asInt() == 13);
    JsonNode backlog = backlog("turn");
    assertThat(backlog.path("expiring").asInt()).isEqualTo(8);
    assertThat(backlog.path("estimated").asBoolean()).isFalse();
    assertThat(Instant.parse(backlog.path("throughAt").asText()))
        .isCloseTo(first.plus(Duration.ofHours(5)), within(1, ChronoUnit.MINUTES));
    assertThat(inbox.arrivals()).hasSize(1);
  }

  @Test
  void aLongBacklogIsEstimatedAndHoldsUpNoOtherDestination() {
    Inbox free = sandbox.broker().inbox("free.*");
    sandbox.broker().inbox("long");
    limit("long", 1);
    for (int i = 0; i < 3; i++) {
      http.post(
              "/messages/batch",
              Collections.nCopies(10_000, RestMessage.to("long").visibleTo(inSeconds(1000))))
          .expect(200);
    }

    // Enough keys to share every lane.
    IntStream.range(0, 20).forEach(i -> http.schedule(RestMessage.to("free." + i)));

    free.await(20);
    String diverted = "select count(*) from timer where lane < 1000";
    Wait.until("the backlog to be in its lane", () -> sandbox.database().number(diverted) == 0);
    JsonNode backlog = backlog("long");
    assertThat(backlog.path("estimated").asBoolean()).isTrue();
    // The sample's standard deviation is 1,600 here.
    assertThat(backlog.path("waiting").asLong()).isCloseTo(30_000, within(8_000L));
    assertThat(backlog.path("waiting").asLong() - backlog.path("expiring").asLong())
        .isBetween(900L, 1_001L);
    Scrape metrics = Scrape.of(sandbox.api());
    assertThat(metrics.value("embargo_held_messages")).isCloseTo(30_000, within(8_000.0));
    assertThat(metrics.value("embargo_held_expiring_messages")).isCloseTo(29_000, within(8_000.0));
    http.put("/destinations?routingKey=long", Map.of("paused", true)).expect(200);
    assertThat(backlog("long").hasNonNull("throughAt")).isFalse();
  }

  private static void assertNoFasterThan(int perSecond, Instant start, List<Arrival> arrivals) {
    int savedUp = perSecond / 5;
    for (int count = 1; count <= arrivals.size(); count++) {
      assertThat(arrivals.get(count - 1).at())
          .isAfterOrEqualTo(start.plusMillis((count - savedUp) * 1000L / perSecond));
    }
  }

  private void limit(String routingKey, double perSecond) {
    http.put("/destinations?routingKey=" + routingKey, Map.of("perSecond", perSecond)).expect(200);
  }

  private List<String> schedule(RestMessage message, int count) {
    return http.post("/messages/batch", Collections.nCopies(count, message))
        .expect(200)
        .findValuesAsText("messageId");
  }

  private JsonNode backlog(String routingKey) {
    return http.get("/destinations").expect(200).findParents("routingKey").stream()
        .filter(item -> item.path("routingKey").asText().equals(routingKey))
        .findFirst()
        .orElseThrow()
        .required("backlog");
  }
}
