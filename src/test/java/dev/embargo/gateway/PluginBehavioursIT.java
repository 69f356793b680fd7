package dev.embargo.gateway;

import static dev.embargo.gateway.Clients.confirming;
import static dev.embargo.gateway.Clients.declareDelayed;
import static dev.embargo.gateway.Clients.publish;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Arrival;
import dev.embargo.harness.GatewayPort;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Servers;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the plugin's own suite checks, and what MassTransit does. docs/gateway.md lists both. */
class PluginBehavioursIT {
  private static final GatewayPort port = new GatewayPort();

  @RegisterExtension static final Sandbox sandbox = Sandbox.withService(port::inside);
  @RegisterExtension final Clients clients = new Clients(() -> port.factory(sandbox.broker()));

  private static final List<Integer> DELAYS = List.of(900, 300, 600, 300, 1200);

  @Test
  void aDelayedTypeThatIsNoTypeIsRefusedAsTheBrokerRefusesThatType() {
    Channel direct = confirming(sandbox.broker().connect());
    Channel through = clients.channel();

    assertThatThrownBy(() -> direct.exchangeDeclare("odd", "x-no-type"));
    assertThatThrownBy(() -> declareDelayed(through, "odd", "x-no-type"));

    assertThat(through.getCloseReason().getReason()).isEqualTo(direct.getCloseReason().getReason());
    assertThat(sandbox.broker().hasExchange("odd")).isFalse();
    direct.getConnection().abort();
  }

  @Test
  void aMissingDelayedTypeOrItselfClosesTheChannelInThePluginsWords() throws IOException {
    Connection connection = clients.channel().getConnection();
    Channel itself = connection.createChannel();
    Channel missing = connection.createChannel();

    assertThatThrownBy(() -> declareDelayed(itself, "self", "x-delayed-message"))
        .rootCause()
        .hasMessageContainingAll("406", "'x-delayed-message' can't be used for 'x-delayed-type'");
    assertThatThrownBy(() -> missing.exchangeDeclare("self", "x-delayed-message", true))
        .rootCause()
        .hasMessageContainingAll("406", "'x-delayed-type' must be an existing exchange type");

    Channel next = connection.createChannel();
    declareDelayed(next, "self", "direct");
    next.exchangeDeclare("self", "x-delayed-message", true);
    next.exchangeDeclare("self", "direct", true);
  }

