package dev.embargo;

import static dev.embargo.harness.Api.expect;
import static dev.embargo.harness.Wait.inSeconds;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Arrival;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Sandbox;
import io.restassured.response.Response;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class BadInputIT {
  @RegisterExtension static final Sandbox sandbox = Sandbox.withService();

  static Stream<Arguments> badHeaders() {
    return Stream.of(
        arguments("x-delay", "abc"),
        arguments("x-delay", Long.MAX_VALUE),
        arguments("x-delay", true),
        arguments("x-visible-from", "tomorrow"),
        arguments("x-visible-from", "2090-01-03T09:00:00"),
        arguments("x-visible-from", 1893661200),
        arguments("x-visible-to", "2090-02-30T09:00:00Z"),
        arguments("x-visible-zone", "Mars/Olympus"),
        arguments("x-visible-form", "2090-01-03T09:00:00Z"),
        arguments("x-schedule-at", "2090-01-03T09:00:00Z"),
        arguments("visibleFrom", "2090-01-03T09:00:00Z"),
        arguments("x-visibility-from", "2090-01-03T09:00:00Z"),
        arguments("x_delay", 5000),
        arguments("x-delay-ms", 5000),
        arguments("x-target-exchange", "amq.topic"),
        arguments("x-target-routing-key", "k".repeat(256)),
        arguments("x-tenant", "t".repeat(256)));
  }

  @ParameterizedTest
  @MethodSource("badHeaders")
  void aBadHeaderIsNamedInTheRejection(String header, Object value) {
    JsonNode record = rejectedAlone(AmqpMessage.to("mixed").header(header, value), "kept whole");

    assertThat(record.path("field").asText()).isEqualToIgnoringCase(header);
    assertThat(record.path("value").asText()).isNotEmpty().isSubstringOf(value + "…");
  }

  @Test
  void theOffendingValueStaysOutOfTheReasonAndTheLog() {
    JsonNode record = rejectedAlone(AmqpMessage.to("mixed").header("x-delay", "hunter2"), "");

    assertThat(record.path("reason").asText()).doesNotContain("hunter2");
    assertThat(sandbox.service().log()).doesNotContain("hunter2");
  }

  @Test
  void aValueThatPostgresCannotStoreAsTextIsStillRejectedAlone() {
    JsonNode record = rejectedAlone(AmqpMessage.to("mixed").header("x-delay", "a\0b"), "");

    assertThat(record.path("field").asText()).isEqualTo("x-delay");
  }

  @Test
  void aStartAtItsOwnEndIsInvalid() {
    Instant moment = inSeconds(3600);

    JsonNode record =
        rejectedAlone(AmqpMessage.to("mixed").visibleFrom(moment).visibleTo(moment), "");

    assertThat(record.path("field").asText()).startsWith("x-visible-");
  }

  @Test
  void anUnreadableTimeInTheBodyIsNamedByItsPointer() {
    JsonNode record =
        rejectedAlone(AmqpMessage.to("mixed"), "{\"visibility\":{\"from\":\"soon\"}}");

    assertThat(record.path("field").asText()).contains("/visibility/from");
    assertThat(record.path("value").asText()).isEqualTo("soon");
  }

  @Test
  void aBodyThatMayHideAStartIsNotSentAtOnce() {
    rejectedAlone(AmqpMessage.to("mixed"), "{\"visibility\": {\"from\": ");
    rejectedAlone(
        AmqpMessage.to("mixed").properties(p -> p.contentType("application/json")), "not json");
    rejectedAlone(AmqpMessage.to("mixed").properties(p -> p.contentEncoding("gzip")), "compressed");
  }

  static Stream<Arguments> badFields() {
    return Stream.of(
        arguments("delay", "abc"),
        arguments("delay", Long.MAX_VALUE),
        arguments("visibleFrom", "tomorrow"),
        arguments("visibleFrom", true),
        arguments("visibleFrom", "9999-01-01T00:00:00Z"),
        arguments("visibleTo", ""),
        arguments("zone", "Mars/Olympus"),
        arguments("visibleForm", "2090-01-03T09:00:00Z"),
        arguments("exchange", "amq.topic"),
        arguments("routingKey", "k".repeat(256)),
        arguments("routingKey", List.of(1)),
        arguments("messageId", "ü".repeat(128)),
        arguments("headers", "text"));
  }

  @ParameterizedTest
  @MethodSource("badFields")
  void aBadFieldGetsAProblemThatNamesItAndNothingIsStored(String field, Object value) {
    Map<String, Object> request = new HashMap<>(Map.of("routingKey", "refused", "payload", 1));
    request.put(field, value);

    assertThat(refused(request).path("field").asText()).isEqualTo(field);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "{",
        "null",
        "[]",
        "7",
        "{\"payload\": 1}",
        "{\"routingKey\": \"refused\", \"payload\": 1} trailing",
        "{\"routingKey\": \"refused\", \"payload\": 1, \"payloadText\": \"two\"}",
        "{\"routingKey\": \"refused\", \"payloadBase64\": \"***\"}",
        "{\"routingKey\": \"refused\", \"payload\": 1, \"delay\": \"1h\", \"delay\": 0}"
      })
  void aRequestThatIsNotOneMessageGetsAProblem(String request) {
    refused(request);
  }

  @Test
  void aClosedWindowGets422() {
    JsonNode problem =
        refused(Map.of("routingKey", "refused", "payload", 1, "visibleTo", inSeconds(-1)));

    assertThat(problem.path("status").asInt()).isEqualTo(422);
  }

  @ParameterizedTest
  @CsvSource({
    "stat,scheduled",
    "state,asleep",
    "limit,1001",
    "limit,0",
    "limit,many",
    "cursor,!",
    "dueAfter,soon"
  })
  void aBadParameterGetsAProblemThatNamesIt(String name, String value) {
    JsonNode problem = problem(sandbox.api().request().queryParam(name, value).get("/messages"));

    assertThat(problem.path("status").asInt()).isEqualTo(400);
    assertThat(problem.path("field").asText()).isEqualTo(name);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/messages/987654321",
        "/messages/nonsense",
        "/messages/987654321/payload",
        "/nothing"
      })
  void whatDoesNotExistGets404(String path) {
    assertThat(problem(sandbox.api().request().get(path)).path("status").asInt()).isEqualTo(404);
  }

  /** Sends it between two good messages, which must leave, and returns its record. */
  private static JsonNode rejectedAlone(AmqpMessage bad, String body) {
    Inbox inbox = sandbox.broker().inbox("#");
    String id = UUID.randomUUID().toString();

    sandbox
        .broker()
        .publish(
            AmqpMessage.to("mixed").id("before" + id),
            bad.id(id).body(body),
            AmqpMessage.to("mixed").id("after" + id));

    JsonNode record = sandbox.api().awaitByMessageId(id, "rejected");
    assertThat(inbox.await(2))
        .extracting(Arrival::messageId)
        .containsExactly("before" + id, "after" + id);
    assertThat(record.path("reason").asText()).isNotBlank();
    Response payload =
        sandbox.api().request().get("/messages/{id}/payload", record.path("id").asText());
    assertThat(payload.asByteArray()).isEqualTo(body.getBytes(UTF_8));
    return record;
  }

  private static JsonNode refused(Object request) {
    String count = "SELECT count(*) FROM scheduled_message";
    long before = sandbox.database().number(count);
    JsonNode problem = problem(sandbox.api().request(request).post("/messages"));
    assertThat(sandbox.database().number(count)).isEqualTo(before);
    return problem;
  }

  private static JsonNode problem(Response response) {
    assertThat(response.statusCode()).as(response.asString()).isBetween(400, 499);
    assertThat(response.contentType()).startsWith("application/problem+json");
    JsonNode problem = expect(response.statusCode(), response);
    assertThat(problem.path("type").asText()).startsWith("urn:embargo:problem:");
    assertThat(problem.path("status").asInt()).isEqualTo(response.statusCode());
    assertThat(problem.path("title").asText()).isNotBlank();
    assertThat(problem.path("detail").asText()).isNotBlank();
    return problem;
  }
}
