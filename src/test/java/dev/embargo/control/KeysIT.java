package dev.embargo.control;

import static dev.embargo.harness.Wait.inSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Arrival;
import dev.embargo.harness.Fault;
import dev.embargo.harness.Http;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Replica;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.TcpProxy;
import dev.embargo.harness.Wait;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class KeysIT {
  @RegisterExtension static final Sandbox sandbox = Sandbox.withService(Replica::behindProxies);

  private final Http http = sandbox.http();

  @Test
  void aSecondMessageUnderAKeyIsTheOnlyOneSentAndAtItsOwnTime() {
    Inbox inbox = sandbox.broker().inbox("moved");
    Instant later = inSeconds(2.5);

    sandbox
        .broker()
        .publish(
            keyed("moved").id("first").body("1").visibleFrom(inSeconds(2)),
            keyed("moved").id("second").body("2").visibleFrom(later));

    Arrival arrival = inbox.awaitOne();
    assertThat(arrival.text()).isEqualTo("2");
    assertThat(arrival.at()).isAfterOrEqualTo(later);
    sandbox.api().awaitByMessageId("first", "replaced");
  }

  @Test
  void withinOneBatchEachItemSeesThoseBeforeIt() {
    RestMessage message = RestMessage.to("batch").key("batch").waiting();

    JsonNode results =
        http.post(
                "/messages/batch",
                List.of(
                    message.id("a").with("version", 1),
                    message.id("b").with("version", 3),
                    message.id("stale").with("version", 2),
                    message.id("kept").with("conflict", "keep"),
                    message.id("elsewhere").with("tenant", "other")))
            .expect(200);

    assertThat(results.findValuesAsText("status"))
        .containsExactly("201", "201", "200", "200", "201");
    assertThat(results.findValuesAsText("messageId"))
        .containsExactly("a", "b", "b", "b", "elsewhere");
    assertThat(states("batch")).containsExactlyInAnyOrder("replaced", "scheduled", "scheduled");
    assertThat(http.get("/keys/batch").expect(200).path("messageId").asText()).isEqualTo("b");
  }

  @Test
  void schedulingTheSameAgainAfterACancelSendsIt() {
    AmqpMessage message = keyed("again").id("again").visibleFrom(inSeconds(3600));

    publishAndAwaitIntake(message, cancel("again"), message);

    assertThat(states("again")).containsExactly("scheduled", "cancelled");
  }

  @Test
  void theSameDelayAgainPostpones() {
    RestMessage message = RestMessage.to("idle").key("idle").id("idle").with("delay", "1h");
    Instant first = start(http.post("/messages", message).expect(201));
    Wait.untilPast(first.minusSeconds(3600));

    assertThat(start(http.post("/messages", message).expect(201))).isAfter(first);
    assertThat(states("idle")).containsExactly("scheduled", "replaced");
  }

  @Test
  void aCancelWithAVersionStopsTheOlderMessageThatItOvertook() {
    publishAndAwaitIntake(
        cancel("overtaken").header("x-schedule-version", 2),
        keyed("overtaken").header("x-schedule-version", 1));

    assertThat(states("overtaken")).containsExactly("cancelled");
  }

  @Test
  void aKeyMayHoldSlashesAndAnUnknownOneIsNotFound() {
    String id = http.schedule(RestMessage.to("path").key("carts/81 ü").waiting());

    assertThat(http.delete("/keys/carts/81%20%C3%BC").expect(200).path("id").asText())
        .isEqualTo(id);
    http.get("/keys/carts").expect(404);
    http.delete("/keys/carts").expect(404);
  }

  @Test
  void twoReplicasLeaveOneMessageScheduledUnderAKey() {
    List<Http> replicas = List.of(http, new Http(sandbox.newReplica().start().url()));
    RestMessage message = RestMessage.to("contested").waiting();

    List<CompletableFuture<Void>> writers = new ArrayList<>();
    for (int writer = 0; writer < 4; writer++) {
      int number = writer;
      Runnable write =
          () -> {
            Http replica = replicas.get(number % 2);
            for (int i = 0; i < 20; i++) {
              replica.schedule(message.key("replaced"));
              replica.post("/messages", message.key("kept-" + i).with("conflict", "keep"));
              replica.post("/messages", message.key("versioned").with("version", i * 4 + number));
            }
          };
      writers.add(CompletableFuture.runAsync(write, work -> new Thread(work).start()));
    }
    writers.forEach(CompletableFuture::join);

    assertThat(states("replaced")).hasSize(80).containsOnlyOnce("scheduled");
    assertThat(sandbox.api().list(Map.of("keyPrefix", "kept-"))).hasSize(20);
    assertThat(states("versioned")).containsOnlyOnce("scheduled");
    assertThat(http.get("/keys/versioned").expect(200).path("version").asInt()).isEqualTo(79);
  }

  @Test
  void aCancelDuringTheReleaseWaitsForItAndIsRefused() {
    duringReleaseOf("leaving", () -> http.delete("/keys/leaving")).expect(409);

    assertThat(states("leaving")).containsExactly("delivered");
  }

  @Test
  void aReplacementDuringTheReleaseFollowsTheDeliveredMessage() {
    RestMessage successor = RestMessage.to("followed").key("followed").waiting();

    duringReleaseOf("followed", () -> http.post("/messages", successor)).expect(201);

    assertThat(states("followed")).containsExactly("scheduled", "delivered");
  }

  @Test
  void aRedeliveredScheduleDoesNotUndoALaterCancel() {
    redeliver(
        keyed("undone").header("x-delay", "1h"),
        () -> {
          Wait.until("the commit", () -> !states("undone").isEmpty());
          http.delete("/keys/undone").expect(200);
          // Longer than a reader keeps its receipts on a link that works.
          Wait.untilPast(inSeconds(5));
        });

    assertThat(states("undone")).containsExactly("cancelled");
  }

  @Test
  void aRedeliveredCancelDoesNotHitALaterMessage() {
    RestMessage message = RestMessage.to("spared").key("spared").waiting();
    String first = http.schedule(message);

    redeliver(
        cancel("spared"),
        () -> {
          sandbox.api().await(first, "cancelled");
          http.schedule(message);
        });

    assertThat(states("spared")).containsExactly("scheduled", "cancelled");
  }

  @Test
  void aCancelSentWhileTheServiceIsDownWinsThoughItsMessageIsDueByThen() {
    Inbox inbox = sandbox.broker().inbox("outage");
    Instant start = inSeconds(5);
    AmqpMessage message = AmqpMessage.to("outage").visibleFrom(start);
    sandbox
        .broker()
        .publish(
            message.header("x-schedule-key", "outage").id("cancelled-while-down"),
            message.header("x-schedule-key", "outage-neighbour").id("neighbour"));
    String cancelled =
        sandbox.api().awaitByMessageId("cancelled-while-down", "scheduled").path("id").asText();
    sandbox.service().kill();
    sandbox
        .broker()
        .publish(Collections.nCopies(1500, AmqpMessage.to("backlog").header("x-delay", "1h")));
    sandbox.broker().publish(cancel("outage"));
    Wait.untilPast(start);

    sandbox.service().start();

    assertThat(inbox.awaitOne().messageId()).isEqualTo("neighbour");
    assertThat(http.state(cancelled)).isEqualTo("cancelled");
  }

  /** Makes the call after the key's message has been published and before that is committed. */
  private Http.Reply duringReleaseOf(String key, Supplier<Http.Reply> call) {
    Inbox inbox = sandbox.broker().inbox(key);
    String id = http.schedule(RestMessage.to(key).key(key).waiting());
    CompletableFuture<Http.Reply> reply;
    try (Fault stall = sandbox.database().blockWrites("outcome")) {
      http.post("/messages/" + id + "/release").expect(200);
      inbox.awaitOne();
      reply = CompletableFuture.supplyAsync(call);
      awaitStatement("wait_event = 'transactionid'");
    }
    return reply.join();
  }

  /** Lets the instruction commit, loses its acknowledgement, and waits until it has come again. */
  private void redeliver(AmqpMessage instruction, Runnable meanwhile) {
    TcpProxy link = sandbox.service().brokerLink();
    Fault silence;
    try (Fault stall = sandbox.database().blockWrites("scheduled_message, outcome")) {
      sandbox.broker().publish(instruction);
      awaitStatement(
          "wait_event = 'relation' AND pid IN (SELECT pid FROM pg_locks WHERE locktype = 'advisory')");
      silence = link.silence();
    }
    try (silence) {
      meanwhile.run();
      link.cut();
    }
    publishAndAwaitIntake();
  }

  private static void awaitStatement(String condition) {
    String count =
        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND " + condition;
    Wait.until("a statement with " + condition, () -> sandbox.database().number(count) > 0);
  }

  private static void publishAndAwaitIntake(AmqpMessage... messages) {
    String last = UUID.randomUUID().toString();
    sandbox.broker().publish(messages);
    sandbox.broker().publish(AmqpMessage.to("last").id(last).header("x-delay", "1h"));
    sandbox.api().awaitByMessageId(last, "scheduled");
  }

  private static AmqpMessage keyed(String key) {
    return AmqpMessage.to(key).header("x-schedule-key", key);
  }

  private static AmqpMessage cancel(String key) {
    return AmqpMessage.to("cancel").header("x-schedule-cancel", key);
  }

  /** Newest first. */
  private List<String> states(String key) {
    return http.get("/messages?key=" + key).expect(200).findValuesAsText("state");
  }

  private static Instant start(JsonNode record) {
    return Instant.parse(record.required("visibleFrom").asText());
  }
}
