package dev.embargo.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Http;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The routes and filters that the console is built on. Each test has a tenant of its own. */
class ProblemsIT {
  /** A refused message waits until it is released, and fails on that second attempt. */
  @RegisterExtension
  static final Sandbox sandbox =
      Sandbox.withService(service ->
          service
              .env("EMBARGO_RETRY_FIRST_WAIT", "1h")
              .env("EMBARGO_RETRY_LONGEST_WAIT", "1h")
              .env("EMBARGO_RETRY_GIVE_UP_AFTER", "1h"));

  private final Http http = sandbox.http();

  @Test
  void aFloodOfOneCauseHidesNoOtherAndIsCountedUpToABound() {
    AmqpMessage message = AmqpMessage.to("flooded").header("x-tenant", "flood");
    sandbox.broker().publish(message.header("x-target-exchange", "elsewhere"));
    sandbox.broker().publish(Collections.nCopies(10_001, message.header("x-delay", "soon")));
    Wait.until("all", () -> stats("flood").at("/counts/rejected").asInt() == 10_002);

    JsonNode groups = groups("flood");

    assertThat(groups).map(group -> group.path("count").asInt()).containsExactly(10_000, 1);
    assertThat(groups.findValuesAsText("more")).containsExactly("true", "false");
    assertThat(groups.at("/0/reason").asText()).startsWith("x-delay is not a delay");
    assertThat(groups.at("/1/advice").asText()).startsWith("Add the exchange");
    assertThat(groups.findValuesAsText("routingKey")).containsExactly("flooded", "flooded");
    assertThat(groups("nobody")).isEmpty();
    assertThat(bulk("cancel", filterOf(groups.get(1), "flood")).path("changed").asInt()).isOne();
    assertThat(groups("flood")).hasSize(1);
  }

  @Test
  void ofTooManyCausesTheCommonOnesAreListed() {
    AmqpMessage message = AmqpMessage.to("varied").header("x-tenant", "varied");
    sandbox
        .broker()
        .publish(
            IntStream.range(0, 125)
                .mapToObj(i -> message.header("x-visible-" + i % 100, 1))
                .toList());
    Wait.until("all", () -> stats("varied").at("/counts/rejected").asInt() == 125);

    JsonNode problems = http.get("/problems?tenant=varied").expect(200);

    assertThat(problems.path("items"))
        .map(group -> group.path("count").asInt())
        .hasSize(25)
        .containsOnly(2);
    assertThat(problems.required("complete").asBoolean()).isFalse();
  }

  @Test
  void aGroupIsCountedByDestinationAndTheStatsCountWhatIsRetrying() {
    http.post(
        "/messages/batch",
        IntStream.range(0, 15)
            .mapToObj(i -> RestMessage.to("many." + Math.min(i, 11)).with("tenant", "many"))
            .toList());

    JsonNode group = awaitGroup("many", "scheduled", 15);

    assertThat(group.path("destinationCount").asInt()).isEqualTo(12);
    assertThat(group.path("destinations"))
        .map(share -> share.path("routingKey").asText() + " " + share.path("count"))
        .hasSize(10)
        .startsWith("many.11 4", "many.0 1");
    assertThat(stats("many").path("retrying").asInt()).isEqualTo(15);
    assertThat(stats("nobody").path("retrying").asInt()).isZero();
    bulk("cancel", filterOf(group, "many"));
  }

  @Test
  void aGroupIsReleasedUntilItFailsAndThenRetried() {
    RestMessage message = RestMessage.to("unbound").with("tenant", "stuck");
    List<String> ids = IntStream.range(0, 3).mapToObj(i -> http.schedule(message)).toList();
    String foreign = http.schedule(message.with("tenant", "stuck-too"));
    String waiting = http.schedule(message.waiting());

    JsonNode retrying = awaitGroup("stuck", "scheduled", 3);
    awaitGroup("stuck-too", "scheduled", 1);
    String byCause = "cause=" + retrying.path("cause").asText();
    assertThat(retrying.path("advice").asText()).contains("Bind a queue", "keeps trying");
    assertThat(pageByPage(byCause + "&tenant=stuck")).containsExactlyInAnyOrderElementsOf(ids);
    assertThat(pageByPage(byCause)).hasSize(4).contains(foreign);
    assertThat(bulk("release", filterOf(retrying, "stuck")).path("changed").asInt()).isEqualTo(3);

    JsonNode failed = awaitGroup("stuck", "failed", 3);
    Inbox inbox = sandbox.broker().inbox("unbound");
    bulk("retry", filterOf(failed, "stuck"));

    inbox.await(3);
    Wait.untilAsserted(
        () -> assertThat(stats("stuck").path("releasedPerSecond").asDouble()).isPositive());
    assertThat(groups("stuck")).isEmpty();
    assertThat(List.of(http.state(foreign), http.state(waiting))).containsOnly("scheduled");
    assertThat(stats("stuck-too").path("releasedPerSecond").asDouble()).isZero();
  }

