package dev.embargo.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.harness.Http;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The routes from which a form or a chart learns what will happen. */
class FormRoutesIT {
  @RegisterExtension static final Sandbox sandbox = Sandbox.withService();

  private final Http http = sandbox.http();

  @Test
  void aRequestWithAnIdempotencyKeyStoresOneMessageEvenAfterItsDelayHasPassed() {
    Inbox inbox = sandbox.broker().inbox("once");
    RestMessage message = RestMessage.to("once").with("delay", "1ms");

    List<Http.Reply> replies =
        IntStream.range(0, 6).parallel().mapToObj(i -> once(message, "first")).toList();
    inbox.awaitOne();
    JsonNode later = once(message, "first").expect(200);

    assertThat(replies).map(Http.Reply::status).containsOnlyOnce(201).containsOnly(200, 201);
    assertThat(replies).map(reply -> reply.body().path("id")).containsOnly(later.path("id"));
    assertThat(http.get("/messages?routingKey=once").body().path("items")).hasSize(1);
    once(message.with("delay", "soon"), "second").expect(400);
    once(message, "second").expect(201);
  }

  @Test
  void theForecastCountsTheComingTimesOfSchedulesInDaysOfTheZonesClock() {
    Object message = RestMessage.to("forecast");
    http.put("/schedules/hourly?tenant=days", Map.of("cron", "30 * * * *", "message", message));
    http.put(
        "/schedules/paused?tenant=days", Map.of("every", "1s", "paused", true, "message", message));
    http.schedule(
        RestMessage.to("forecast")
            .with("tenant", "days")
            .with("visibleFrom", "2060-03-28T23:10:00Z"));

    JsonNode forecast =
        http.get(
                "/forecast?tenant=days&from=2060-03-27&to=2060-03-30&interval=1d&zone=Europe/London")
            .expect(200);

    assertThat(forecast.findValuesAsText("recurring")).containsExactly("24", "23", "24");
    assertThat(forecast.findValuesAsText("count")).containsExactly("0", "0", "1");
    assertThat(forecast.path("complete").asBoolean()).isTrue();
    assertThat(http.get("/forecast?tenant=none").body().findValuesAsText("recurring"))
        .containsOnly("0");
  }

  @Test
  void thePreviewOfAStoredIntervalCountsFromWhereThatDoes() {
    Map<String, Object> weekly = Map.of("every", "7d", "message", RestMessage.to("weekly"));
    JsonNode saved = http.put("/schedules/weekly", weekly).expect(201).required("nextTimes");
    Wait.untilPast(Wait.inSeconds(0.01));

    assertThat(http.post("/schedules/preview?count=5&name=weekly", weekly).body().path("nextTimes"))
        .isEqualTo(saved);
    assertThat(http.post("/schedules/preview?count=5", weekly).expect(200).path("nextTimes"))
        .isNotEqualTo(saved);
  }

  private Http.Reply once(RestMessage message, String key) {
    return http.send("POST", "/messages", message, "Idempotency-Key", key);
  }
}
