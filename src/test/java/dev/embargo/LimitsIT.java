package dev.embargo;

import static dev.embargo.harness.Api.expect;
import static dev.embargo.harness.Bytes.utf8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.rabbitmq.client.GetResponse;
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Bytes;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Servers;
import dev.embargo.harness.Wait;
import java.io.ByteArrayInputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Each default limit, at and past it. The service has a 256 MB heap and ends if that runs out.
 * {@link EnvelopeIT} has the limits on headers over AMQP.
 */
@Isolated("It changes the broker's largest message")
class LimitsIT {
  @RegisterExtension static final Sandbox sandbox = Sandbox.withService();

  private static final int BODY = 16 << 20;
  private static final int BATCH = 64 << 20;
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  @Test
  void severalBodiesAtTheLimitCrossTogetherOverAmqp() {
    Inbox inbox = sandbox.broker().inbox("large");
    byte[] body = Bytes.random(new Random(1), BODY);

    sandbox.broker().publish(Collections.nCopies(6, AmqpMessage.to("large").body(body)));

    assertThat(inbox.await(6)).hasSize(6).allMatch(arrival -> Arrays.equals(arrival.body(), body));
  }

  @Test
  void aBodyPastTheLimitIsParkedWholeAndItsNeighboursLeave() {
    Inbox inbox = sandbox.broker().inbox("oversized");
    byte[] body = Bytes.random(new Random(2), BODY + 1);
    AmqpMessage message = AmqpMessage.to("oversized");
    // By default RabbitMQ 4 refuses such a body itself. Versions differ in where they keep the
    // limit.
    String setLimit =
        "application:set_env(rabbit, max_message_size, %1$d), persistent_term:put(max_message_size, %1$d)";
    Servers.erlang(setLimit.formatted(2 * BODY));
    try {
      sandbox
          .broker()
          .publish(
              message.id("before"),
              message.id("huge").header("own", 7).body(body),
              message.id("after"));
    } finally {
      Servers.erlang(setLimit.formatted(BODY));
    }

    assertThat(sandbox.api().awaitByMessageId("huge", "rejected").path("reason").asText())
        .contains("embargo.limits.body", "embargo.parked");
    inbox.await(2);
    assertThat(inbox.messageIds()).containsExactly("before", "after");
    Wait.until(
        "the parked message",
        () -> sandbox.broker().queue("embargo.parked").orElseThrow().getMessageCount() == 1);
    GetResponse parked = sandbox.broker().onChannel(c -> c.basicGet("embargo.parked", true));
    assertThat(Arrays.mismatch(parked.getBody(), body)).isEqualTo(-1);
    assertThat(parked.getEnvelope().getRoutingKey()).isEqualTo("oversized");
    assertThat(parked.getProps().getMessageId()).isEqualTo("huge");
    assertThat(parked.getProps().getHeaders()).containsEntry("own", 7);
  }

  @Test
  void aBodyThatIsNothingButStartsIsRejected() {
    String body = "{\"visibility\":{" + "\"from\":1,".repeat(BODY / 9 - 4) + "\"to\":1}}";

    sandbox.broker().publish(AmqpMessage.to("large").id("starts").body(body));

    assertThat(sandbox.api().awaitByMessageId("starts", "rejected").path("field").asText())
        .isEqualTo("/visibility/from");
  }

  @ParameterizedTest
  @CsvSource({
    "payload,true", "payload,false",
    "payloadText,true", "payloadText,false",
    "payloadBase64,true", "payloadBase64,false"
  })
  void aRestBodyMayBeAsLargeAsTheLimitAndNoLarger(String field, boolean withLength)
      throws Exception {
    Inbox inbox = sandbox.broker().inbox("rest");

    reply(201, post("", message(field, BODY), withLength));
    assertThat(Arrays.mismatch(inbox.awaitOne().body(), utf8(body(BODY)))).isEqualTo(-1);

    assertOver("body", post("", message(field, BODY + 1), withLength));
  }

  @Test
  void largeRequestsAtOnceTakeTurns() throws Exception {
    String request = message("payloadText", BODY).replace("\"rest\"", "\"turns\",\"delay\":\"1h\"");

    for (var response : Stream.of(1, 2, 3, 4).map(n -> post("", request, n > 1)).toList()) {
      reply(201, response);
    }
  }

  @Test
  void aBodyFarPastTheLimitIsRefusedWithinTheHeap() throws Exception {
    String request = "{\"routingKey\":\"rest\",\"%s\":\"%s\"}";

    assertOver("body", post("", request.formatted("payloadText", "€".repeat(BODY)), false));
    assertOver("body", post("", request.formatted("payloadBase64", "A".repeat(BATCH - 64)), false));
  }

