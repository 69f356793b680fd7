package dev.embargo.control;

import static dev.embargo.harness.Wait.inSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.harness.Arrival;
import dev.embargo.harness.Fault;
import dev.embargo.harness.Http;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DestinationsIT {
  private static final Map<String, Boolean> PAUSED = Map.of("paused", true);

  @RegisterExtension static final Sandbox sandbox = Sandbox.withService();

  private final Http http = sandbox.http();

  @Test
  void aPausedRoutingKeyWaitsWhileOthersLeaveAndResumesInOrder() {
    Inbox inbox = sandbox.broker().inbox("mail.*");
    http.put("/destinations?routingKey=mail.held", PAUSED).expect(200);
    List<String> held = scheduleInOrder("mail.held", 300);

    http.schedule(RestMessage.to("mail.free").id("free"));

    assertThat(inbox.awaitOne().messageId()).isEqualTo("free");
    assertThat(http.get("/destinations").expect(200).findValuesAsText("routingKey"))
        .contains("mail.held");
    http.delete("/destinations?routingKey=mail.held").expect(200);
    held.add(0, "free");
    http.schedule(RestMessage.to("mail.held").id("after"));
    held.add("after");
    assertThat(inbox.await(held.size()))
        .extracting(Arrival::messageId)
        .containsExactlyElementsOf(held);
    assertThat(http.get("/destinations").expect(200).findValuesAsText("routingKey"))
        .doesNotContain("mail.held");
  }

  @Test
  void whatIsCommittedWhileARoundReadsTheRulesStillLeavesByItsStart() throws SQLException {
    Inbox inbox = sandbox.broker().inbox("race");
    http.schedule(RestMessage.to("race").id("before"));
    sandbox.api().awaitByMessageId("before", "delivered");
    Instant now = inSeconds(0.2);
    try (Connection connection = sandbox.database().connect();
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      statement.execute("lock table rule_version");
      Wait.untilPast(now);
      http.schedule(RestMessage.to("race").id("waker").visibleFrom(now));
      sandbox.database().awaitBlockedWriter();
      http.post(
              "/messages/batch",
              List.of(
                  RestMessage.to("race").id("overdue").visibleFrom(now.minusSeconds(60)),
                  RestMessage.to("race").id("due").visibleFrom(now)))
          .expect(200);
    }

    inbox.await(4);
    assertThat(inbox.messageIds()).containsSubsequence("overdue", "due");
  }

  @Test
  void aPausedExchangeHoldsEveryRoutingKeyAndWindowsStillClose() {
    Inbox inbox = sandbox.broker().inbox("all.*");
    String open;
    try (Fault resumed = () -> http.delete("/destinations").expect(200)) {
      http.put("/destinations", PAUSED).expect(200);
      open = http.schedule(RestMessage.to("all.open").id("open"));
      String closing = http.schedule(RestMessage.to("all.closing").visibleTo(inSeconds(1.5)));

      sandbox.api().await(closing, "expired");

      assertThat(http.state(open)).isEqualTo("scheduled");
      assertThat(inbox.arrivals()).isEmpty();
    }
    assertThat(inbox.awaitOne().header("x-embargo-id")).isEqualTo(open);
  }

  @Test
  void noQueueBoundCountsAsDeliveredOnlyWhereThatIsSet() {
    http.put("/destinations?routingKey=optional", Map.of("acceptUnroutable", true)).expect(200);

    String required = http.schedule(RestMessage.to("required"));
    String optional = http.schedule(RestMessage.to("optional"));

    sandbox.api().await(optional, "delivered");
    Wait.until("an attempt", () -> sandbox.api().get(required).path("attempts").asInt() > 0);
    assertThat(http.state(required)).isEqualTo("scheduled");
  }

  @Test
  void aSettingThatMakesNoSenseIsRefused() {
    String path = "/destinations?routingKey=wrong";

    assertThat(http.put(path, Map.of("perSecond", 0)).expect(400).path("field").asText())
        .isEqualTo("perSecond");
    assertThat(http.put(path, Map.of("pause", true)).expect(400).path("field").asText())
        .isEqualTo("pause");
    http.put("/destinations?routingkey=wrong", PAUSED).expect(400);
  }

  private List<String> scheduleInOrder(String routingKey, int count) {
    List<RestMessage> batch =
        IntStream.range(0, count)
            .mapToObj(i -> RestMessage.to(routingKey).id(routingKey + i))
            .toList();
    return new ArrayList<>(
        http.post("/messages/batch", batch).expect(200).findValuesAsText("messageId"));
  }
}
