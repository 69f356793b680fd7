package dev.embargo;

import static dev.embargo.harness.Wait.inSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.harness.Fault;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class GivingUpIT {
  @RegisterExtension
  static final Sandbox sandbox =
      Sandbox.withService(service ->
          service
              .behindProxies()
              .env("EMBARGO_RETRY_FIRST_WAIT", "100ms")
              .env("EMBARGO_RETRY_GIVE_UP_AFTER", "2s"));

  @Test
  void aMessageWithNoEndThatNoQueueEverTakesFails() {
    Instant earliest = inSeconds(2);
    String id = sandbox.api().schedule(Map.of("routingKey", "never-bound", "payload", 1));

    JsonNode record = sandbox.api().await(id, "failed");

    assertThat(Instant.now()).isAfterOrEqualTo(earliest);
    assertThat(record.path("attempts").asInt()).isGreaterThan(1);
    assertThat(record.path("reason").asText()).containsIgnoringCase("queue");
  }

  @Test
  void anOutageThatOutlastsTheRetriesFailsNothing() {
    Inbox inbox = sandbox.broker().inbox("outlasted");
    String id;
    try (Fault down = sandbox.service().brokerLink().refuse()) {
      id = sandbox.api().schedule(Map.of("routingKey", "outlasted", "payload", 1));
      Wait.untilPast(inSeconds(4));
    }

    sandbox.api().await(id, "delivered");
    assertThat(inbox.awaitOne().header("x-embargo-id")).isEqualTo(id);
  }
}
