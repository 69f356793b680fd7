package dev.embargo.control;

import static dev.embargo.harness.Wait.inSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Broker;
import dev.embargo.harness.Fault;
import dev.embargo.harness.Http;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Replica;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class NoticesIT {
  private static final String EVENTS = "embargo.events";

  @RegisterExtension static final Sandbox sandbox = Sandbox.withoutService();

  /** One service for the whole story, which begins with the broker down. */
  @Test
  void noticesAreSentOnceTheBrokerIsUpAndAgainAfterACutConnection() {
    Replica service = sandbox.newReplica().behindProxies().env("EMBARGO_RETRY_GIVE_UP_AFTER", "0s");
    Http http = new Http(service.url());
    try (Fault down = service.brokerLink().refuse()) {
      service.launch().awaitReady();
    }
    sandbox.broker().awaitConsumer(Broker.INTAKE);
    awaitNotices(http);

    everyEndingButDeliveryAndReplacementIsToldWithoutContent(http);
    aBulkCancelIsToldInFewNotices(http);

    service.brokerLink().cut();
    awaitNotices(http);
  }

  /** Notices are best effort, so those from before the link is up again may be lost. */
  private static void awaitNotices(Http http) {
    Inbox inbox = sandbox.broker().inbox(EVENTS, "message.cancelled");
    Set<String> cancelled = new HashSet<>();
    Wait.until(
        "a notice",
        () -> {
          String id = http.schedule(RestMessage.to("probe").waiting());
          http.delete("/messages/" + id).expect(200);
          cancelled.add(id);
          return told(inbox, "id").stream().anyMatch(cancelled::contains);
        });
  }

  private static void everyEndingButDeliveryAndReplacementIsToldWithoutContent(Http http) {
    Inbox inbox = sandbox.broker().inbox(EVENTS, "#");
    sandbox.broker().inbox("bound");
    http.schedule(RestMessage.to("bound").id("delivered"));
    http.schedule(RestMessage.to("bound").id("replaced").key("k").waiting());
    http.schedule(RestMessage.to("bound").id("cancelled").key("k").body("secret"));
    http.delete("/keys/k").expect(200);
    http.schedule(RestMessage.to("unbound").id("failed").body("secret"));
    sandbox
        .broker()
        .publish(
            AmqpMessage.to("bound").id("expired").visibleTo(inSeconds(-1)),
            AmqpMessage.to("bound").id("rejected").header("x-delay", "secret"));

    List<String> states = List.of("cancelled", "failed", "expired", "rejected");
    Wait.untilAsserted(() -> assertThat(told(inbox, "messageId")).containsAll(states));

    assertThat(told(inbox, "messageId")).doesNotContain("delivered", "replaced");
    for (String state : states) {
      assertThat(inbox.arrivals())
          .filteredOn(notice -> notice.json().findValuesAsText("messageId").contains(state))
          .singleElement()
          .satisfies(notice -> {
            assertThat(notice.routingKey()).isEqualTo("message." + state);
            assertThat(notice.json().path("state").asText()).isEqualTo(state);
            assertThat(notice.json().at("/messages/0/reason").asText()).isNotBlank();
            assertThat(notice.text()).doesNotContain("secret");
          });
    }
  }

  private static void aBulkCancelIsToldInFewNotices(Http http) {
    Inbox inbox = sandbox.broker().inbox(EVENTS, "message.cancelled");
    List<String> ids =
        http.post("/messages/batch", Collections.nCopies(700, RestMessage.to("many").waiting()))
            .expect(200)
            .findValuesAsText("id");

    http.post("/messages/cancel", Map.of("filter", Map.of("routingKey", "many"))).expect(200);

    Wait.until("all to be told", () -> Set.copyOf(told(inbox, "id")).containsAll(ids));
    assertThat(inbox.arrivals()).hasSize(2);
  }

  private static List<String> told(Inbox inbox, String field) {
    return inbox.arrivals().stream()
        .flatMap(notice -> notice.json().findValuesAsText(field).stream())
        .toList();
  }
}
