package dev.embargo;

import static dev.embargo.harness.Wait.inSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Arrival;
import dev.embargo.harness.Broker;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RestartIT {
  @RegisterExtension static final Sandbox sandbox = Sandbox.withService();

  @Test
  void aWaitingMessageLeavesAfterARestartWithNoNewTraffic() {
    Inbox inbox = sandbox.broker().inbox("waiting");
    Instant start = inSeconds(10);
    sandbox.api().schedule(Map.of("routingKey", "waiting", "payload", 1, "visibleFrom", start));

    sandbox.service().stop();
    sandbox.service().start();

    assertThat(inbox.awaitOne().at()).isAfterOrEqualTo(start);
  }

  @Test
  void whatWasPublishedWhileItWasDownIsTakenInEvenIfItsOwnTtlRanOut() {
    Inbox inbox = sandbox.broker().inbox("backlog");
    sandbox.service().stop();
    sandbox
        .broker()
        .publish(
            AmqpMessage.to("backlog").id("short-lived").properties(p -> p.expiration("1500")),
            AmqpMessage.to("backlog").id("plain"));
    Wait.untilPast(inSeconds(2));

    sandbox.service().start();

    inbox.await("plain");
    Arrival shortLived = inbox.await("short-lived");
    assertThat(shortLived.properties().getExpiration()).isEqualTo("1500");
    assertThat(shortLived.headers().keySet())
        .containsExactlyInAnyOrder("x-embargo-id", "x-embargo-due-at");
  }

  @Test
  void noNumberOfRedeliveriesDropsAMessage() {
    Inbox inbox = sandbox.broker().inbox("stubborn");
    sandbox.service().stop();
    sandbox.broker().publish(AmqpMessage.to("stubborn").id("stubborn"));

    // A quorum queue's default is to drop a message after 20 deliveries.
    for (int delivery = 0; delivery < 30; delivery++) {
      takeFromIntakeAndLoseTheChannel();
    }
    sandbox.service().start();

    assertThat(inbox.await("stubborn").headers().keySet())
        .containsExactlyInAnyOrder("x-embargo-id", "x-embargo-due-at");
  }

  private static void takeFromIntakeAndLoseTheChannel() {
    sandbox
        .broker()
        .onChannel(channel -> {
          CompletableFuture<String> received = new CompletableFuture<>();
          channel.basicConsume(
              Broker.INTAKE, false, (tag, delivery) -> received.complete(tag), tag -> {});
          return received.get(Wait.PATIENCE.toSeconds(), SECONDS);
        });
  }
}
