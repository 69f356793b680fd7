package dev.embargo.intake;

import static dev.embargo.harness.Wait.inSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Arrival;
import dev.embargo.harness.Broker;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Replica;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Servers;
import dev.embargo.harness.Wait;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Queues that the first release left behind, and policies that reach Embargo's own queues. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class BrokerSetUpsIT {
  private static final String DETOUR = "embargo.intake.detour";
  private static final String PARKED = "embargo.parked";
  private static final byte[] OVERSIZED = new byte[2_000];

  @RegisterExtension static final Sandbox sandbox = Sandbox.withoutService();

  @Test
  @Order(1)
  void theFirstReleasesTopologyIsTakenOverWithItsMessages() {
    Broker broker = sandbox.broker();
    broker.onChannel(BrokerSetUpsIT::declareAsTheFirstRelease);
    Inbox inbox = broker.inbox("old");
    broker.publish(
        AmqpMessage.to("old").id("detoured").properties(p -> p.expiration("1")),
        AmqpMessage.to("old").id("parked").via(PARKED));
    Wait.until("a message in the detour", () -> ready(DETOUR) == 1);
    broker.publish(
        AmqpMessage.to(Broker.INTAKE).via("embargo.control").body("a marker of that release"),
        AmqpMessage.to("old").id("waiting").header("x-schedule-key", "waiting"),
        AmqpMessage.to("old").id("large").body(OVERSIZED));

    Replica service = start();

    inbox.awaitAll(Set.of("detoured", "waiting"));
    service.api().awaitByMessageId("large", "rejected");
    Wait.until("both parked messages", () -> ready(PARKED) == 2);
    assertThat(service.api().list(Map.of())).hasSize(3);
    Wait.untilAsserted(() -> assertThat(health(service)).doesNotContain("down"));

    // The step in the changelog that gives the parked queue its new arguments.
    broker.onChannel(channel -> channel.queueDelete(PARKED));
    Wait.until("the parked queue", () -> broker.queue(PARKED).isPresent());
  }

  @Test
  @Order(2)
  void noOutageOutlastsATtlPolicy() {
    Broker broker = sandbox.broker();
    Inbox inbox = broker.inbox("ttl");
    Wait.until("the route to go", () -> !broker.hasExchange("embargo.intake.rescue.route"));
    String rest = ", {<<\"dead-letter-routing-key\">>, <<\"dead\">>}";
    setPolicy("{<<\"message-ttl\">>, 300}" + rest);
    List<String> ids = IntStream.range(0, 50).mapToObj(i -> "ttl-" + i).toList();
    Map<String, Object> nested = Map.of("depth", 2);
    broker.publish(
        ids.stream().map(id -> AmqpMessage.to("ttl").id(id).header("n", nested)).toList());
    broker.publish(
        AmqpMessage.to("ttl").id("keyed").header("x-schedule-key", "keyed"),
        AmqpMessage.to("ttl").id("too-large").body(OVERSIZED));
    Wait.untilPast(inSeconds(2));

    Replica service = start();
    // The broker tries again within three minutes, or at once when a policy changes.
    setPolicy("{<<\"message-ttl\">>, 1000}" + rest);

    inbox.awaitAll(Set.copyOf(ids));
    Arrival first = inbox.await("ttl-0");
    assertThat(first.headers().keySet())
        .containsExactlyInAnyOrder("n", "x-embargo-id", "x-embargo-due-at");
    assertThat(first.header("n")).isEqualTo(nested);
    assertThat(first.properties().getExpiration()).isNull();
    service.api().awaitByMessageId("keyed", "rejected");
    service.api().awaitByMessageId("too-large", "rejected");
    Wait.untilPast(inSeconds(2.5));
    Wait.untilAsserted(() -> {
      GetResponse parked = broker.onChannel(channel -> channel.basicGet(PARKED, true));
      assertThat(parked).isNotNull();
      assertThat(parked.getBody()).isEqualTo(OVERSIZED);
    });
    assertThat(service.api().list(Map.of("messageId", "too-large"))).hasSize(1);
  }

  @Test
  @Order(3)
  void underALengthPolicyWhatWasConfirmedArrives() {
    Broker broker = sandbox.broker();
    Inbox inbox = broker.inbox("length");
    setPolicy("{<<\"max-length\">>, 3}");
    Set<String> confirmed =
        IntStream.range(0, 10)
            .mapToObj(i -> "length-" + i)
            .filter(id -> broker.onChannel(channel -> isConfirmed(channel, id)))
            .collect(Collectors.toSet());
    assertThat(confirmed).isNotEmpty();

    start();

    inbox.awaitAll(confirmed);
  }

  private static boolean isConfirmed(Channel channel, String id) throws Exception {
    channel.confirmSelect();
    channel.basicPublish(
        Broker.INTAKE,
        "length",
        new AMQP.BasicProperties.Builder().messageId(id).build(),
        new byte[0]);
    return channel.waitForConfirms(Wait.PATIENCE.toMillis());
  }

  private static Replica start() {
    Replica service = sandbox.newReplica().env("EMBARGO_LIMITS_BODY", "1K").start();
    sandbox.broker().awaitConsumer("embargo.intake.rescue");
    return service;
  }

  private static String health(Replica service) {
    return service.api().root().get("/q/health/ready").asString();
  }

  private static int ready(String queue) {
    return sandbox.broker().queue(queue).orElseThrow().getMessageCount();
  }

  private static void setPolicy(String definition) {
    Servers.erlang(
        "ok = rabbit_policy:set(<<\"%s\">>, <<\"all\">>, <<\"^embargo\">>, [%s], 0, <<\"queues\">>, <<\"tests\">>)"
            .formatted(sandbox.broker().virtualHost(), definition));
  }

  private static Void declareAsTheFirstRelease(Channel channel) throws IOException {
    for (String name : List.of(Broker.INTAKE, Broker.OUTBOUND, "embargo.events")) {
      channel.exchangeDeclare(name, "topic", true);
    }
    channel.exchangeDeclare("embargo.control", "direct", true);
    Map<String, Object> quorum =
        Map.of("x-queue-type", "quorum", "x-delivery-limit", Integer.MAX_VALUE);
    channel.queueDeclare(PARKED, true, false, false, quorum);
    for (Map.Entry<String, String> next :
        Map.of(Broker.INTAKE, DETOUR, DETOUR, PARKED).entrySet()) {
      Map<String, Object> arguments = new HashMap<>(quorum);
      arguments.put("x-single-active-consumer", true);
      arguments.put("x-dead-letter-exchange", next.getValue());
      arguments.put("x-dead-letter-strategy", "at-least-once");
      arguments.put("x-overflow", "reject-publish");
      channel.queueDeclare(next.getKey(), true, false, false, arguments);
      channel.queueBind(next.getKey(), "embargo.control", next.getKey());
    }
    for (String name : List.of(DETOUR, PARKED)) {
      channel.exchangeDeclare(name, "fanout", true);
      channel.queueBind(name, name, "");
    }
    channel.queueBind(Broker.INTAKE, Broker.INTAKE, "#");
    return null;
  }
}
