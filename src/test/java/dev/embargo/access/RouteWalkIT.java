package dev.embargo.access;

import static dev.embargo.access.Role.OPERATOR;
import static dev.embargo.access.Role.PRODUCER;
import static dev.embargo.access.Role.VIEWER;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Api;
import dev.embargo.harness.Arrival;
import dev.embargo.harness.Http;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Replica;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every route, with no token, with each role and with the token of another tenant. */
class RouteWalkIT {
  /** In every body, header value and offending value. */
  private static final String CONTENT = "canary";

  /** In every name that the tenant acme gives its messages. */
  private static final String ACMES = "acmes-";

  @RegisterExtension
  static final Sandbox sandbox =
      Sandbox.withService(replica ->
          replica
              .withToken(PRODUCER, PRODUCER)
              .withToken(VIEWER, VIEWER)
              .withToken(OPERATOR, OPERATOR)
              .withToken("acme", "Producer, viewer")
              .env("EMBARGO_TOKENS_ACME_TENANT", "acme")
              .withToken("other_ops", OPERATOR)
              .env("EMBARGO_TOKENS_OTHER_OPS_SECRET", Replica.secretOf("other_ops") + "\n")
              .env("EMBARGO_TOKENS_OTHER_OPS_TENANT", "other"));

  private final Http operator = as(OPERATOR);
  private final Http foreigner = as("other_ops");

  @AfterEach
  void theLogHoldsNoContentAndNoSecret() {
    assertThat(sandbox.service().log())
        .doesNotContain(CONTENT, Replica.secretOf(""), System.getenv("PGPASSWORD"));
  }

  @Test
  void theWalkHasEveryRouteOfTheOpenApiDocumentWhichSaysHowToLogIn() {
    JsonNode document = Api.expect(200, sandbox.api().root().get("/q/openapi?format=json"));
    Set<String> described = new TreeSet<>();
    for (var path : document.required("paths").properties()) {
      for (var operation : path.getValue().properties()) {
        String method = operation.getKey().toUpperCase(Locale.ROOT);
        String route = Route.shape(method + " " + path.getKey().replace("/api/v1", ""));
        described.add(route);
        assertThat(operation.getValue().at("/security/0").has("token"))
            .as("%s asks for a token", route)
            .isEqualTo(!route.equals("GET /login"));
      }
    }

    assertThat(Route.ALL.stream().map(route -> Route.shape(route.request())).distinct())
        .containsExactlyInAnyOrderElementsOf(described);
    assertThat(document.at("/components/securitySchemes/token/scheme").asText())
        .isEqualTo("bearer");
  }

  @ParameterizedTest
  @FieldSource("dev.embargo.access.Route#ALL")
  void aRouteAnswersOnlyItsRolesAndShowsAnotherTenantNothing(Route route) {
    Map<String, String> names = storeForAcme();
    List<JsonNode> before = stored(names);
    boolean open = route.roles().equals(Route.PUBLIC);
    for (Http stranger : List.of(sandbox.http(), as("nobody"))) {
      JsonNode reply = call(stranger, route, names).expect(open ? route.status() : 401);
      assertThat(reply.path("type").asText()).endsWith(open ? "" : ":unauthorized");
    }
    for (String role : Role.ALL) {
      if (!open && !route.roles().contains(role)) {
        assertThat(call(as(role), route, names).expect(403).path("type").asText())
            .endsWith(":forbidden");
      }
    }
    JsonNode foreign = call(foreigner, route, names).expect(route.foreign());
    assertThat(foreign.toString()).doesNotContain(CONTENT, ACMES);
    assertThat(foreign.path("matched").asInt()).isZero();
    assertThat(stored(names)).isEqualTo(before);

    for (String role : route.roles()) {
      Map<String, String> fresh = route.request().startsWith("GET") ? names : storeForAcme();
      JsonNode reply = call(as(role), route, fresh).expect(route.status());
      if (!role.equals(OPERATOR)) {
        assertThat(reply.toString()).as("what a %s gets", role).doesNotContain(CONTENT);
      }
    }
  }

