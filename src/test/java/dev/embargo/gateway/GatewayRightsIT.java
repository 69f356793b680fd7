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
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Arrival;
import dev.embargo.harness.Broker;
import dev.embargo.harness.GatewayPort;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Servers;
import dev.embargo.harness.Wait;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Nobody gains a right by the gateway. */
class GatewayRightsIT {
  private static final GatewayPort port = new GatewayPort();
  private static final String USER = "clerk_" + ProcessHandle.current().pid();
  private static final String NEXT_SECRET = "the-next-secret-of-a-test";

  @RegisterExtension static final Sandbox sandbox = Sandbox.withService(port::inside);
  @RegisterExtension final Clients clients = new Clients(GatewayRightsIT::clerk);

  @BeforeAll
  static void letTheClerkWriteToPartOfOneTopic() {
    Servers.erlang(
        """
        User = <<"%s">>, Host = <<"%s">>,
        ok = rabbit_auth_backend_internal:add_user(User, User, User),
        ok = rabbit_auth_backend_internal:set_permissions(
          User, Host, <<>>, <<"^(amq.topic|missing|inner|embargo.gateway)$">>, <<>>, User),
        ok = rabbit_auth_backend_internal:set_topic_permissions(
          User, Host, <<"amq.topic">>, <<"^mine">>, <<>>, User)\
        """
            .formatted(USER, sandbox.broker().virtualHost()));
    sandbox.broker().onChannel(c -> c.exchangeDeclare("inner", "fanout", true, false, true, null));
  }

  @AfterAll
  static void removeTheClerk() {
    Servers.erlang("rabbit_auth_backend_internal:delete_user(<<\"%s\">>, <<>>)".formatted(USER));
  }

  private static ConnectionFactory clerk() {
    ConnectionFactory factory = port.factory(sandbox.broker());
    factory.setUsername(USER);
    factory.setPassword(USER);
    return factory;
  }

  private static AmqpMessage mine() {
    return AmqpMessage.to("mine").via("amq.topic").header("x-delay", 100);
  }

  @Test
  void aWrongPasswordIsTheBrokersToRefuse() {
    ConnectionFactory factory = clerk();
    factory.setPassword("wrong");

    assertThatThrownBy(factory::newConnection).hasMessageContaining("ACCESS_REFUSED");
  }

  @ParameterizedTest
  @CsvSource({
    "amq.fanout, mine, 403",
    "'', mine, 403",
    "amq.topic, theirs, 403",
    "missing, mine, 404",
    "inner, mine, 403"
  })
  void aDelayedPublishFailsWithTheErrorOfAnOrdinaryOne(String exchange, String key, int code) {
    Connection connection = clients.channel().getConnection();
    AmqpMessage ordinary = AmqpMessage.to(key).via(exchange).body(new byte[200_000]);

    AMQP.Channel.Close expected = refusal(confirming(connection), ordinary);

    assertThat(refusal(confirming(connection), ordinary.header("x-delay", 100)))
        .isEqualTo(expected);
    assertThat(expected.getReplyCode()).isEqualTo(code);
    publish(confirming(connection), mine().header("x-delay", 3_600_000));
  }

  @Test
  void aRefusalAmongManyPublishesStopsExactlyThoseFromItOn() {
    Inbox inbox = sandbox.broker().inbox("amq.topic", "*.many.*");
    Connection connection = clients.channel().getConnection();
    AmqpMessage[] messages =
        IntStream.range(0, 200)
            .mapToObj(i -> AmqpMessage.to((i == 120 ? "theirs" : "mine") + ".many." + i))
            .map(message -> message.via("amq.topic").header("x-delay", 1))
            .toArray(AmqpMessage[]::new);

    assertThat(refusal(confirming(connection), messages).getReplyText())
        .contains("theirs.many.120");

    publish(
        confirming(connection),
        AmqpMessage.to("mine.many.end").via("amq.topic").id("end").header("x-delay", 300));
    inbox.await("end");
    assertThat(inbox.await(121))
        .extracting(Arrival::routingKey)
        .hasSize(121)
        .contains("mine.many.0", "mine.many.119");
  }

  @Test
  void copiesAndAClosingEventNeedTheirOwnTopics() throws Exception {
    AmqpMessage closing = mine().header("x-schedule-on-close", "theirs");
    assertThat(refusal(clients.channel(), closing).getReplyText()).contains("topic 'theirs'");

    // Older brokers do not look at a copy's topic.
    Channel ordinary = clients.channel();
    mine().header("x-delay", 0).header("BCC", List.of("theirs")).publishOn(ordinary);
    Channel delayed = clients.channel();
    mine().header("x-delay", 3_600_000).header("BCC", List.of("theirs")).publishOn(delayed);
    Wait.until(
        "both verdicts",
        () -> Stream.of(ordinary, delayed).allMatch(c -> !c.isOpen() || isConfirmed(c)));
    assertThat(delayed.isOpen()).isEqualTo(ordinary.isOpen());
  }

  private static boolean isConfirmed(Channel channel) {
    try {
      publish(channel);
      return true;
    } catch (RuntimeException closed) {
      return false;
    }
  }

