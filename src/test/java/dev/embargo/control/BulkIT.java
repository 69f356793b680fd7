package dev.embargo.control;

import static dev.embargo.harness.Wait.inSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Http;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Everything that takes many messages at once: bulk actions, lists, stats and the forecast. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class BulkIT {
  /** More than one step of a bulk action takes. */
  private static final int MANY = 1_200;

  @RegisterExtension static final Sandbox sandbox = Sandbox.withService();

  private final Http http = sandbox.http();

  @Test
  void aBulkCancelTakesAllThatMatchAndNothingTheSecondTime() {
    scheduleMany(RestMessage.to("campaign").with("tenant", "cancelling").waiting());
    String other = http.schedule(RestMessage.to("other").with("tenant", "cancelling").waiting());
    Map<String, String> filter = Map.of("routingKey", "campaign");

    assertReport(bulk("cancel", Map.of("filter", filter, "dryRun", true)), MANY, 0);
    assertReport(bulk("cancel", Map.of("filter", filter)), MANY, MANY);
    assertReport(bulk("cancel", Map.of("filter", filter)), 0, 0);

    assertThat(http.state(other)).isEqualTo("scheduled");
    assertThat(http.get("/stats?tenant=cancelling").body().at("/counts/cancelled").asInt())
        .isEqualTo(MANY);
  }

  @Test
  void aBulkRescheduleMovesEachOnceAndReportsWhatItCouldNotMove() {
    RestMessage message = RestMessage.to("postponed").waiting();
    scheduleMany(message);
    String ending = http.schedule(message.visibleTo(inSeconds(4000)));
    Instant later = inSeconds(7200);
    Map<String, Object> request =
        Map.of("filter", Map.of("routingKey", "postponed"), "visibleFrom", later);

    JsonNode report = bulk("reschedule", request);

    assertReport(report, MANY + 1, MANY);
    assertThat(report.required("refused")).singleElement().extracting(JsonNode::asInt).isEqualTo(1);
    assertReport(bulk("reschedule", request), 1, 0);
    assertThat(ids("routingKey=postponed&dueBefore=" + later)).containsExactly(ending);
  }

  @Test
  void aBulkRetrySendsWhatHasBeenMendedAndCountsTheRestByReason() {
    Inbox inbox = sandbox.broker().inbox("retried");
    AmqpMessage unreadable = AmqpMessage.to("retried").header("x-delay", "soon");
    sandbox.broker().publish(Collections.nCopies(120, unreadable));
    sandbox.broker().publish(unreadable.id("mended"));
    String id = sandbox.api().awaitByMessageId("mended", "rejected").required("id").asText();
    http.patch("/messages/" + id, Map.of("visibleFrom", inSeconds(0))).expect(200);

    JsonNode report = bulk("retry", Map.of("filter", Map.of("routingKey", "retried")));

    assertReport(report, 121, 1);
    assertThat(report.required("refused"))
        .singleElement()
        .extracting(JsonNode::asInt)
        .isEqualTo(120);
    assertThat(inbox.awaitOne().messageId()).isEqualTo("mended");
    assertReport(
        bulk("cancel", Map.of("filter", Map.of("routingKey", "retried", "state", "rejected"))),
        120,
        120);
  }

  @ParameterizedTest
  @ValueSource(strings = {"cancel", "retry"})
  void aFilterThatIsEmptyOrMisspeltIsRefused(String action) {
    String id = http.schedule(RestMessage.to("bystander").waiting());
    List<Map<String, String>> filters =
        List.of(
            Map.of(),
            Map.of("keyPrefix", ""),
            Map.of("routingkey", "x"),
            Collections.singletonMap("key", null));

    http.post("/messages/" + action, Map.of()).expect(400);
    filters.forEach(
        filter -> http.post("/messages/" + action, Map.of("filter", filter)).expect(400));

    assertThat(http.state(id)).isEqualTo("scheduled");
  }

  @Test
  void filtersCombineAndScheduledMessagesAreListedSoonestFirst() {
    RestMessage message = RestMessage.to("listed").with("tenant", "listing");
    Instant start = inSeconds(3600);
    String late = http.schedule(message.key("a_1").visibleFrom(start.plusSeconds(2)));
    String soon = http.schedule(message.key("a_2").visibleFrom(start));
    String middle = http.schedule(message.key("ab").visibleFrom(start.plusSeconds(1)));
    String cancelled = http.schedule(message.key("a_3").visibleFrom(start));
    http.delete("/messages/" + cancelled).expect(200);

    assertThat(ids("tenant=listing")).containsExactly(cancelled, middle, soon, late);
    assertThat(ids("tenant=listing&state=scheduled")).containsExactly(soon, middle, late);
    assertThat(ids("keyPrefix=a_&state=scheduled")).containsExactlyInAnyOrder(late, soon);
    assertThat(ids("keyPrefix=a_&tenant=other")).isEmpty();
    assertThat(ids("tenant=listing&dueAfter=" + start + "&dueBefore=" + start.plusSeconds(2)))
        .containsExactly(middle);
  }

  @Test
  void theForecastCountsWhatFallsDueInEachIntervalAndFollowsChanges() {
    Instant from = inSeconds(86_400).truncatedTo(ChronoUnit.HOURS);
    RestMessage message = RestMessage.to("forecast").with("tenant", "forecast");
    String first = http.schedule(message.visibleFrom(from));
    String second = http.schedule(message.visibleFrom(from.plusSeconds(3600).minusMillis(1)));
    http.schedule(message.visibleFrom(from.plusSeconds(7200)));
    http.schedule(message.visibleFrom(from.plusSeconds(10_800)));
    String forecast =
        "/forecast?tenant=forecast&interval=1h&from=" + from + "&to=" + from.plusSeconds(10_800);
    assertThat(http.get(forecast).expect(200).findValuesAsText("count"))
        .containsExactly("2", "0", "1");

    http.delete("/messages/" + first).expect(200);
    http.patch("/messages/" + second, Map.of("visibleFrom", from.plusSeconds(3600))).expect(200);

    assertThat(http.get(forecast).expect(200).findValuesAsText("count"))
        .containsExactly("0", "1", "1");
    assertThat(http.get("/forecast?interval=90s").expect(400).path("field").asText())
        .isEqualTo("interval");
  }

  @Test
  void statsMeasureLatenessFromAcceptanceWhenTheStartHadPassed() {
    sandbox.broker().inbox("measured");
    String id =
        http.schedule(
            RestMessage.to("measured").with("tenant", "measured").visibleFrom(inSeconds(-3600)));
    JsonNode record = sandbox.api().await(id, "delivered");

    JsonNode lateness = http.get("/stats?tenant=measured").expect(200).required("latenessMillis");

    assertThat(lateness.path("sampled").asInt()).isEqualTo(1);
    assertThat(Duration.ofMillis(lateness.path("max").asLong()))
        .isEqualTo(
            Duration.between(
                Instant.parse(record.path("acceptedAt").asText()),
                Instant.parse(record.path("endedAt").asText())));
  }

  @Test
  @Order(Integer.MAX_VALUE) // The others would have to walk past these messages.
  void aListThatMustLookFarGivesAnEmptyPageAndACursorThatLeadsOn() {
    String needle = http.schedule(RestMessage.to("needle").waiting());
    List<RestMessage> hay = Collections.nCopies(10_000, RestMessage.to("hay").waiting());
    for (int batch = 0; batch < 6; batch++) {
      http.post("/messages/batch", hay).expect(200);
    }

    JsonNode first = http.get("/messages?routingKey=needle").expect(200);

    assertThat(first.required("items")).isEmpty();
    assertThat(ids("routingKey=needle&cursor=" + first.required("next").asText()))
        .containsExactly(needle);
  }

  @ParameterizedTest
  @ValueSource(strings = {"routingKey", "keyPrefix"})
  void aBulkReleaseKeepsTheOrderOfTheStarts(String field) {
    String name = "early-" + field;
    Inbox inbox = sandbox.broker().inbox(name);
    Instant first = inSeconds(3600);
    List<Integer> places = new ArrayList<>(IntStream.range(0, MANY).boxed().toList());
    Collections.shuffle(places, new Random(1));
    http.post(
            "/messages/batch",
            places.stream()
                .map(place ->
                    RestMessage.to(name)
                        .id(place.toString())
                        .key(name + place)
                        .visibleFrom(first.plusSeconds(place)))
                .toList())
        .expect(200);

    assertReport(bulk("release", Map.of("filter", Map.of(field, name))), MANY, MANY);

    assertThat(inbox.await(MANY).stream().map(arrival -> Integer.valueOf(arrival.messageId())))
        .isSorted();
  }

  private void scheduleMany(RestMessage message) {
    assertThat(
            http.post("/messages/batch", Collections.nCopies(MANY, message))
                .expect(200)
                .findValuesAsText("status"))
        .containsOnly("201");
  }

  private JsonNode bulk(String action, Map<String, ?> request) {
    return http.post("/messages/" + action, request).expect(200);
  }

  private static void assertReport(JsonNode report, int matched, int changed) {
    assertThat(List.of(report.path("matched").asInt(), report.path("changed").asInt()))
        .as("%s", report)
        .containsExactly(matched, changed);
  }

  private List<String> ids(String query) {
    return http.get("/messages?" + query).expect(200).findValuesAsText("id");
  }
}
