package dev.embargo.intake;

import static dev.embargo.harness.Servers.setting;
import static dev.embargo.harness.Wait.inSeconds;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Broker;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import java.time.Instant;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.qpid.protonj2.client.Client;
import org.apache.qpid.protonj2.client.ConnectionOptions;
import org.apache.qpid.protonj2.client.Message;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Messages that reach the intake by AMQP 1.0, or as another queue's dead letters. */
class OtherRoutesIT {
  private static final String STORY = "{\"visibility\": {\"from\": \"2040-01-01T00:00:00Z\"}}";

  @RegisterExtension static final Sandbox sandbox = Sandbox.withService();

  @Test
  void aWindowIsReadInAnAmqp10BodyOfTextOrBytes() throws Exception {
    send("story", Message.create(STORY).messageId("as-text"));
    send("story", Message.create(STORY + " ".repeat(300)).messageId("as-long-text"));
    send("story", Message.create(STORY.getBytes(UTF_8)).messageId("as-bytes"));

    for (String id : List.of("as-text", "as-long-text", "as-bytes")) {
      assertThat(start(sandbox.api().awaitByMessageId(id, "scheduled")))
          .isEqualTo("2040-01-01T00:00:00Z");
    }
  }

  @Test
  void anAmqp10MapIsRejectedSinceAStartMayStandInIt() throws Exception {
    Map<String, Object> story = Map.of("visibility", Map.of("from", "2040-01-01T00:00:00Z"));

    send("story", Message.create(story).messageId("as-map"));

    assertThat(sandbox.api().awaitByMessageId("as-map", "rejected").path("reason").asText())
        .contains("AMQP 1.0 map");
  }

  @Test
  void anAmqp10TimestampIsNeverEarly() throws Exception {
    Instant start = Instant.parse("2040-01-01T00:00:00.930Z");

    send(
        "stamp",
        Message.create("x")
            .messageId("annotated")
            .annotation("x-opt-delivery-time", Date.from(start)));
    send(
        "stamp",
        Message.create("x").messageId("property").property("x-visible-from", Date.from(start)));

    for (String id : List.of("annotated", "property")) {
      if (isRabbitMq3()) {
        assertThat(sandbox.api().awaitByMessageId(id, "rejected").path("reason").asText())
            .contains("hides a header");
      } else {
        assertThat(start(sandbox.api().awaitByMessageId(id, "scheduled")))
            .isBetween(start, start.plusSeconds(1));
      }
    }
  }

  @Test
  void anAmqp10ConsumerGetsTheTextThatWasSent() throws Exception {
    sandbox.broker().onChannel(channel -> queue(channel, "modern", Map.of()));

    send("modern", Message.create("{\"headline\": \"Grüße\"}"));

    try (Client client = Client.create()) {
      String address = isRabbitMq3() ? "/amq/queue/modern" : "/queues/modern";
      assertThat(connect(client).openReceiver(address).receive(60, SECONDS).message().body())
          .isEqualTo("{\"headline\": \"Grüße\"}");
    }
  }

  @Test
  void aQueueThatDeadLettersIntoTheIntakeGetsEachMessageOnce() throws Exception {
    try (Connection connection = sandbox.broker().connect()) {
      Channel channel = connection.createChannel();
      queue(channel, "spin", Map.of("x-dead-letter-exchange", Broker.INTAKE));
      AtomicInteger deliveries = rejectAll(channel, "spin");

      sandbox
          .broker()
          .publish(
              AmqpMessage.to("spin"),
              AmqpMessage.to("spin").header("x-delay", 50),
              AmqpMessage.to("spin").visibleFrom(inSeconds(0.1)));

      Map<String, String> rejected = Map.of("routingKey", "spin", "state", "rejected");
      Wait.untilAsserted(() -> assertThat(sandbox.api().list(rejected)).hasSize(3));
      JsonNode record = sandbox.api().list(rejected).get(0);
      assertThat(record.path("code").asText()).isEqualTo("dead-letter-loop");
      assertThat(record.path("value").asText()).isEqualTo("spin");
      assertThat(deliveries).hasValue(3);
    }
  }

  @Test
  void deadLettersThatWaitOrGoElsewhereAreScheduled() throws Exception {
    Inbox elsewhere = sandbox.broker().inbox("elsewhere");
    try (Connection connection = sandbox.broker().connect()) {
      Channel channel = connection.createChannel();
      queue(
          channel,
          "work",
          Map.of("x-dead-letter-exchange", "", "x-dead-letter-routing-key", "wait"));
      queue(
          channel,
          "wait",
          Map.of(
              "x-message-ttl",
              100,
              "x-dead-letter-exchange",
              Broker.INTAKE,
              "x-dead-letter-routing-key",
              "work"));
      queue(
          channel,
          "moved",
          Map.of(
              "x-dead-letter-exchange", Broker.INTAKE, "x-dead-letter-routing-key", "elsewhere"));
      queue(channel, "direct", Map.of("x-dead-letter-exchange", Broker.INTAKE));
      AtomicInteger attempts = rejectAll(channel, "work");
      rejectAll(channel, "moved");
      rejectAll(channel, "direct");

      sandbox
          .broker()
          .publish(
              AmqpMessage.to("work"),
              AmqpMessage.to("moved").id("moved"),
              AmqpMessage.to("direct").id("direct").via(Broker.OUTBOUND).header("x-delay", "1h"));

      Wait.until("three attempts", () -> attempts.get() >= 3);
      elsewhere.await("moved");
      sandbox.api().awaitByMessageId("direct", "scheduled");
    }
  }

  private static Instant start(JsonNode record) {
    return Instant.parse(record.required("visibleFrom").asText());
  }

  private static Object queue(Channel channel, String name, Map<String, Object> arguments)
      throws Exception {
    channel.queueDeclare(name, true, false, false, new HashMap<>(arguments));
    return channel.queueBind(name, Broker.OUTBOUND, name);
  }

  private static AtomicInteger rejectAll(Channel channel, String queue) throws Exception {
    AtomicInteger count = new AtomicInteger();
    channel.basicConsume(
        queue,
        (tag, delivery) -> {
          count.incrementAndGet();
          channel.basicReject(delivery.getEnvelope().getDeliveryTag(), false);
        },
        tag -> {});
    return count;
  }

  private static void send(String routingKey, Message<?> message) throws Exception {
    String address =
        (isRabbitMq3() ? "/exchange/" : "/exchanges/") + Broker.INTAKE + "/" + routingKey;
    try (Client client = Client.create()) {
      connect(client).openSender(address).send(message.durable(true)).awaitAccepted();
    }
  }

  private static org.apache.qpid.protonj2.client.Connection connect(Client client)
      throws Exception {
    ConnectionOptions options =
        new ConnectionOptions()
            .user(setting("RABBITMQ_USERNAME"))
            .password(setting("RABBITMQ_PASSWORD"))
            .virtualHost("vhost:" + sandbox.broker().virtualHost());
    // RabbitMQ 3 offers an anonymous login first.
    options.saslOptions().addAllowedMechanism("PLAIN");
    return client.connect(
        setting("RABBITMQ_HOST"), Integer.parseInt(setting("RABBITMQ_PORT")), options);
  }

  private static boolean isRabbitMq3() {
    return sandbox.broker().isRabbitMq3();
  }
}
