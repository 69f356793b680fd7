package dev.embargo.gateway;

import static dev.embargo.gateway.Clients.confirming;
import static dev.embargo.gateway.Clients.publish;
import static dev.embargo.gateway.Clients.refusal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.Return;
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Arrival;
import dev.embargo.harness.Broker;
import dev.embargo.harness.GatewayPort;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a client sees through the gateway, and what becomes of its messages. */
class GatewayIT {
  private static final GatewayPort port = new GatewayPort();

  @RegisterExtension static final Sandbox sandbox = Sandbox.withService(port::inside);
  @RegisterExtension final Clients clients = new Clients(() -> port.factory(sandbox.broker()));

  private static AmqpMessage delayed(String routingKey) {
    return AmqpMessage.to(routingKey).via("amq.topic").header("x-delay", 200);
  }

  @Test
  void theDefaultExchangeDelaysTooAndNoBodyIsSearched() throws IOException {
    Channel channel = clients.channel();
    channel.queueDeclare("work", true, false, false, null);
    Inbox inbox = sandbox.broker().consume("work");
    AmqpMessage story =
        AmqpMessage.to("work")
            .via("")
            .body("{\"visibility\": {\"from\": \"2090-01-01T00:00:00Z\"}}");
    Instant start = Wait.inSeconds(1);

    publish(channel, story.id("later").visibleFrom(start), story.id("now"));

    assertThat(inbox.await("later").at()).isAfterOrEqualTo(start);
    assertThat(inbox.await("later").exchange()).isEmpty();
    assertThat(inbox.await("now").headers()).isEmpty();
    assertThat(inbox.messageIds()).containsExactly("now", "later");
  }

  @Test
  void whatAsksForNoWaitPassesUnchanged() {
    Inbox inbox = sandbox.broker().inbox("amq.topic", "plain");
    AmqpMessage message =
        AmqpMessage.to("plain")
            .via("amq.topic")
            .headers(
                Map.of("x-delay", -5, "x-tenant", "a", "x-target-exchange", "b", "x-scheduled", 1))
            .properties(p -> p.priority(3).expiration("60000"));

    sandbox.broker().publish(message);
    publish(clients.channel(), message);

    List<Arrival> both = inbox.await(2);
    assertThat(both.get(1).properties()).isEqualTo(both.get(0).properties());
  }

  @Test
  void theServicesHealthNamesTheGateway() {
    assertThat(sandbox.api().root().get("/q/health/ready").asString())
        .containsPattern("\"gateway\": *\"up\"");
  }

  @Test
  void aPublishToTheIntakeIsLeftToIt() {
    Inbox inbox = sandbox.broker().inbox("own");

    publish(clients.channel(), AmqpMessage.to("own").id("own").header("x-delay", 100));

    assertThat(inbox.awaitOne().exchange()).isEqualTo(Broker.OUTBOUND);
  }

  @Test
  void priorityExpirationAndCopiesComeOutAsTheyWentIn() {
    Inbox inbox = sandbox.broker().inbox("amq.topic", "kept");
    Inbox open = sandbox.broker().inbox("amq.topic", "cc");
    Inbox blind = sandbox.broker().inbox("amq.topic", "bcc");

    publish(
        clients.channel(),
        delayed("kept")
            .headers(Map.of("CC", List.of("cc"), "BCC", List.of("bcc"), "x-scheduled-by", "me"))
            .properties(p -> p.priority(9).expiration("60000")));

    for (Arrival arrival : List.of(inbox.awaitOne(), open.awaitOne(), blind.awaitOne())) {
      assertThat(arrival.properties().getPriority()).isEqualTo(9);
      assertThat(arrival.properties().getExpiration()).isEqualTo("60000");
      assertThat(arrival.headers())
          .containsOnlyKeys("CC", "x-delay", "x-scheduled-by", "x-embargo-id", "x-embargo-due-at");
    }
  }