  @ParameterizedTest
  @CsvSource({
    "topic, a.b.c a.*.c a.#, a.b.c a.z.c a.j.k b.b.c, 3",
    "direct, mine, mine other mine, 2",
    "fanout, mine other, mine none mine, 3"
  })
  void withNoDelayAMessageIsInItsQueueByTheTimeOfItsConfirm(
      String type, String bindings, String keys, int routed) throws IOException {
    Channel channel = clients.channel();
    String exchange = "now." + type;
    declareDelayed(channel, exchange, type);
    String queue = channel.queueDeclare().getQueue();
    for (String binding : bindings.split(" ", -1)) {
      channel.queueBind(queue, exchange, binding);
    }

    for (String key : keys.split(" ", -1)) {
      publish(channel, AmqpMessage.to(key).via(exchange).header("x-delay", 0));
    }

    assertThat(channel.messageCount(queue)).isEqualTo(routed);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void messagesCrossBoundExchangesInTheOrderOfTheirDelaysAsNumbersOrText(boolean text)
      throws IOException {
    Channel channel = clients.channel();
    String first = "first." + text;
    declareDelayed(channel, first, "direct");
    declareDelayed(channel, "second", "direct");
    channel.exchangeBind("second", first, "");
    Inbox inbox = sandbox.broker().inbox("second", "");
    // One commit, so that a slow machine does not space the messages out.
    Channel batch = channel.getConnection().createChannel();
    batch.txSelect();
    DELAYS.forEach(delay ->
        AmqpMessage.to("")
            .via(first)
            .body("" + delay)
            .header("x-delay", text ? "" + delay : delay)
            .publishOn(batch));
    Instant sent = Instant.now();
    batch.txCommit();

    List<Arrival> arrivals = inbox.await(DELAYS.size());

    assertThat(arrivals).extracting(Arrival::dueAt).isSorted();
    assertThat(arrivals)
        .allSatisfy(arrival -> {
          int delay = Integer.parseInt(arrival.text());
          assertThat(arrival.at()).isAfterOrEqualTo(sent.plusMillis(delay));
          assertThat(arrival.header("x-delay")).isEqualTo(text ? "-" + delay : -delay);
          assertThat(arrival.exchange()).isEqualTo(first);
        });
  }

  @Test
  void whatWaitsForAnExchangeIsCountedAndOutlivesARestartBeforeOrAfterItsTime() {
    Channel channel = clients.channel();
    declareDelayed(channel, "restart", "direct");
    Inbox inbox = sandbox.broker().inbox("restart", "");
    AmqpMessage message = AmqpMessage.to("").via("restart");
    publish(
        channel,
        message.id("during").header("x-delay", 1500),
        message.id("after").header("x-delay", 3_600_000));
    String after = sandbox.api().awaitByMessageId("after", "scheduled").required("id").asText();
    assertThat(sandbox.api().list(Map.of("exchange", "restart"))).hasSize(2);

    sandbox.service().kill();
    sandbox.service().start();

    inbox.await("during");
    assertThat(sandbox.api().list(Map.of("exchange", "restart", "state", "scheduled"))).hasSize(1);
    sandbox.http().post("/messages/" + after + "/release").expect(200);
    inbox.await("after");
  }

  /** The broker's fanout module stands in for the plugin, which routes a spent delay at once. */
  @Test
  void thePluginsOwnExchangeIsLeftInPlaceAndStillRoutes() {
    Servers.erlang(
        "rabbit_registry:register(exchange, <<\"x-delayed-message\">>, rabbit_exchange_type_fanout)");
    try {
      sandbox.broker().onChannel(unmoved -> declared(unmoved, "old"));
      Inbox inbox = sandbox.broker().inbox("old", "");
      Channel moved = declared(clients.channel(), "old");
      Instant sent = Instant.now();

      publish(moved, AmqpMessage.to("any").via("old").header("x-delay", 400));

      assertThat(inbox.awaitOne().at()).isAfterOrEqualTo(sent.plusMillis(400));
      assertThat(inbox.awaitOne().header("x-delay")).isEqualTo(-400);
      sandbox.broker().onChannel(unmoved -> declared(unmoved, "old").exchangeDelete("old"));
    } finally {
      Servers.erlang("rabbit_registry:unregister(exchange, <<\"x-delayed-message\">>)");
    }
  }

  private static Channel declared(Channel channel, String name) {
    declareDelayed(channel, name, "fanout");
    return channel;
  }

  /** As RabbitMqSendTransportContext and DelayedMessageRedeliveryContext of version 8 make them. */
  @Test
  void massTransitsDelayedSendAndDelayedRedeliveryArrive() throws IOException {
    Channel channel = clients.channel();
    channel.exchangeDeclare("orders", "fanout", true, false, Map.of());
    channel.queueDeclare("orders", true, false, false, Map.of());
    channel.queueBind("orders", "orders", "");
    Inbox inbox = sandbox.broker().consume("orders");
    declareDelayed(channel, "orders_delay", "fanout");
    channel.exchangeDeclare("orders", "fanout", true, false, Map.of());
    channel.exchangeBind("orders", "orders_delay", "", Map.of());
    String id = UUID.randomUUID().toString();
    AmqpMessage message =
        AmqpMessage.to("")
            .via("orders_delay")
            .id(id)
            .body("{\"messageId\": \"" + id + "\", \"message\": {\"order\": 81}}")
            .properties(p -> p.contentType("application/vnd.masstransit+json").deliveryMode(2));
    Instant sent = Instant.now();

    publish(channel, message.header("x-delay", 400L).header("publishId", "1"));

    assertThat(inbox.awaitOne().at()).isAfterOrEqualTo(sent.plusMillis(400));
    for (int count = 1; count <= 2; count++) {
      // It keeps the id, and may forward the headers that it received.
      Map<String, Object> received = inbox.arrivals().get(count - 1).headers();
      Instant failed = Instant.now();
      publish(
          channel,
          message.headers(received).header("MT-Redelivery-Count", count).header("x-delay", 300L));
      Arrival again = inbox.await(count + 1).get(count);
      assertThat(again.at()).isAfterOrEqualTo(failed.plusMillis(300));
      assertThat(again.messageId()).isEqualTo(id);
      assertThat(again.exchange()).isEqualTo("orders_delay");
      assertThat(again.header("MT-Redelivery-Count")).isEqualTo(count);
      assertThat(again.json().at("/message/order").asInt()).isEqualTo(81);
    }
  }
}
