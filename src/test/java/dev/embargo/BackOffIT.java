package dev.embargo;

import static dev.embargo.harness.Wait.inSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.GetResponse;
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Arrival;
import dev.embargo.harness.Broker;
import dev.embargo.harness.Http;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Messages that go to one queue alone: those that a consumer has rejected, and replays. */
class BackOffIT {
  private static final String DEAD = "amq.fanout";

  @RegisterExtension
  static final Sandbox sandbox =
      Sandbox.withService(service ->
          service
              .env("EMBARGO_SOURCES_RETRIES_EXCHANGE", DEAD)
              .env("EMBARGO_SOURCES_RETRIES_BACKOFF", "200ms,500ms")
              .env("EMBARGO_SOURCES_RETRIES_QUEUES", "shop.*")
              .env("EMBARGO_ALLOWED_QUEUES", "inbox-*,late,embargo.*")
              .env("EMBARGO_RETRY_GIVE_UP_AFTER", "0s"));

  private final Http http = sandbox.http();
  private final Broker broker = sandbox.broker();

  @ParameterizedTest
  @ValueSource(strings = {"classic", "quorum"})
  void aRejectedMessageComesBackAfterEachWaitThenFailsAndCanBeMended(String type) {
    String queue = "shop." + type;
    String key = "placed." + type;
    declare(queue, type, "amq.topic", key);
    Inbox neighbour = broker.inbox("amq.topic", key);
    broker.onChannel(channel -> channel.queueDeclare(key, true, false, false, null));
    broker.publish(AmqpMessage.to(key).via("amq.topic").id(type).body("order").header("own", 7));

    Instant rejectedAt = take(queue, true).at();
    int attempt = 2;
    for (int wait : List.of(200, 500)) {
      Arrival again = take(queue, true);
      assertThat(again.at()).isAfter(rejectedAt.plusMillis(wait));
      assertThat(List.of(again.routingKey(), again.messageId(), again.text()))
          .containsExactly(key, type, "order");
      assertThat(again.headers())
          .containsEntry("x-embargo-attempt", attempt++)
          .containsEntry("own", 7)
          .doesNotContainKeys("BCC", "x-death");
      assertThat(again.header("x-embargo-exchange")).isEqualTo("amq.topic");
      rejectedAt = again.at();
    }

    JsonNode failed = record(type, "failed");
    assertThat(
            Stream.of("queue", "exchange", "routingKey", "code")
                .map(field -> failed.path(field).asText()))
        .containsExactly(queue, "amq.topic", key, "consumer-rejected");
    assertThat(http.get("/problems").expect(200).findValuesAsText("reason"))
        .contains("A consumer of queue " + queue + " rejected it after the last wait.");
    String path = "/messages/" + failed.required("id").asText();
    http.patch(path, Map.of("exchange", Broker.OUTBOUND)).expect(400);
    http.patch(path, RestMessage.to(key).body("mended")).expect(200);
    http.post(path + "/retry").expect(200);
    Arrival mended = take(queue, false);
    assertThat(mended.text()).isEqualTo("mended");
    assertThat(mended.header("x-embargo-attempt")).isEqualTo(4);
    assertThat(neighbour.arrivals()).hasSize(1);
    assertThat(broker.queue(key).orElseThrow().getMessageCount()).isZero();
    assertThat(sandbox.api().root().get("/q/metrics").asString())
        .containsPattern("embargo_dead_letters_total\\{source=\"retries\",state=\"failed\"} [12]");
  }

  @Test
  void eachQueueHasItsOwnReturnsAndItsOwnGroupOfProblems() {
    List<String> queues = List.of("shop.mail", "shop.bill");
    queues.forEach(queue -> declare(queue, "classic", Broker.OUTBOUND, "both"));
    Instant end = inSeconds(3600);
    http.schedule(RestMessage.to("both").id("both").visibleTo(end));

    for (int attempt = 1; attempt <= 3; attempt++) {
      for (String queue : queues) {
        assertThat(take(queue, true).header("x-embargo-expires-at")).isEqualTo(end.toEpochMilli());
      }
    }

    Wait.untilAsserted(() ->
        assertThat(http.get("/problems").expect(200).required("items"))
            .filteredOn(group -> group.at("/destinations/0/routingKey").asText().equals("both"))
            .extracting(group -> group.required("count").asInt())
            .containsExactly(1, 1));
  }