  @Test
  void aTransactionTakesADelayedMessageBack() throws IOException {
    Inbox inbox = sandbox.broker().inbox("amq.topic", "tx");
    Channel channel = clients.channel().getConnection().createChannel();
    channel.txSelect();

    delayed("tx").id("rolled-back").publishOn(channel);
    channel.txRollback();
    delayed("tx").id("committed").publishOn(channel);
    channel.txCommit();

    assertThat(inbox.awaitOne().messageId()).isEqualTo("committed");
    assertThat(sandbox.api().list(Map.of("messageId", "rolled-back"))).isEmpty();
  }

  @Test
  void onlyAnOrdinaryPublishIsReturned() throws IOException {
    Channel channel = clients.channel();
    List<Return> returns = new CopyOnWriteArrayList<>();
    channel.addReturnListener(returns::add);
    var later = new AMQP.BasicProperties.Builder().headers(Map.of("x-delay", 3_600_000)).build();

    channel.basicPublish("amq.direct", "later", true, later, new byte[0]);
    channel.basicPublish("amq.direct", "now", true, null, new byte[0]);
    publish(channel);

    assertThat(returns).extracting(Return::getRoutingKey).containsExactly("now");
  }

  @Test
  void aKeyForEachOfManyUsersOnSeveralChannelsLosesAndReordersNothing() {
    Inbox inbox = sandbox.broker().inbox("amq.topic", "user.#");
    Connection connection = clients.channel().getConnection();
    Instant start = Wait.inSeconds(0);

    IntStream.range(0, 3)
        .parallel()
        .forEach(lane ->
            publish(
                confirming(connection),
                IntStream.range(0, 600)
                    .mapToObj(i ->
                        AmqpMessage.to("user." + lane + "." + i / 2)
                            .via("amq.topic")
                            .body("" + i)
                            .visibleFrom(start))
                    .toArray(AmqpMessage[]::new)));

    Map<String, List<Integer>> byUser = new HashMap<>();
    inbox
        .await(1800)
        .forEach(arrival ->
            byUser
                .computeIfAbsent(arrival.routingKey(), _ -> new ArrayList<>())
                .add(Integer.valueOf(arrival.text())));
    assertThat(byUser).hasSize(900);
    assertThat(byUser.values()).allSatisfy(pair -> assertThat(pair).hasSize(2).isSorted());
  }

  @Test
  void aPublishMayFollowADeclarationThatIsNotAnswered() throws IOException {
    Channel channel = clients.channel();
    Map<String, Object> type = Map.of("x-delayed-type", "topic");

    channel.exchangeDeclareNoWait("hasty.1", "x-delayed-message", true, false, false, type);
    channel.exchangeDeclareNoWait("hasty.2", "topic", true, false, false, null);
    publish(channel, delayed("a").via("hasty.1"), delayed("a").via("hasty.2"));

    channel.exchangeDelete("hasty.2");
    assertThat(refusal(channel, delayed("a").via("hasty.2")).getReplyCode()).isEqualTo(404);
  }

  @Test
  void aClientCanUseEveryChannelThatItWasPromised() {
    ConnectionFactory factory = port.factory(sandbox.broker());
    factory.setRequestedChannelMax(2);
    Connection connection = clients.connect(factory);
    Inbox inbox = sandbox.broker().inbox("amq.topic", "few");

    List.of(confirming(connection), confirming(connection))
        .forEach(channel -> publish(channel, delayed("few")));

    assertThat(inbox.await(2)).hasSize(2);
  }

  @Test
  void whatCannotBeDelayedClosesItsChannelWithTheReason() {
    ConnectionFactory narrow = port.factory(sandbox.broker());
    narrow.setRequestedFrameMax(8192);

    assertThat(refusal(clients.channel(narrow), delayed("a").header("pad", "x".repeat(8100))))
        .asString()
        .contains("406", "no room in frame_max 8192");
    assertThat(refusal(clients.channel(), delayed("a").via("").header("CC", List.of("b"))))
        .asString()
        .contains("406", "CC or BCC on the default exchange");
    assertThat(refusal(clients.channel(), delayed("a").header("x-schedule-on-close", List.of())))
        .asString()
        .contains("406", "x-schedule-on-close must be text");
    assertThat(refusal(clients.channel(), delayed("a").properties(p -> p.expiration("soon"))))
        .asString()
        .contains("406", "invalid expiration");
  }

