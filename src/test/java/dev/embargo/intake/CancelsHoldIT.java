package dev.embargo.intake;

import static dev.embargo.harness.Wait.inSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.ApplicationDatabase;
import dev.embargo.harness.Fault;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import dev.embargo.message.VirtualHost;
import dev.embargo.store.intake.ReadProgressTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** An instruction that has not been read yet, or was read out of turn, still has its effect. */
class CancelsHoldIT {
  @RegisterExtension static final ApplicationDatabase shop = new ApplicationDatabase("desk");
  @RegisterExtension static final Sandbox sandbox = Sandbox.withService(shop::readBy);

  @Test
  void whileTheReaderIsStuckOnlyItsOwnKeyedMessagesWait() {
    Inbox inbox = sandbox.broker().inbox("stuck");
    Instant start = inSeconds(3600);
    sandbox
        .broker()
        .publish(
            keyed("stuck", "doomed").id("doomed").visibleFrom(start),
            keyed("stuck", "spared").id("spared").visibleFrom(start),
            keyed("stuck", "brief").id("brief").visibleFrom(start).visibleTo(start.plusMillis(300)),
            AmqpMessage.to("stuck").id("unkeyed").visibleFrom(start));
    sandbox.api().awaitByMessageId("unkeyed", "scheduled");
    sandbox
        .api()
        .schedule(
            Map.of(
                "routingKey",
                "stuck",
                "messageId",
                "rest",
                "key",
                "rest",
                "visibleFrom",
                start,
                "payload",
                1));

    try (Fault stuck = sandbox.database().blockWrites("intake_receipt")) {
      sandbox.broker().publish(cancel("stuck", "another"));
      sandbox.database().awaitBlockedWriter();
      sandbox.broker().publish(cancel("stuck", "doomed"));
      makeDueInTwoSeconds(start);

      inbox.awaitAll(Set.of("unkeyed", "rest"));
      sandbox.api().awaitByMessageId("brief", "expired");
      assertThat(health()).contains("keyed messages from source intake wait");
      assertThat(inbox.messageIds()).containsExactlyInAnyOrder("unkeyed", "rest");
    }

    sandbox.api().awaitByMessageId("doomed", "cancelled");
    inbox.await("spared");
    assertThat(inbox.messageIds()).doesNotContain("doomed");
    Wait.until("health to recover", () -> health().equals("up"));
  }

  @Test
  void aCancelInAnOutboxThatCannotBeReachedHolds() {
    Inbox inbox = sandbox.broker().inbox("remote");
    Instant start = inSeconds(3600);
    shop.database()
        .execute(
            """
            insert into embargo_outbox (routing_key, key, message_id, visible_from, payload_text)
            values ('remote', 'remote', 'remote', ?::timestamptz, '')\
            """,
            start.toString());
    sandbox.broker().publish(keyed("remote", "by-amqp").id("by-amqp").visibleFrom(start));
    sandbox.api().awaitByMessageId("remote", "scheduled");
    sandbox.api().awaitByMessageId("by-amqp", "scheduled");

    try (Fault away = shop.link().refuse()) {
      shop.database().execute("insert into embargo_outbox (key, cancel) values ('remote', true)");
      makeDueInTwoSeconds(start);

      assertThat(inbox.awaitOne().messageId()).isEqualTo("by-amqp");
      assertThat(health()).contains("keyed messages from outbox desk wait");
    }

    sandbox.api().awaitByMessageId("remote", "cancelled");
  }

  @Test
  void aWayInIsWaitedForOnlyWhileSomeReplicaHasItConfigured() {
    Inbox inbox = sandbox.broker().inbox("dropped");
    String way = wayOf("old");
    sandbox.database().execute("insert into read_progress values (?, 1, embargo_now())", way);
    Wait.until("the other replica's source", () -> health().contains("source old"));
    String id =
        sandbox
            .api()
            .schedule(
                Map.of("routingKey", "dropped", "key", "dropped", "delay", "1h", "payload", 1));
    sandbox
        .database()
        .execute("update timer set waits_for = ? where id = ?", way, Long.parseLong(id));
    sandbox.api().request().post("/messages/{id}/release", id).then().statusCode(200);
    sandbox.broker().publish(AmqpMessage.to("dropped").id("later").header("x-delay", 200));
    assertThat(inbox.awaitOne().messageId()).isEqualTo("later");

    sandbox.database().execute("update read_progress set watched_at = 0 where way = ?", way);

    sandbox.api().await(id, "delivered");
  }