  @Test
  void aMessageDoesNotComeBackAfterItsEnd() {
    declare("shop.brief", "classic", "amq.topic", "brief");
    broker.publish(AmqpMessage.to("brief").via("amq.topic").id("brief").visibleTo(inSeconds(0.15)));

    take("shop.brief", true);

    assertThat(record("brief", "expired").path("queue").asText()).isEqualTo("shop.brief");
  }

  @Test
  void aDeadLetterReachesNoQueueThatIsNotListed() {
    declare("payroll", "classic", "amq.topic", "pay");
    broker.publish(
        AmqpMessage.to("pay").via("amq.topic").id("pay"),
        AmqpMessage.to("pay").via(DEAD).id("alive"));

    take("payroll", true);

    JsonNode rejected = record("pay", "rejected");
    assertThat(rejected.path("code").asText()).isEqualTo("queue-not-allowed");
    assertThat(
            http.post("/messages/" + rejected.required("id").asText() + "/retry")
                .expect(400)
                .toString())
        .contains("queue-not-allowed");
    assertThat(record("alive", "rejected").path("code").asText()).isEqualTo("no-dead-letter");
  }

  @Test
  void aReplayToOneQueueReachesNoOtherAndObeysItsDestinationsRule() {
    Inbox one = broker.inbox("again");
    Inbox other = broker.inbox("again");
    String id = http.schedule(RestMessage.to("again").id("again"));
    sandbox.api().await(id, "delivered");
    one.awaitOne();
    // Its binding to the other queue must not be open to a header of the message.
    sandbox.api().await(replay(id, other.queue()), "delivered");
    http.put("/destinations?routingKey=again", Map.of("paused", true)).expect(200);
    String held = replay(id, one.queue());
    http.patch(
            "/messages/" + held, Map.of("headers", Map.of("CC", List.of("\uFFFD" + other.queue()))))
        .expect(200);
    for (Inbox inbox : List.of(one, other)) {
      assertThat(
              http.post(
                      "/messages/replay",
                      Map.of("filter", Map.of("routingKey", "again"), "queue", inbox.queue()))
                  .expect(200)
                  .required("changed")
                  .asInt())
          .isOne();
    }
    assertThat(http.state(held)).isEqualTo("scheduled");

    http.put("/destinations?routingKey=again", Map.of("paused", false)).expect(200);

    Wait.until(
        "the replays",
        () -> sandbox.api().list(Map.of("routingKey", "again", "state", "delivered")).size() == 5);
    for (Inbox inbox : List.of(one, other)) {
      broker.publish(AmqpMessage.to(inbox.queue()).via("").id("last"));
      inbox.await("last");
      assertThat(inbox.arrivals())
          .extracting(Arrival::routingKey)
          .containsExactly("again", "again", "again", inbox.queue());
    }
    for (String queue : List.of("payroll", "embargo.intake", "")) {
      assertThat(
              http.post("/messages/" + id + "/replay", Map.of("queue", queue))
                  .expect(400)
                  .path("field")
                  .asText())
          .isEqualTo("queue");
    }
  }

  @Test
  void aMessageForAQueueThatIsGoneIsKeptEvenIfItsDestinationNeedsNoQueue() {
    http.put("/destinations?routingKey=gone", Map.of("acceptUnroutable", true)).expect(200);
    String id = http.schedule(RestMessage.to("gone"));
    sandbox.api().await(id, "delivered");
    String replay = replay(id, "late");
    assertThat(sandbox.api().await(replay, "failed").path("code").asText()).isEqualTo("no-queue");

    broker.onChannel(channel -> channel.queueDeclare("late", true, false, false, null));
    http.post("/messages/" + replay + "/retry").expect(200);
    assertThat(take("late", false).routingKey()).isEqualTo("gone");

    broker.onChannel(channel -> channel.queueDelete("late"));
    String unbound = replay(id, "late");
    sandbox.api().await(unbound, "failed");
    broker.onChannel(channel -> channel.queueDeclare("late", true, false, false, null));
    http.post("/messages/" + unbound + "/retry").expect(200);
    assertThat(take("late", false).header("x-embargo-id")).isEqualTo(unbound);
  }