  @Test
  void onAHostThatIsNotServedOnlyADelayedPublishFails() {
    Broker other = new Broker(sandbox.broker().virtualHost() + "_other");
    try {
      Channel channel = clients.channel(port.factory(other));
      publish(channel, AmqpMessage.to("a").via("amq.topic"));

      assertThat(refusal(channel, delayed("a")).getReplyText())
          .contains("does not serve vhost '" + other.virtualHost() + "'", "embargo.virtual-hosts");
    } finally {
      other.drop();
    }
  }

  @Test
  void aDelayedPublishIsNeverConfirmedWhileItsQueueIsNotBound() {
    // The service binds the queue again within seconds, and may win a race.
    Wait.untilAsserted(() -> {
      Channel channel = clients.channel();
      channel.queueUnbind("embargo.gateway", "embargo.gateway", "#");
      assertThatThrownBy(() -> publish(channel, delayed("unbound")))
          .hasMessageContainingAll("541", "'embargo.gateway' is missing or not bound");
    });
    sandbox.broker().onChannel(admin -> admin.queueBind("embargo.gateway", "embargo.gateway", "#"));
  }

  @Test
  void anUnreadableDelayIsRejectedAndCanBeMendedAndRetriedToItsOwnExchange() {
    Inbox inbox = sandbox.broker().inbox("amq.topic", "mended");
    publish(clients.channel(), delayed("typo").id("typo").header("x-delay", "soon"));
    JsonNode record = sandbox.api().awaitByMessageId("typo", "rejected");
    String path = "/messages/" + record.required("id").asText();
    assertThat(record.required("exchange").asText()).isEqualTo("amq.topic");

    assertThat(sandbox.http().patch(path, Map.of("exchange", "amq.fanout")).body().toString())
        .contains("embargo.allowed-exchanges");
    sandbox.http().patch(path, Map.of("delay", "10ms", "routingKey", "mended")).expect(200);
    sandbox.http().post(path + "/retry").expect(200);

    assertThat(inbox.awaitOne().messageId()).isEqualTo("typo");
  }

  @Test
  void aMessageThatIsRejectedAsALoopKeepsItsTargetAndKey() {
    Map<String, Object> death =
        Map.of(
            "queue",
            "work",
            "reason",
            "rejected",
            "count",
            1L,
            "exchange",
            "amq.topic",
            "routing-keys",
            List.of("round"));

    publish(
        clients.channel(),
        AmqpMessage.to("round")
            .via("amq.topic")
            .id("round")
            .headers(
                Map.of("x-embargo-id", "1", "x-schedule-key", "round", "x-death", List.of(death))));

    JsonNode record = sandbox.api().awaitByMessageId("round", "rejected");
    assertThat(record.toString()).contains("dead-letters Embargo's output");
    assertThat(record.required("exchange").asText()).isEqualTo("amq.topic");
    assertThat(record.required("key").asText()).isEqualTo("round");
  }

  @Test
  void aKeyReplacesAndCancelsAndItsClosingEventGoesToTheSameExchange() {
    Inbox inbox = sandbox.broker().inbox("amq.topic", "story.#");
    Channel channel = clients.channel();
    AmqpMessage story = delayed("story").header("x-schedule-key", "story");

    publish(
        channel,
        story.id("draft").header("x-delay", 3_600_000),
        story
            .id("final")
            .header("x-schedule-on-close", "story.closed")
            .visibleTo(Wait.inSeconds(900)));
    inbox.await("final");
    publish(channel, AmqpMessage.to("").via("amq.topic").header("x-schedule-cancel", "story"));

    assertThat(inbox.await("final:close").routingKey()).isEqualTo("story.closed");
    sandbox.api().awaitByMessageId("draft", "replaced");
  }
}