  @Test
  void onlyAnOperatorReadsContent() {
    Map<String, String> names = storeForAcme();
    String waiting = "/messages/" + names.get("id");
    RestMessage wrong = RestMessage.to("walk").with("delay", CONTENT);

    assertThat(operator.get(waiting + "/payload").expect(200).asText()).isEqualTo(CONTENT);
    assertThat(operator.get(waiting).body().at("/headers/note").asText()).isEqualTo(CONTENT);
    assertThat(operator.get("/messages/" + names.get("rejected")).body().path("value").asText())
        .isEqualTo(CONTENT);
    assertThat(operator.post("/messages", wrong).expect(400).toString()).contains(CONTENT);
    assertThat(as(VIEWER).get(waiting).body().path("headerTypes").has("note")).isTrue();
    assertThat(as(PRODUCER).post("/messages", wrong).expect(400).toString())
        .contains("delay")
        .doesNotContain(CONTENT);
    assertThat(as(PRODUCER).post("/messages/batch", List.of(wrong)).expect(200).toString())
        .contains("delay")
        .doesNotContain(CONTENT);
  }

  @Test
  void aTenantsTokenLabelsWhatItSchedulesAndCountsOnlyThat() {
    Map<String, String> names = storeForAcme();
    String key = "used-by-both";
    RestMessage message = RestMessage.to("walk").waiting();
    names.put("id", as("acme").schedule(message.key(key)));
    List<JsonNode> before = stored(names);

    foreigner.delete("/schedules/" + names.get("key")).expect(404);
    foreigner.get("/keys/" + key).expect(404);
    foreigner.delete("/keys/" + key).expect(404);
    foreigner.post("/messages", message.with("headers", Map.of("X-Tenant", "acme"))).expect(400);
    foreigner
        .post("/messages", message.with("headers", Map.of("x-schedule-cancel", key)))
        .expect(404);
    String own = foreigner.schedule(message.key(key));

    assertThat(stored(names)).isEqualTo(before);
    assertThat(foreigner.get("/messages").body().findValuesAsText("tenant"))
        .containsExactly("other");
    assertThat(foreigner.get("/stats").body().at("/counts/scheduled").asInt()).isOne();
    assertThat(foreigner.get("/stats").body().at("/counts/rejected").asInt()).isZero();
    assertThat(foreigner.get("/forecast").body().findValuesAsText("count"))
        .filteredOn(count -> !count.equals("0"))
        .containsExactly("1");
    assertThat(as("acme").get("/keys/" + key).expect(200).path("id").asText())
        .isEqualTo(names.get("id"));
    as("acme").patch("/messages/" + names.get("id"), Map.of("tenant", "other")).expect(400);
    as("acme").delete("/messages/" + own).expect(404);
    assertThat(foreigner.get("/me").expect(200).path("name").asText()).isEqualTo("other-ops");
  }

  @Test
  void aTokenSaysWhoseItIsAndTheHistoryRecordsThat() {
    String id = as("acme").schedule(RestMessage.to("walk").waiting());

    assertThat(sandbox.http().get("/login").expect(200)).hasToString("{\"mode\":\"token\"}");
    assertThat(as("acme").get("/me").expect(200))
        .hasToString(
            "{\"name\":\"acme\",\"roles\":[\"producer\",\"viewer\"],\"tenant\":\"acme\",\"vhosts\":[\"%s\"]}",
            sandbox.broker().virtualHost());
    assertThat(operator.get("/messages/" + id).body().at("/history/0/by").asText())
        .isEqualTo("REST (acme)");
    assertThat(sandbox.api().request().get("/me").header("WWW-Authenticate")).isEqualTo("Bearer");
    assertThat(sandbox.service().log()).doesNotContain("OIDC", "WARN");
  }

