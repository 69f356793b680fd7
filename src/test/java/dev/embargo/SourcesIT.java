package dev.embargo;

import static dev.embargo.harness.Wait.inSeconds;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Arrival;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Replica;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The example configurations, and each setting of a source as an environment variable. */
class SourcesIT {
  @RegisterExtension
  static final Sandbox sandbox =
      Sandbox.withService(replica ->
          replica
              .env(
                  "QUARKUS_CONFIG_LOCATIONS",
                  "examples/story-feed/embargo.properties,examples/delayed-exchange/embargo.properties")
              .env("EMBARGO_SOURCES_OFFERS_EXCHANGE", "shop")
              .env("EMBARGO_SOURCES_OFFERS_ROUTING_KEYS", "offer.*,sale")
              .env("EMBARGO_SOURCES_OFFERS_TARGET_EXCHANGE", "shop")
              .env("EMBARGO_SOURCES_OFFERS_TARGET_ROUTING_KEY", "live")
              .env("EMBARGO_SOURCES_OFFERS_FROM", "/opens")
              .env("EMBARGO_SOURCES_OFFERS_TO", "header:closes")
              .env("EMBARGO_SOURCES_OFFERS_KEY", "/offer/id")
              .env("EMBARGO_SOURCES_OFFERS_TENANT", "shop")
              .env("EMBARGO_SOURCES_OFFERS_ZONE", "Asia/Tokyo")
              .env("EMBARGO_SOURCES_OFFERS_DEFAULT_WINDOW", "2h")
              .env("EMBARGO_SOURCES_OFFERS_REQUIRE_WINDOW", "true")
              .env("EMBARGO_SOURCES_LATE_EXCHANGE", "late")
              .env("EMBARGO_SOURCES_INTAKE_ZONE", "UTC"));

  private static final String STORY_START = "2030-01-03T09:00:00Z";
  private static final String STORY_END = "2030-01-10T09:00:00Z";

  @BeforeAll
  static void declareTheApplicationsExchanges() {
    Map.of("stories", "topic", "shop", "topic", "jobs", "topic", "jobs.due", "direct")
        .forEach(SourcesIT::declare);
  }

  private static void declare(String exchange, String type) {
    sandbox.broker().onChannel(channel -> channel.exchangeDeclare(exchange, type, true));
  }

