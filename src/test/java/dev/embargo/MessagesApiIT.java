package dev.embargo;

import static dev.embargo.harness.Api.expect;
import static dev.embargo.harness.Wait.inSeconds;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.harness.Arrival;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Sandbox;
import dev.embargo.store.lookup.Filter;
import io.restassured.response.Response;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class MessagesApiIT {
  @RegisterExtension static final Sandbox sandbox = Sandbox.withService();

  @Test
  void aScheduledMessageIsDescribedInTheReplyAndAtItsLocation() {
    Response reply =
        sandbox
            .api()
            .request(
                """
                {"routingKey": "story.sent", "visibleFrom": "2090-01-03T10:00:00+01:00",
                 "visibleTo": "2090-01-10T09:00:00Z", "payload": {"storyId": 1}}
                """)
            .post("/messages");

    JsonNode created = expect(201, reply);
    String id = created.path("id").textValue();
    assertThat(reply.header("Location")).endsWith("/api/v1/messages/" + id);
    assertThat(List.of(created, sandbox.api().get(id)))
        .allSatisfy(record -> {
          assertThat(record.path("messageId").asText()).isNotBlank();
          assertThat(record.path("state").asText()).isEqualTo("scheduled");
          assertThat(record.path("exchange").asText()).isEqualTo("embargo.outbound");
          assertThat(record.path("routingKey").asText()).isEqualTo("story.sent");
          assertThat(record.path("visibleFrom").asText()).isEqualTo("2090-01-03T09:00:00Z");
          assertThat(record.path("visibleTo").asText()).isEqualTo("2090-01-10T09:00:00Z");
        });
  }

  @Test
  void itLeavesWithItsIdsHeadersAndProperties() {
    Inbox inbox = sandbox.broker().inbox("full");
    Instant earliest = inSeconds(1);

    String id =
        sandbox
            .api()
            .schedule(
                Map.of(
                    "routingKey",
                    "full",
                    "delay",
                    "1s",
                    "payload",
                    Map.of("a", 1),
                    "messageId",
                    "full",
                    "correlationId",
                    "order-7",
                    "headers",
                    Map.of("text", "Zürich", "flag", true),
                    "properties",
                    Map.of("type", "order", "priority", 2)));

    Arrival arrival = inbox.awaitOne();
    assertThat(arrival.at()).isAfterOrEqualTo(earliest);
    assertThat(arrival.messageId()).isEqualTo("full");
    assertThat(arrival.properties().getCorrelationId()).isEqualTo("order-7");
    assertThat(arrival.properties().getContentType()).isEqualTo("application/json");
    assertThat(arrival.properties().getType()).isEqualTo("order");
    assertThat(arrival.properties().getPriority()).isEqualTo(2);
    assertThat(arrival.header("text")).isEqualTo("Zürich");
    assertThat(arrival.header("flag")).isEqualTo(true);
    assertThat(sandbox.api().await(id, "delivered").path("history")).isNotEmpty();
  }

  static Stream<Arguments> bodies() {
    String numbers = "[834712345678901249123,0.10000000000000000001,1.50]";
    return Stream.of(
        arguments("\"payload\":" + numbers, numbers.getBytes(UTF_8)),
        arguments("\"payloadText\":\"Zürich \\ud83d\\udcf0\\n\"", "Zürich 📰\n".getBytes(UTF_8)),
        arguments("\"payloadBase64\":\"AP9/\"", new byte[] {0, -1, 127}));
  }

  @ParameterizedTest
  @MethodSource("bodies")
  void eachKindOfBodyIsSentAndServedExactly(String field, byte[] expected) {
    Inbox inbox = sandbox.broker().inbox("body");

    String id = sandbox.api().schedule("{\"routingKey\":\"body\"," + field + "}");

    assertThat(inbox.awaitOne().body()).isEqualTo(expected);
    assertThat(sandbox.api().request().get("/messages/{id}/payload", id).asByteArray())
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({"application/json,'[',',',']'", "application/x-ndjson,'','\n','\n'"})
  void aBatchGetsOneResultPerItemInOrder(
      String contentType, String open, String between, String close) {
    String good =
        "{\"routingKey\":\"batch\",\"payload\":1,\"delay\":\"1h\",\"messageId\":\"%s\"}"
            .formatted(contentType);
    String bad = "{\"routingKey\":\"batch\",\"payload\":1,\"delay\":\"abc\"}";
    String body = open + String.join(between, good, bad, good) + close;

    JsonNode items =
        expect(
                200,
                sandbox
                    .api()
                    .request()
                    .contentType(contentType)
                    .body(body.getBytes(UTF_8))
                    .post("/messages/batch"))
            .path("items");

    assertThat(items)
        .extracting(item -> item.path("status").asInt())
        .containsExactly(201, 400, 200);
    assertThat(items.at("/0/messageId").asText()).isEqualTo(contentType);
    assertThat(items.at("/0/state").asText()).isEqualTo("scheduled");
    assertThat(items.at("/1/problem/field").asText()).isEqualTo("delay");
    assertThat(items.at("/2/id")).isEqualTo(items.at("/0/id"));
  }

  @Test
  void pagesHoldEveryMessageOnce() {
    List<String> ids =
        IntStream.range(0, 7)
            .mapToObj(i ->
                sandbox
                    .api()
                    .schedule(
                        Map.of(
                            "routingKey",
                            "paged",
                            "payload",
                            i,
                            "visibleFrom",
                            "2090-01-01T00:00:00Z")))
            .toList();

    JsonNode firstPage =
        expect(
            200,
            sandbox
                .api()
                .request()
                .queryParams("routingKey", "paged", "limit", 3)
                .get("/messages"));

    assertThat(firstPage.path("items")).hasSize(3);
    assertThat(idsOf(Map.of("routingKey", "paged", "limit", 3)))
        .containsExactlyInAnyOrderElementsOf(ids);
  }

  @Test
  void eachFilterFindsItsMessageAlone() {
    sandbox
        .api()
        .schedule(
            Map.of("routingKey", "other", "payload", 1, "visibleFrom", "2095-01-01T00:00:00Z"));
    String id =
        sandbox
            .api()
            .schedule(
                Map.of(
                    "routingKey",
                    "sought",
                    "payload",
                    1,
                    "visibleFrom",
                    "2096-01-01T00:00:00Z",
                    "messageId",
                    "sought",
                    "correlationId",
                    "sought",
                    "tenant",
                    "sought",
                    "properties",
                    Map.of("type", "sought", "appId", "sought")));

    for (String filter :
        List.of("routingKey", "messageId", "correlationId", "tenant", "type", "appId")) {
      assertThat(idsOf(Map.of(filter, "sought"))).as(filter).containsExactly(id);
    }
    assertThat(
            idsOf(
                Map.of(
                    "dueAfter",
                    "2095-06-01T00:00:00Z",
                    "state",
                    "scheduled",
                    "exchange",
                    "embargo.outbound")))
        .containsExactly(id);
    assertThat(idsOf(Map.of("dueBefore", "2095-06-01T00:00:00Z"))).isNotEmpty().doesNotContain(id);
    assertThat(idsOf(Map.of("messageId", "sought", "state", "delivered"))).isEmpty();
    assertThat(idsOf(Map.of("exchange", "amq.topic"))).isEmpty();
    assertThat(idsOf(Map.of("routingKey", "%' OR ''='"))).isEmpty();
  }

  @Test
  void aCancelledMessageIsNeverSent() {
    Instant start = inSeconds(2);
    String id =
        sandbox.api().schedule(Map.of("routingKey", "cancel", "payload", 1, "visibleFrom", start));

    expect(200, sandbox.api().request().delete("/messages/{id}", id));

    Inbox inbox = sandbox.broker().inbox("cancel");
    sandbox
        .api()
        .schedule(
            Map.of(
                "routingKey", "cancel", "messageId", "behind", "payload", 1, "visibleFrom", start));
    assertThat(inbox.awaitOne().messageId()).isEqualTo("behind");
    assertThat(sandbox.api().await(id, "cancelled").path("reason").asText()).isNotBlank();
  }

  @Test
  void aDeliveredMessageCannotBeCancelled() {
    sandbox.broker().inbox("gone");
    String id = sandbox.api().schedule(Map.of("routingKey", "gone", "payload", 1));
    sandbox.api().await(id, "delivered");

    expect(409, sandbox.api().request().delete("/messages/{id}", id));

    assertThat(sandbox.api().get(id).path("state").asText()).isEqualTo("delivered");
  }

  @Test
  void openApiListsTheFiltersOfTheRoutesThatTakeThem() {
    JsonNode paths =
        expect(200, sandbox.api().root().queryParam("format", "json").get("/q/openapi"))
            .get("paths");

    assertThat(paths.get("/api/v1/messages").at("/get/parameters").findValuesAsText("name"))
        .containsAll(Filter.NAMES)
        .contains("cursor");
    assertThat(paths.get("/api/v1/export").at("/get/parameters").findValuesAsText("name"))
        .containsAll(Filter.NAMES)
        .contains("ended");
    assertThat(paths.get("/api/v1/stats").at("/get/parameters").findValuesAsText("name"))
        .containsExactlyInAnyOrder("vhost", "tenant");
  }

  @Test
  void openApiDescribesTheCallsAndHasAPage() {
    JsonNode api = expect(200, sandbox.api().root().queryParam("format", "json").get("/q/openapi"));

    assertThat(api.path("paths").fieldNames())
        .toIterable()
        .contains(
            "/api/v1/messages",
            "/api/v1/messages/batch",
            "/api/v1/messages/{id}",
            "/api/v1/messages/{id}/payload");
    assertThat(api.path("components").toString()).contains("visibleFrom", "payloadBase64");
    assertThat(sandbox.api().root().get("/q/swagger-ui").asString()).contains("/q/openapi");
  }

  private static List<String> idsOf(Map<String, ?> filter) {
    return sandbox.api().list(filter).stream().map(record -> record.path("id").asText()).toList();
  }
}