  @Test
  void hugeNamesAreRefusedWithinTheHeap() throws Exception {
    String request =
        "{\"routingKey\":\"€%1$s\",\"key\":\"€%1$s\",\"tenant\":\"€%1$s\",\"zone\":\"€%1$s\"}"
            .formatted("n".repeat(BODY - 64));

    assertThat(reply(400, post("", request, true)).path("field").asText()).isEqualTo("routingKey");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aBatchMayBeAsLargeAsTheLimitAndNoLarger(boolean withLength) throws Exception {
    String line = "{\"routingKey\":\"batch\",\"delay\":\"1h\",\"payloadText\":\"%s\"}\n";
    String batch = line.formatted("b".repeat(BATCH / 4 - line.length() + 2)).repeat(4);
    assertThat(batch.length()).isEqualTo(BATCH);

    assertAllStored(4, post("/batch", batch, withLength));
    assertOver("batch-size", post("/batch", batch + "\n", withLength));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aBatchMayHaveAsManyMessagesAsTheLimitAndNoMore(boolean asArray) throws Exception {
    String count = "SELECT count(*) FROM scheduled_message";
    long before = sandbox.database().number(count);

    assertAllStored(10_000, post("/batch", batchOf(10_000, asArray), asArray));
    assertOver("batch-messages", post("/batch", batchOf(10_001, asArray), asArray));

    assertThat(sandbox.database().number(count)).isEqualTo(before + 10_000);
  }

  @Test
  void restHeadersMayBeAsLargeAndAsDeepAsTheLimitsAndNoMore() throws Exception {
    String request =
        "{\"routingKey\":\"h\",\"delay\":\"1h\",\"payload\":1,\"messageId\":\"m\",\"headers\":{\"h\":%s}}";
    // The flags, the content type, the id, and the table with its one name, type and length.
    int room = 64 * 1024 - (2 + 17 + 2 + 11);

    reply(201, post("", request.formatted('"' + "v".repeat(room) + '"'), true));
    assertOver("envelope", post("", request.formatted('"' + "v".repeat(room + 1) + '"'), true));
    reply(201, post("", request.replace("\"m\"", "null").formatted(nested(16)), true));
    assertOver("nesting", post("", request.formatted(nested(17)), true));
  }

  @ParameterizedTest
  @ValueSource(strings = {"routingKey", "key", "tenant", "messageId", "correlationId"})
  void aRestNameMayHave255BytesAndNoMore(String field) {
    Map<String, Object> request =
        new HashMap<>(Map.of("routingKey", "name", "delay", "1h", "payload", 1));
    String longest = "€".repeat(85);

    request.put(field, longest);
    assertThat(sandbox.api().get(sandbox.api().schedule(request)).path(field).asText())
        .isEqualTo(longest);

    request.put(field, longest + "x");
    assertThat(
            expect(400, sandbox.api().request(request).post("/messages")).path("detail").asText())
        .contains(field, "embargo.limits.name");
  }

  @ParameterizedTest
  @ValueSource(strings = {"x-target-routing-key", "x-schedule-key", "x-tenant"})
  void aNameInAHeaderMayHave255BytesAndNoMore(String header) {
    AmqpMessage message = AmqpMessage.to("name").header("x-delay", "1h");
    String longest = "€".repeat(85);

    sandbox
        .broker()
        .publish(
            message.id("at " + header).header(header, longest),
            message.id("past " + header).header(header, longest + "x"));

    sandbox.api().awaitByMessageId("at " + header, "scheduled");
    assertThat(sandbox.api().awaitByMessageId("past " + header, "rejected").path("reason").asText())
        .contains(header, "embargo.limits.name");
  }

  /** A JSON string, so that the same bytes can go as each kind of payload. */
  private static String body(int size) {
    return '"' + "b".repeat(size - 2) + '"';
  }

  private static String message(String field, int size) {
    String value =
        switch (field) {
          case "payload" -> body(size);
          case "payloadText" -> '"' + body(size).replace("\"", "\\\"") + '"';
          default -> '"' + Base64.getEncoder().encodeToString(utf8(body(size))) + '"';
        };
    return "{\"routingKey\":\"rest\",\"" + field + "\":" + value + "}";
  }

  private static String batchOf(int count, boolean asArray) {
    List<String> items =
        Collections.nCopies(count, "{\"routingKey\":\"many\",\"delay\":\"1h\",\"payload\":1}");
    return asArray ? "[" + String.join(",", items) + "]" : String.join("\n", items);
  }

  private static String nested(int levels) {
    return "[".repeat(levels) + "]".repeat(levels);
  }

  private static CompletableFuture<HttpResponse<String>> post(
      String path, String request, boolean withLength) {
    byte[] bytes = utf8(request);
    var stream = BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(bytes));
    return HTTP.sendAsync(
        HttpRequest.newBuilder(URI.create(sandbox.service().url() + "/api/v1/messages" + path))
            .timeout(Wait.PATIENCE)
            .POST(withLength ? BodyPublishers.fromPublisher(stream, bytes.length) : stream)
            .build(),
        BodyHandlers.ofString());
  }

  private static JsonNode reply(int status, CompletableFuture<HttpResponse<String>> pending)
      throws Exception {
    HttpResponse<String> response = pending.get();
    assertThat(response.statusCode()).as("status of %.500s", response.body()).isEqualTo(status);
    return new ObjectMapper().readTree(response.body());
  }

  private static void assertOver(String limit, CompletableFuture<HttpResponse<String>> pending)
      throws Exception {
    assertThat(reply(413, pending).path("detail").asText()).contains("embargo.limits." + limit);
  }

  private static void assertAllStored(int count, CompletableFuture<HttpResponse<String>> pending)
      throws Exception {
    assertThat(reply(200, pending).path("items").findValuesAsText("status"))
        .hasSize(count)
        .containsOnly("201");
  }
}