  @Test
  void behindABacklogAnOvertakenInstructionNeverWins() {
    Inbox inbox = sandbox.broker().inbox("backlog");
    Instant start = inSeconds(3600);
    sandbox.service().stop();
    // RabbitMQ 4.2 lets two urgent messages pass for each of these.
    sandbox.broker().publish(Collections.nCopies(5, AmqpMessage.to("ahead").visibleFrom(start)));
    sandbox
        .broker()
        .publish(
            keyed("backlog", "text").id("old-text").visibleFrom(start),
            keyed("backlog", "pulled").id("pulled"),
            keyed("backlog", "numbered").id("v1").header("x-schedule-version", 1),
            keyed("backlog", "urgent").id("urgent").properties(p -> p.priority(9)),
            keyed("backlog", "text")
                .id("new-text")
                .visibleFrom(start)
                .properties(p -> p.priority(9)),
            cancel("backlog", "pulled").properties(p -> p.priority(5)),
            keyed("backlog", "numbered")
                .id("v2")
                .visibleFrom(start)
                .header("x-schedule-version", 2)
                .properties(p -> p.priority(9)),
            cancel("backlog", "urgent"),
            keyed("backlog", "last").id("last"));

    sandbox.service().start();

    assertThat(inbox.awaitOne().messageId()).isEqualTo("last");
    sandbox.api().awaitByMessageId("new-text", "scheduled");
    sandbox.api().awaitByMessageId("v2", "scheduled");
    assertThat(sandbox.api().list(Map.of("messageId", "v1", "state", "rejected"))).isEmpty();
    if (!sandbox.broker().isRabbitMq3()) {
      for (String id : List.of("old-text", "pulled", "urgent")) {
        assertThat(sandbox.api().awaitByMessageId(id, "rejected").path("reason").asText())
            .contains("overtaken");
      }
      String urgent = sandbox.api().awaitByMessageId("urgent", "rejected").get("id").asText();
      sandbox.api().request().post("/messages/{id}/retry", urgent).then().statusCode(200);
      inbox.await("urgent");
    } else {
      sandbox.api().awaitByMessageId("old-text", "replaced");
      sandbox.api().awaitByMessageId("pulled", "cancelled");
    }
  }

  @Test
  void withNoBacklogPrioritiesRejectNothing() {
    Inbox inbox = sandbox.broker().inbox("calm");
    long now = System.currentTimeMillis();
    Wait.until(
        "the backlog of the start to be read",
        () ->
            sandbox
                    .database()
                    .number("select read_up_to from read_progress where way = ?", wayOf("intake"))
                > now + 500);
    List<AmqpMessage> messages = new ArrayList<>();
    for (int priority = 9; priority >= 0; priority--) {
      int given = priority;
      messages.add(
          keyed("calm", "calm")
              .id("calm-" + priority)
              .header("x-delay", priority == 0 ? 1 : 3_600_000)
              .properties(p -> p.priority(given)));
    }

    sandbox.broker().publish(messages);

    assertThat(inbox.awaitOne().messageId()).isEqualTo("calm-0");
    assertThat(sandbox.api().list(Map.of("key", "calm", "state", "replaced"))).hasSize(9);
  }

  /** Moves the timers, so that the cancel is in time however slow the machine is. */
  private static void makeDueInTwoSeconds(Instant start) {
    long by = start.toEpochMilli() - inSeconds(2.01).toEpochMilli();
    sandbox
        .database()
        .execute(
            "update timer set due_at = due_at - ?, ends_at = ends_at - ? where due_at = ?",
            by,
            by,
            start.toEpochMilli());
  }

  private static String wayOf(String source) {
    return ReadProgressTable.wayOfSource(
        new VirtualHost(sandbox.broker().virtualHost(), "embargo"), source);
  }

  private static String health() {
    return sandbox
        .api()
        .root()
        .get("/q/health/ready")
        .path("checks.find { it.name == 'embargo' }.data['keys']");
  }

  private static AmqpMessage keyed(String routingKey, String key) {
    return AmqpMessage.to(routingKey).header("x-schedule-key", key);
  }

  private static AmqpMessage cancel(String routingKey, String key) {
    return AmqpMessage.to(routingKey).header("x-schedule-cancel", key);
  }
}