  @Test
  void aFullQueueThatGetsAReplayHoldsUpNoOtherMessage() {
    Inbox inbox = broker.inbox("live");
    broker.onChannel(channel ->
        channel.queueDeclare(
            "inbox-full",
            true,
            false,
            false,
            Map.of("x-max-length", 0, "x-overflow", "reject-publish")));
    String id = http.schedule(RestMessage.to("live"));
    sandbox.api().await(id, "delivered");

    JsonNode refused = sandbox.api().await(replay(id, "inbox-full"), "failed");

    assertThat(refused.path("code").asText()).isEqualTo("queue-refused");
    assertThat(sandbox.database().number("select count(*) from refusing_destination")).isZero();
    http.schedule(RestMessage.to("live"));
    inbox.await(2);
  }

  @Test
  void aShiftDoesNotMoveTheEndOfAReturn() {
    declare("shop.held", "classic", "amq.topic", "held");
    http.put("/destinations?exchange=amq.topic&routingKey=held", Map.of("paused", true))
        .expect(200);
    Instant end = inSeconds(3600);
    broker.publish(AmqpMessage.to("held").via("amq.topic").id("held").visibleTo(end));
    take("shop.held", true);
    record("held", "scheduled");

    http.post("/messages/reschedule", Map.of("filter", Map.of("messageId", "held"), "shift", "2h"))
        .expect(200);

    assertThat(record("held", "scheduled").path("visibleTo").asText()).isEqualTo(end.toString());
  }

  @Test
  void aRejectedDeadLetterIsNotRetriedWithoutItsSource() {
    declare("audit", "classic", "amq.topic", "audit");
    broker.publish(AmqpMessage.to("audit").via("amq.topic").id("audit"));
    take("audit", true);
    String id = record("audit", "rejected").required("id").asText();
    sandbox.database().execute("update scheduled_message set source = 'former' where id = " + id);

    assertThat(http.post("/messages/" + id + "/retry").expect(409).toString())
        .contains("Its source former is not configured");
  }

  private String replay(String id, String queue) {
    return http.post("/messages/" + id + "/replay", Map.of("queue", queue))
        .expect(201)
        .required("id")
        .asText();
  }

  private JsonNode record(String messageId, String state) {
    Map<String, String> filter = Map.of("messageId", messageId, "state", state);
    Wait.until(messageId + " to be " + state, () -> !sandbox.api().list(filter).isEmpty());
    return sandbox.api().list(filter).get(0);
  }

  private void declare(String queue, String type, String exchange, String key) {
    broker.awaitConsumer("embargo.source.retries");
    broker.onChannel(channel -> {
      channel.queueDeclare(
          queue, true, false, false, Map.of("x-queue-type", type, "x-dead-letter-exchange", DEAD));
      return channel.queueBind(queue, exchange, key);
    });
  }

  /** The next message, with the time before it was rejected or acknowledged. */
  private Arrival take(String queue, boolean reject) {
    return broker.onChannel(channel -> {
      List<GetResponse> got = new ArrayList<>();
      Wait.until(
          "a message in " + queue,
          () -> Optional.ofNullable(channel.basicGet(queue, false)).map(got::add).orElse(false));
      GetResponse next = got.get(0);
      Arrival arrival =
          new Arrival(
              Instant.now(), new Delivery(next.getEnvelope(), next.getProps(), next.getBody()));
      if (reject) {
        channel.basicReject(next.getEnvelope().getDeliveryTag(), false);
      } else {
        channel.basicAck(next.getEnvelope().getDeliveryTag(), false);
      }
      return arrival;
    });
  }
}
