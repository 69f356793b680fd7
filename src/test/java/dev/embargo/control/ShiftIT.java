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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Bulk changes of each message's own window, and of messages that have ended. */
class ShiftIT {
  @RegisterExtension
  static final Sandbox sandbox =
      Sandbox.withService(service -> service.env("EMBARGO_RETRY_GIVE_UP_AFTER", "0s"));

  private final Http http = sandbox.http();
  private final Instant origin = inSeconds(0);

  @Test
  void eachMessageMovesOnceHoweverOftenTheActionIsResumedOrRepeated() {
    int many = 2_300;
    http.post(
            "/messages/batch",
            IntStream.range(0, many)
                .mapToObj(i ->
                    RestMessage.to("month")
                        .id("" + i)
                        .visibleFrom(minutes(60 + i))
                        .visibleTo(minutes(90 + i)))
                .toList())
        .expect(200);
    Map<String, Object> request =
        new HashMap<>(
            Map.of("filter", Map.of("routingKey", "month"), "shift", "20h", "timeLimit", "1ms"));

    int changed = 0;
    do {
      JsonNode report = reschedule(request);
      assertThat(report.required("refused")).isEmpty();
      changed += report.required("changed").asInt();
      request.put("cursor", report.required("next").textValue());
    } while (request.get("cursor") != null);
    request.remove("timeLimit");
    JsonNode repeated = reschedule(request);

    assertThat(changed).isEqualTo(many);
    assertThat(repeated.required("changed").asInt()).isZero();
    assertThat(repeated.required("refused").toString()).contains("actionId", "" + many);
    assertThat(sandbox.api().list(Map.of("routingKey", "month")))
        .hasSize(many)
        .allSatisfy(record -> {
          int i = record.required("messageId").asInt();
          assertThat(record.path("visibleFrom").asText()).isEqualTo(minutes(1260 + i).toString());
          assertThat(record.path("visibleTo").asText()).isEqualTo(minutes(1290 + i).toString());
        });
    request.put("actionId", "once more");
    assertThat(reschedule(request).required("changed").asInt()).isEqualTo(many);
  }

  @ParameterizedTest
  @ValueSource(strings = {"-90m", " \u221290m", "-PT1H30M"})
  void aDryRunSaysHowManyWouldLeaveEarlierAndChangesNothing(String shift) {
    String route = "dry" + shift.hashCode();
    RestMessage message = RestMessage.to(route);
    String soon = http.schedule(message.visibleFrom(minutes(60)));
    http.schedule(message.visibleFrom(minutes(120)));
    http.schedule(message.visibleFrom(minutes(60)).visibleTo(minutes(70)));

    JsonNode report =
        reschedule(Map.of("filter", Map.of("routingKey", route), "shift", shift, "dryRun", true));

    assertThat(
            Stream.of("matched", "changed", "earlier", "atOnce")
                .map(field -> report.required(field).asInt()))
        .containsExactly(3, 0, 2, 1);
    assertThat(report.required("refused").toString()).contains("visibleTo has passed");
    assertThat(sandbox.api().get(soon).path("visibleFrom").asText())
        .isEqualTo(minutes(60).toString());
  }

  @Test
  void failedAndRejectedMessagesAreMendedInBulkAndTheHistoryKeepsWhatTheyWere() {
    Inbox inbox = sandbox.broker().inbox("mended");
    String failed =
        http.schedule(
            RestMessage.to("misspelt")
                .id("failed")
                .visibleFrom(minutes(-1))
                .visibleTo(minutes(60)));
    sandbox.broker().publish(AmqpMessage.to("misspelt").id("rejected").header("x-delay", "soon"));
    sandbox.api().await(failed, "failed");
    sandbox.api().awaitByMessageId("rejected", "rejected");

    JsonNode tooSoon =
        reschedule(
            Map.of(
                "filter",
                Map.of("routingKey", "misspelt", "state", "rejected"),
                "visibleFrom",
                minutes(-60),
                "dryRun",
                true));
    assertThat(List.of(tooSoon.path("earlier").asInt(), tooSoon.path("atOnce").asInt()))
        .containsExactly(1, 1);

    for (String state : List.of("failed", "rejected")) {
      reschedule(
          Map.of(
              "filter",
              Map.of("routingKey", "misspelt", "state", state),
              "routingKey",
              "mended",
              "visibleFrom",
              origin));
    }
    assertThat(http.state(failed)).isEqualTo("failed");
    http.post("/messages/retry", Map.of("filter", Map.of("routingKey", "mended"))).expect(200);

    inbox.awaitAll(Set.of("failed", "rejected"));
    JsonNode before = sandbox.api().get(failed).findValue("before");
    assertThat(
            Stream.of("routingKey", "visibleFrom", "visibleTo")
                .map(field -> before.path(field).asText()))
        .containsExactly("misspelt", minutes(-1).toString(), minutes(60).toString());
  }

  @ParameterizedTest
  @CsvSource({"0,", "soon,", "--2h,", "2h,2090-01-01T00:00:00Z"})
  void aShiftThatIsUnclearIsRefused(String shift, String start) {
    Map<String, Object> request =
        new HashMap<>(Map.of("filter", Map.of("routingKey", "any"), "shift", shift));
    request.put("visibleFrom", start);

    assertThat(http.post("/messages/reschedule", request).expect(400).path("field").asText())
        .isEqualTo("shift");
  }

  private JsonNode reschedule(Map<String, Object> request) {
    return http.post("/messages/reschedule", request).expect(200);
  }

  private Instant minutes(int count) {
    return origin.plus(Duration.ofMinutes(count));
  }
}