  @Test
  void targetHeadersLeadNowhereElse() {
    Inbox inbox = sandbox.broker().inbox("amq.topic", "mine.aimed");

    publish(
        clients.channel(),
        AmqpMessage.to("mine.aimed")
            .via("amq.topic")
            .header("x-delay", 1)
            .header("x-target-exchange", Broker.OUTBOUND)
            .header("X-Target-Routing-Key", "theirs"));

    assertThat(inbox.awaitOne().headers()).doesNotContainKeys("x-target-exchange");
  }

  @Test
  void aPublishStraightToTheGatewaysExchangeIsRejectedAndStaysSoOnARetry() {
    String kept =
        sandbox
            .http()
            .schedule(Map.of("routingKey", "a", "key", "kept", "delay", "1h", "payload", 1));
    AmqpMessage direct = AmqpMessage.to("mine").via("embargo.gateway");

    publish(
        clients.channel(),
        direct.id("cancel").header("x-schedule-cancel", "kept"),
        direct.id("aimed").header("x-delay", 1).header("x-target-exchange", Broker.OUTBOUND),
        direct.id("made-up").header("x-embargo-target", new byte[64]));

    for (String messageId : List.of("cancel", "aimed", "made-up")) {
      JsonNode record = sandbox.api().awaitByMessageId(messageId, "rejected");
      assertThat(record.toString()).contains("not signed with embargo.gateway.secret");
      assertThat(sandbox.http().post("/messages/" + record.get("id").asText() + "/retry").status())
          .isBetween(400, 499);
    }
    assertThat(sandbox.http().state(kept)).isEqualTo("scheduled");
  }

  @Test
  void aKeyOfAnotherExchangeIsNeitherCancelledNorReplaced() {
    String kept =
        sandbox
            .http()
            .schedule(Map.of("routingKey", "a", "key", "other", "delay", "1h", "payload", 1));

    publish(
        clients.channel(),
        mine().id("foreign-cancel").header("x-schedule-cancel", "other"),
        mine().id("foreign-text").header("x-schedule-key", "other"));

    for (String messageId : List.of("foreign-cancel", "foreign-text")) {
      JsonNode record = sandbox.api().awaitByMessageId(messageId, "rejected");
      assertThat(record.toString()).contains("another exchange");
      assertThat(sandbox.http().post("/messages/" + record.get("id").asText() + "/retry").status())
          .isBetween(400, 499);
    }
    assertThat(sandbox.http().state(kept)).isEqualTo("scheduled");
  }

  @Test
  void aRejectedMessageLeavesNoMarkOnTheKeyOfAnotherExchange() {
    Map<String, Object> correction = Map.of("routingKey", "a", "key", "marked", "payload", 2);
    sandbox
        .http()
        .schedule(Map.of("routingKey", "a", "key", "marked", "delay", "1h", "payload", 1));

    publish(
        clients.channel(),
        mine().id("mark").header("x-schedule-key", "marked").header("x-delay", "soon"));
    sandbox.api().awaitByMessageId("mark", "rejected");

    assertThat(sandbox.http().state(sandbox.http().schedule(correction))).isEqualTo("scheduled");
  }

  @Test
  void theEndedMessagesOfAnotherExchangeLendNoClosingEventAndAreNotDiscarded() {
    AmqpMessage theirs = AmqpMessage.to("a").header("x-schedule-on-close", "theirs");
    AmqpMessage waiting = theirs.header("x-delay", 3_600_000);
    AmqpMessage invalid = waiting.header("x-schedule-version", "none");
    sandbox
        .broker()
        .publish(
            waiting.header("x-schedule-key", "cancelled"),
            AmqpMessage.to("a").header("x-schedule-cancel", "cancelled"),
            invalid.header("x-schedule-key", "rejected"),
            invalid.id("kept-rejected").header("x-schedule-key", "kept-rejected"));
    sandbox.api().awaitByMessageId("kept-rejected", "rejected");
    AmqpMessage noStart = AmqpMessage.to("mine").via("amq.topic");

    publish(
        clients.channel(),
        noStart.header("x-schedule-cancel", "kept-rejected"),
        noStart.id("after-cancelled").header("x-schedule-key", "cancelled"),
        noStart.id("after-rejected").header("x-schedule-key", "rejected"));

    for (String messageId : List.of("after-cancelled", "after-rejected")) {
      assertThat(sandbox.api().awaitByMessageId(messageId, "scheduled").toString())
          .doesNotContain("theirs");
    }
    sandbox.api().awaitByMessageId("kept-rejected", "rejected");
  }

  @Test
  void whatWasSignedWithAnUnknownSecretCanBeRetriedOnceTheServiceKnowsBoth() {
    Inbox inbox = sandbox.broker().inbox("amq.topic", "rotated");
    GatewayPort next = new GatewayPort();
    next.alone(sandbox.newReplica())
        .env("EMBARGO_GATEWAY_SECRET", NEXT_SECRET)
        .launch()
        .awaitReady();
    Channel channel = clients.channel(next.factory(sandbox.broker()));
    AmqpMessage message = AmqpMessage.to("rotated").via("amq.topic").header("x-delay", 1);
    publish(channel, message.id("early"));
    String id = sandbox.api().awaitByMessageId("early", "rejected").required("id").asText();

    sandbox.service().kill();
    publish(channel, message.id("while-down"));
    sandbox.service().env("EMBARGO_GATEWAY_SECRET", GatewayPort.SECRET + "," + NEXT_SECRET).start();
    sandbox.http().post("/messages/" + id + "/retry").expect(200);

    inbox.awaitAll(Set.of("early", "while-down"));
  }
}