  @Test
  void aStoryReachesAReaderWithASlowClockInsideItsWindowAndOtherConsumersAtOnce()
      throws IOException {
    Inbox archive = sandbox.broker().inbox("stories", "story_sent");
    Inbox reader = sandbox.broker().inbox("story_sent");
    Instant start = inSeconds(2);
    Instant end = start.plusSeconds(120);
    String story = story(start.toString(), end.toString());
    String messageId = "0f8fad5bd9cb469fa16570867728950e";
    String correlationId = "7c9e6679742540de944be07fc1f90ae7";
    Map<String, Object> headers =
        Map.of("message_context", "{\"user\":{\"id\":7}}", "span_context", "4bf92f:00f067:0:1");

    sandbox
        .broker()
        .publish(
            AmqpMessage.to("story_sent")
                .via("stories")
                .body(story)
                .id(messageId)
                .headers(headers)
                .properties(p -> p.correlationId(correlationId)));

    Arrival arrival = reader.awaitOne();
    Instant byTheReadersClock = arrival.at().minusMillis(200);
    assertThat(byTheReadersClock).isAfterOrEqualTo(start).isBefore(end);
    assertThat(arrival.at()).as("the margin").isAfterOrEqualTo(start.plusMillis(500));
    assertThat(arrival.body()).isEqualTo(story.getBytes(UTF_8));
    assertThat(arrival.messageId()).isEqualTo(messageId);
    assertThat(arrival.properties().getCorrelationId()).isEqualTo(correlationId);
    assertThat(arrival.properties().getContentType()).isNull();
    headers.forEach((name, value) -> assertThat(arrival.header(name)).isEqualTo(value));
    assertThat(archive.awaitOne().headers()).doesNotContainKey("x-embargo-id");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ".5", ".50", ".500", ".5000", ".50000", ".500000", ".5000000"})
  void aStoryHasTheSameWindowWithAnyNumberOfFractionDigits(String fraction) throws IOException {
    Instant second = Instant.ofEpochSecond(inSeconds(3600).getEpochSecond());
    String story =
        story(
            second.toString().replace("Z", fraction + "Z"),
            second.plusSeconds(60).toString().replace("Z", fraction + "Z"));

    JsonNode record =
        send(AmqpMessage.to("story_sent").via("stories").body(story), "f" + fraction, "scheduled");

    Instant start = second.plusMillis(fraction.isEmpty() ? 0 : 500);
    assertThat(time(record, "visibleFrom")).isEqualTo(start);
    assertThat(time(record, "visibleTo")).isEqualTo(start.plusSeconds(60));
  }

  @Test
  void aProducerForThePluginKeepsItsExchangeAndItsHeader() {
    Inbox consumer = sandbox.broker().inbox("jobs.due", "resize");
    AmqpMessage job = AmqpMessage.to("resize").via("jobs");
    Instant sent = Instant.now();

    sandbox.broker().publish(job.id("at-once"), job.id("delayed").header("x-delay", 1000));

    Arrival delayed = consumer.await("delayed");
    assertThat(consumer.messageIds()).containsExactly("at-once", "delayed");
    assertThat(delayed.at()).isAfterOrEqualTo(sent.plusMillis(1000));
    assertThat(delayed.header("x-delay")).isEqualTo(-1000);

    sandbox.broker().publish(AmqpMessage.copyOf(delayed).via("jobs").header("x-delay", 300));

    assertThat(consumer.await(3).get(2).at()).isAfterOrEqualTo(delayed.at().plusMillis(300));
  }

  @ParameterizedTest
  @ValueSource(strings = {"{\"visibility\":{\"from\":\"2090-01-01T00:00:00Z\"}}", "{not json"})
  void aSourceThatDoesNotReadBodiesFindsNeitherWindowNorFaultInThem(String body) {
    Inbox consumer = sandbox.broker().inbox("jobs.due", "opaque");

    sandbox.broker().publish(AmqpMessage.to("opaque").via("jobs").body(body));

    assertThat(consumer.awaitOne().text()).isEqualTo(body);
  }

  @Test
  void aSourceTakesOnlyItsRoutingKeysAndMayReleaseToTheSameExchangeUnderAnother() {
    Inbox live = sandbox.broker().inbox("shop", "live");
    Inbox others = sandbox.broker().inbox("shop", "order.*");
    AmqpMessage sale = AmqpMessage.to("sale").via("shop").header("x-delay", 0);

    sandbox.broker().publish(AmqpMessage.to("order.placed").via("shop").id("order"));
    send(sale, "sale", "delivered");

    assertThat(live.awaitOne().messageId()).isEqualTo("sale");
    assertThat(others.awaitOne().messageId()).isEqualTo("order");
    assertThat(sandbox.api().list(Map.of("messageId", "order"))).isEmpty();
  }

  @Test
  void aKeyInTheBodyMakesTheNextMessageReplaceTheFirst() {
    JsonNode first = send(offer(1, "2090-01-01T09:00:00Z"), "draft", "scheduled");
    JsonNode second = send(offer(1, "2090-01-02T09:00:00Z"), "final", "scheduled");

    assertThat(second.path("key").asText()).isEqualTo("1");
    sandbox.api().await(first.path("id").asText(), "replaced");
  }

  @Test
  void theTenantOfASourceOverridesThatOfAMessage() {
    AmqpMessage claiming = offer(2, "2090-01-01T09:00:00Z").header("x-tenant", "bank");

    assertThat(send(claiming, "tenant", "scheduled").path("tenant").asText()).isEqualTo("shop");
  }

  @Test
  void theZoneOfASourceAppliesUnlessTheMessageNamesItsOwn() {
    String local = "2090-01-01T09:00:00";
    AmqpMessage inBerlin = offer(4, local).header("x-visible-zone", "Europe/Berlin");
    AmqpMessage builtIn = AmqpMessage.to("any").header("x-visible-from", local);

    assertThat(time(send(offer(3, local), "tokyo", "scheduled"), "visibleFrom"))
        .isEqualTo("2090-01-01T00:00:00Z");
    assertThat(time(send(inBerlin, "berlin", "scheduled"), "visibleFrom"))
        .isEqualTo("2090-01-01T08:00:00Z");
    assertThat(time(send(builtIn, "utc", "scheduled"), "visibleFrom"))
        .isEqualTo("2090-01-01T09:00:00Z");
  }

  @Test
  void theDefaultWindowEndsOnlyAMessageThatStatesNoEnd() {
    Instant start = Instant.parse("2090-01-01T09:00:00Z");
    Instant end = start.plus(Duration.ofDays(1));
    AmqpMessage withEnd = offer(6, start.toString()).header("closes", end.toString());

    assertThat(time(send(offer(5, start.toString()), "no-end", "scheduled"), "visibleTo"))
        .isEqualTo(start.plus(Duration.ofHours(2)));
    assertThat(time(send(withEnd, "own-end", "scheduled"), "visibleTo")).isEqualTo(end);
  }

  @Test
  void aSourceThatRequiresAWindowRejectsAMessageWithoutAStart() {
    JsonNode record = send(AmqpMessage.to("offer.new").via("shop").body("{}"), "bare", "rejected");

    assertThat(record.path("reason").asText()).contains("source offers requires a window");
  }

  @Test
  void anExchangeThatDoesNotExistYetIsReportedAndBoundOnceItDoes() {
    Inbox inbox = sandbox.broker().inbox("finally");
    assertThat(topologyHealth()).contains("late");

    declare("late", "topic");
    Wait.untilAsserted(() -> assertThat(topologyHealth()).isEqualTo("up"));
    sandbox.broker().publish(AmqpMessage.to("finally").via("late").id("finally"));

    assertThat(inbox.awaitOne().messageId()).isEqualTo("finally");
  }

  @Test
  void aSourceThatWouldFeedItselfIsRefusedAtStart() {
    Replica replica =
        sandbox.newReplica().env("EMBARGO_SOURCES_LOOP_EXCHANGE", "embargo.outbound").launch();

    assertThat(replica.awaitExit()).isNotZero();
    assertThat(replica.log()).contains("embargo.sources.loop.exchange", "would feed itself");
    assertThat(sandbox.broker().queue("embargo.source.loop")).isEmpty();
  }

  private static String topologyHealth() {
    return sandbox.api().root().get("/q/health/ready").path("checks[0].data.topology");
  }

  private static AmqpMessage offer(int id, String opens) {
    return AmqpMessage.to("offer.new")
        .via("shop")
        .body("{\"offer\":{\"id\":%d},\"opens\":\"%s\"}".formatted(id, opens));
  }

  private static JsonNode send(AmqpMessage message, String messageId, String expectedState) {
    sandbox.broker().publish(message.id(messageId));
    return sandbox.api().awaitByMessageId(messageId, expectedState);
  }

  private static String story(String start, String end) throws IOException {
    return Files.readString(Path.of("src/test/resources/story.json"))
        .replace(STORY_START, start)
        .replace(STORY_END, end);
  }

  private static Instant time(JsonNode record, String field) {
    return Instant.parse(record.required(field).asText());
  }
}