  @Test
  void noticesAndReasonsHoldNoContent() {
    Inbox notices = sandbox.broker().inbox("embargo.events", "#");
    AmqpMessage secret = AmqpMessage.to("told").body(CONTENT).header("note", CONTENT);
    List<AmqpMessage> unfit =
        List.of(
            secret.header("x-visible-from", CONTENT),
            secret.header("x-visible-from", "2030-01-01T00:00:00[" + CONTENT + "]"),
            secret.header("x-visible-zone", CONTENT),
            secret.header("x-visible-form", CONTENT),
            secret.header("x-delay", CONTENT),
            secret.header("x_delay", CONTENT),
            secret.header("x-schedule-version", CONTENT),
            secret.header("x-schedule-conflict", CONTENT),
            secret.body("{\"" + CONTENT + "\": " + CONTENT),
            secret.body("{\"visibility\": {\"from\": \"" + CONTENT + "\"}}"),
            secret.body("{\"visibility\": {\"from\": [\"" + CONTENT + "\"]}}"),
            secret.visibleTo(Wait.inSeconds(-1)));

    sandbox.broker().publish(unfit);

    Wait.until("every notice", () -> text(notices).split("\"told\"", -1).length > unfit.size());
    assertThat(text(notices)).doesNotContain(CONTENT);
    List<String> ids = as(VIEWER).get("/messages?routingKey=told").body().findValuesAsText("id");
    assertThat(ids).hasSameSizeAs(unfit);
    for (String id : ids) {
      assertThat(as(VIEWER).get("/messages/" + id).expect(200).toString()).doesNotContain(CONTENT);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"/", "/q/health", "/q/metrics", "/q/openapi", "/q/swagger-ui/"})
  void whatIsPublicHoldsNoSecret(String path) {
    storeForAcme();

    assertThat(sandbox.api().root().get(path).then().statusCode(200).extract().asString())
        .doesNotContain(CONTENT, ACMES, Replica.secretOf(""), System.getenv("PGPASSWORD"));
  }

  private static String text(Inbox notices) {
    return notices.arrivals().stream().map(Arrival::text).toList().toString();
  }

  private static Http as(String token) {
    return sandbox.http().with(Replica.secretOf(token));
  }

  private Map<String, String> storeForAcme() {
    String name = ACMES + UUID.randomUUID();
    Map<String, String> names = new HashMap<>(Map.of("key", name));
    sandbox
        .broker()
        .publish(
            AmqpMessage.to("walk")
                .id(name)
                .body(CONTENT)
                .headers(Map.of("x-tenant", "acme", "x-delay", CONTENT)));
    names.put(
        "id",
        as("acme")
            .schedule(
                RestMessage.to("walk")
                    .waiting()
                    .key(name)
                    .body('"' + CONTENT + '"')
                    .with("headers", Map.of("note", CONTENT))));
    Map<String, Object> schedule =
        Map.of("every", "1h", "message", RestMessage.to("walk").body(CONTENT));
    as("acme").put("/schedules/" + name, schedule).expect(201);
    Wait.until(
        "the rejected message",
        () -> {
          JsonNode page = operator.get("/messages?messageId=" + name).expect(200);
          names.put("rejected", page.at("/items/0/id").asText());
          return !page.path("items").isEmpty();
        });
    return names;
  }

  private List<JsonNode> stored(Map<String, String> names) {
    return List.of(
        operator.get("/schedules/" + names.get("key") + "?tenant=acme").expect(200),
        detail(names.get("id")),
        detail(names.get("rejected")));
  }

  /** Without the readings that this very call leaves in the history. */
  private JsonNode detail(String id) {
    JsonNode detail = operator.get("/messages/" + id).expect(200);
    ((ArrayNode) detail.required("history"))
        .removeIf(entry ->
            entry.path("event").asText().equals("read")
                && entry.path("by").asText().equals(OPERATOR));
    return detail;
  }

  private static Http.Reply call(Http caller, Route route, Map<String, String> names) {
    String[] request = filledIn(route.request(), names).split(" ", 2);
    RawValue body =
        route.body() == null
            ? null
            : new RawValue(filledIn(route.body(), names).replace('\'', '"'));
    return caller.send(request[0], request[1], body);
  }

  private static String filledIn(String text, Map<String, String> names) {
    for (var name : names.entrySet()) {
      text = text.replace("{" + name.getKey() + "}", name.getValue());
    }
    return text;
  }
}
