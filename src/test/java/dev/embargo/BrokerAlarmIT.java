package dev.embargo;

import static dev.embargo.harness.Wait.inSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.harness.Fault;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Servers;
import dev.embargo.harness.Wait;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated("An alarm stops every virtual host")
class BrokerAlarmIT {
  @RegisterExtension static final Sandbox sandbox = Sandbox.withService();

  @Test
  void aWindowThatClosesWhilePublishersAreBlockedDoesNotSurfaceAfterwards() {
    Inbox inbox = sandbox.broker().inbox("alarm");
    String closed;
    String open;
    try (Fault alarm = Servers.memoryAlarm()) {
      Instant start = inSeconds(2);
      Instant end = start.plusSeconds(3);
      closed =
          sandbox
              .api()
              .schedule(
                  Map.of(
                      "routingKey", "alarm", "payload", 1, "visibleFrom", start, "visibleTo", end));
      open =
          sandbox.api().schedule(Map.of("routingKey", "alarm", "payload", 2, "visibleFrom", start));
      Wait.untilPast(end.plusSeconds(3));

      assertThat(sandbox.api().root().get("/q/health/live").statusCode()).isEqualTo(200);
    }

    sandbox.api().await(closed, "expired");
    sandbox.api().await(open, "delivered");
    assertThat(inbox.await(1))
        .extracting(arrival -> arrival.header("x-embargo-id"))
        .containsOnly(open);
  }
}
