package dev.embargo.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.harness.Http;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The routes from which a form or a chart learns what will happen. */
class FormRoutesIT {
  @RegisterExtension static final Sandbox sandbox = Sandbox.withService();

  private final Http http = sandbox.http();

  @Test
  void aRequestWithAnIdempotencyKeyStoresOneMessageEvenAfterItsDelayHasPassed() {
    Inbox inbox = sandbox.broker().inbox("once");
    RestMessage message = RestMessage.to("once").with("delay", "1ms");

    List<Http.Reply> replies =
        IntStream.range(0, 6).parallel().mapToObj(_ -> once(message, "first")).toList();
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

  @Test
  void aPreviewSaysWhatAMessageInheritsAndReplacesAndStoresNothing() {
    RestMessage message = RestMessage.to("previewed").key("previewed");
    String id = http.schedule(message.with("visibleFrom", "2090-01-03T09:00:00Z"));

    JsonNode correction = http.post("/messages/preview", message).expect(200);
    JsonNode now = http.post("/messages/preview", message.with("delay", 0)).expect(200);
    JsonNode kept = http.post("/messages/preview", message.with("conflict", "keep")).expect(200);

    assertThat(correction.path("visibleFrom").asText()).isEqualTo("2090-01-03T09:00:00Z");
    assertThat(correction.at("/replaces/id").asText()).isEqualTo(id);
    assertThat(now.path("visibleFrom")).isEqualTo(now.path("at"));
    assertThat(kept.at("/stands/id").asText()).isEqualTo(id);
    http.post("/messages/preview", message.with("delay", "soon")).expect(400);
    assertThat(http.get("/messages?key=previewed").body().findValuesAsText("state"))
        .containsExactly("scheduled");
  }

  @Test
  void thePreviewOfAnEditFollowsAStartInTheBodyAndChangesNothing() {
    String body = "{\"visibility\": {\"from\": \"%d-01-03T09:00:00Z\"}}";
    String path = "/messages/" + http.schedule(RestMessage.to("edited").body(body.formatted(2090)));
    JsonNode before = http.get(path).expect(200);

    JsonNode preview =
        http.post(path + "/preview", Map.of("payloadText", body.formatted(2020))).expect(200);

    assertThat(preview.path("visibleFrom").asText()).isEqualTo("2020-01-03T09:00:00Z");
    http.post(path + "/preview", Map.of("delay", 0, "visibleTo", "2021-01-03T09:00:00Z"))
        .expect(400);
    assertThat(http.get(path).body()).isEqualTo(before);
  }

  @ParameterizedTest
  @CsvSource({
    "start=2027-03-28T01:30, 2027-03-28T01:30:00Z, skipped",
    "start=2027-10-31T01:30, 2027-10-31T01:30:00Z, repeated",
    "end=2027-10-31T01:30, 2027-10-31T00:30:00Z, repeated",
    "start=2027-10-31T01:30Z, 2027-10-31T01:30:00Z, ''",
    "start=1893661200000, 2030-01-03T09:00:00Z, ''",
    "end=9999-12-31T23:59:59, '', ''"
  })
  void aTimeIsReadAsAMessageWouldHaveIt(String query, String at, String clockChange) {
    JsonNode reading = http.get("/time?zone=Europe/London&" + query).expect(200);

    assertThat(reading.path("at").asText()).isEqualTo(at);
    assertThat(reading.path("clockChange").asText()).isEqualTo(clockChange);
  }

  @Test
  void dueFromIncludesItsTimeAndATotalCountsPastThePage() {
    RestMessage message = RestMessage.to("total").with("tenant", "total");
    http.post(
        "/messages/batch",
        Collections.nCopies(3, message.with("visibleFrom", "2090-01-03T09:00:00Z")));
    http.schedule(message.waiting());
    String list = "/messages?tenant=total&limit=1&total=true";

    assertThat(http.get(list).expect(200).path("total"))
        .hasToString("{\"count\":4,\"more\":false}");
    assertThat(http.get(list + "&dueFrom=2090-01-03T09:00:00Z").body().at("/total/count").asInt())
        .isEqualTo(3);
    assertThat(http.get(list + "&dueAfter=2090-01-03T09:00:00Z").body().path("items")).isEmpty();
  }

  @Test
  void theBrokerSaysWhetherAnExchangeExists() {
    assertThat(http.get("/exchange").expect(200))
        .hasToString("{\"name\":\"embargo.outbound\",\"exists\":true}");
    assertThat(http.get("/exchange?name=misspelt").expect(200).path("exists")).hasToString("false");
  }

  private Http.Reply once(RestMessage message, String key) {
    return http.send("POST", "/messages", message, "Idempotency-Key", key);
  }
}