  @Test
  void oneSearchFindsAnIdAKeyAMessageIdAndACorrelationId() {
    RestMessage message = RestMessage.to("found").waiting().with("tenant", "search");
    String name = http.schedule(message);
    String byKey = http.schedule(message.key(name));
    String byTwo = http.schedule(message.id(name).with("correlationId", name));
    String byCorrelation = http.schedule(message.with("correlationId", name));
    http.schedule(message.key(name + "0").id(name + "0").with("correlationId", name + "0"));

    assertThat(pageByPage("search=" + name)).containsExactly(byCorrelation, byTwo, byKey, name);
    assertThat(pageByPage("search=" + name + "&tenant=other")).isEmpty();
    assertThat(pageByPage("search=" + name + "&state=delivered")).isEmpty();
    assertThat(pageByPage("search=99999999999999999999999")).isEmpty();
  }

  @Test
  void aTimeLimitCutsAnActionIntoSlicesAndReleasingTwiceChangesNothingTwice() {
    http.put("/destinations?routingKey=sliced", Map.of("paused", true)).expect(200);
    RestMessage message = RestMessage.to("sliced").waiting().with("tenant", "sliced");
    http.post("/messages/batch", Collections.nCopies(2_250, message)).expect(200);
    Map<String, String> filter = Map.of("tenant", "sliced");
    Map<String, Object> request = new HashMap<>(Map.of("filter", filter, "timeLimit", "1ms"));

    List<Integer> changed = new ArrayList<>();
    do {
      JsonNode slice = http.post("/messages/release", request).expect(200);
      changed.add(slice.path("changed").asInt());
      request.put("cursor", slice.path("next").textValue());
    } while (request.get("cursor") != null);

    assertThat(changed).containsExactly(1_000, 1_000, 250);
    assertThat(stats("sliced").at("/overdue/count").asInt()).isEqualTo(2_250);
    assertThat(bulk("release", filter).path("changed").asInt()).isZero();
  }

  @Test
  void aWrongCauseOrTimeLimitIsNamed() {
    assertThat(http.get("/messages?cause=broken").expect(400).path("field").asText())
        .isEqualTo("cause");
    for (String limit : List.of("0", "16s", "soon")) {
      Object request = Map.of("filter", Map.of("key", "none"), "timeLimit", limit);
      assertThat(http.post("/messages/cancel", request).expect(400).path("field").asText())
          .isEqualTo("timeLimit");
    }
  }

  private JsonNode stats(String tenant) {
    return http.get("/stats?tenant=" + tenant).expect(200);
  }

  private JsonNode groups(String tenant) {
    return http.get("/problems?tenant=" + tenant).expect(200).required("items");
  }

  private JsonNode awaitGroup(String tenant, String state, int count) {
    Wait.untilAsserted(() ->
        assertThat(groups(tenant))
            .map(group -> group.path("count").asInt() + " " + group.path("state").asText())
            .containsExactly(count + " " + state));
    return groups(tenant).get(0);
  }

  private static Map<String, String> filterOf(JsonNode group, String tenant) {
    return Map.of(
        "state", group.path("state").asText(),
        "cause", group.path("cause").asText(),
        "tenant", tenant);
  }

  private JsonNode bulk(String action, Map<String, String> filter) {
    return http.post("/messages/" + action, Map.of("filter", filter)).expect(200);
  }

  private List<String> pageByPage(String filter) {
    List<String> ids = new ArrayList<>();
    String cursor = "";
    while (cursor != null) {
      JsonNode page = http.get("/messages?limit=1&" + filter + cursor).expect(200);
      ids.addAll(page.findValuesAsText("id"));
      cursor = page.hasNonNull("next") ? "&cursor=" + page.get("next").asText() : null;
    }
    return ids;
  }
}
