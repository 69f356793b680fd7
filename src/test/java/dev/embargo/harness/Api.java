package dev.embargo.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import io.restassured.RestAssured;
import io.restassured.config.HttpClientConfig;
import io.restassured.config.RestAssuredConfig;
import io.restassured.http.ContentType;
import io.restassured.response.Response;
import io.restassured.specification.RequestSpecification;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The HTTP side of one replica. A body is a String of JSON, or maps, lists and instants. */
public record Api(String url) {
  static final ObjectMapper JSON =
      new ObjectMapper()
          .registerModule(new JavaTimeModule())
          .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS);
  private static final RestAssuredConfig CONFIG =
      RestAssuredConfig.config()
          .httpClient(
              HttpClientConfig.httpClientConfig()
                  .setParam("http.socket.timeout", (int) Wait.PATIENCE.toMillis()));

  /** A request to a path from the server's root, such as /q/health. */
  public RequestSpecification root() {
    return RestAssured.given().config(CONFIG).baseUri(url);
  }

  /** A request to a path under /api/v1. */
  public RequestSpecification request() {
    return root().basePath("/api/v1");
  }

  public RequestSpecification request(Object body) {
    String text =
        body instanceof String given ? given : Unchecked.get(() -> JSON.writeValueAsString(body));
    return request().contentType(ContentType.JSON).body(text);
  }

  /** Checks the status and parses the body. */
  public static JsonNode expect(int status, Response response) {
    String body = response.asString();
    assertThat(response.statusCode()).as("status of %.2000s", body).isEqualTo(status);
    return Unchecked.get(() -> JSON.readTree(response.asByteArray()));
  }

  /** Schedules a new message and returns its id. */
  public String schedule(Object message) {
    return expect(201, request(message).post("/messages")).required("id").asText();
  }

  public JsonNode get(String id) {
    return new Http(url).get("/messages/" + id).expect(200);
  }

  /** Every record that matches, from all pages. */
  public List<JsonNode> list(Map<String, ?> filter) {
    Map<String, Object> query = new HashMap<>(filter);
    query.putIfAbsent("limit", 1000);
    List<JsonNode> records = new ArrayList<>();
    while (true) {
      JsonNode page = new Http(url).get("/messages?" + encoded(query)).expect(200);
      page.required("items").forEach(records::add);
      if (!page.hasNonNull("next")) {
        return records;
      }
      query.put("cursor", page.get("next").asText());
    }
  }

  private static String encoded(Map<String, Object> query) {
    return query.entrySet().stream()
        .map(one -> one.getKey() + "=" + URLEncoder.encode(one.getValue().toString(), UTF_8))
        .collect(Collectors.joining("&"));
  }

  /** Waits until the message is in the state, and returns its record. */
  public JsonNode await(String id, String state) {
    Wait.untilAsserted(() -> assertState(get(id), state));
    return get(id);
  }

  /** The same for the one message with this message_id, which is all that a producer knows. */
  public JsonNode awaitByMessageId(String messageId, String state) {
    Map<String, String> filter = Map.of("messageId", messageId);
    Wait.until("a record of " + messageId, () -> !list(filter).isEmpty());
    List<JsonNode> records = list(filter);
    assertThat(records).hasSize(1);
    return await(records.get(0).required("id").asText(), state);
  }

  private static void assertState(JsonNode record, String state) {
    String actual = record.required("state").asText();
    assertThat(actual).as("state of %s", record).isEqualTo(state);
  }
}
