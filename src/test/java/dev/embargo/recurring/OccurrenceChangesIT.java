package dev.embargo.recurring;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.harness.Http;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Occurrences that have been made ahead, where a person or the settings change things under them.
 */
class OccurrenceChangesIT {
  @RegisterExtension static final Sandbox sandbox = Sandbox.withService();

  private final Http http = sandbox.http();

  @Test
  void anOccurrenceThatWasReleasedEarlyIsNotMadeAgainByAChange() {
    Inbox inbox = sandbox.broker().inbox("tick");
    JsonNode saved = http.put("/schedules/tick", every9Seconds("first")).expect(201);
    String messageId = "tick@" + saved.required("nextTimes").get(0).asText();
    http.post("/messages/release", Map.of("filter", Map.of("messageId", messageId))).expect(200);
    inbox.await(messageId);

    http.put("/schedules/tick", every9Seconds("second")).expect(200);
    http.post("/schedules/tick/pause").expect(200);
    http.post("/schedules/tick/resume").expect(200);

    assertThat(sandbox.api().list(Map.of("messageId", messageId))).hasSize(1);
    http.delete("/schedules/tick").expect(200);
  }

  @Test
  void aScheduleWhoseMessageHasBecomeInvalidIsPausedWithTheReason() {
    http.put("/schedules/barred", Map.of("every", "1s", "message", RestMessage.to("barred")))
        .expect(201);

    // As if the exchange had been allowed when the schedule was saved.
    sandbox
        .database()
        .execute(
            "update recurring_schedule set message = ? where name = 'barred'",
            "{\"exchange\": \"elsewhere\", \"routingKey\": \"barred\", \"payload\": 1}");

    Wait.untilAsserted(() ->
        assertThat(http.get("/schedules/barred").expect(200).path("reason").asText())
            .contains("exchange"));
    assertThat(sandbox.api().list(Map.of("routingKey", "barred", "state", "rejected"))).isEmpty();
  }

  private static Map<String, Object> every9Seconds(String body) {
    return Map.of("every", "9s", "message", RestMessage.to("tick").body(body));
  }
}
