package dev.embargo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Api;
import dev.embargo.harness.Arrival;
import dev.embargo.harness.Broker;
import dev.embargo.harness.Http;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Replica;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** One deployment on several virtual hosts, and several deployments on one database. */
class VirtualHostsIT {
  private static final String SECOND = "second_" + ProcessHandle.current().pid();
  private static Broker second;

  @RegisterExtension
  static final Sandbox sandbox =
      Sandbox.withService(service -> {
        second = new Broker(SECOND);
        return service
            .env("EMBARGO_VIRTUAL_HOSTS", SECOND + ", missing")
            .env("EMBARGO_SOURCES_FEED_EXCHANGE", "amq.topic")
            .env("EMBARGO_SOURCES_FEED_VHOST", SECOND)
            .withToken("desk", "operator")
            .withToken("tied", "operator")
            .env("EMBARGO_TOKENS_TIED_VHOST", SECOND);
      });

  private final Broker first = sandbox.broker();
  private final Http http = sandbox.http().with(Replica.secretOf("desk"));
  private final Http tied = sandbox.http().with(Replica.secretOf("tied"));

  @BeforeEach
  void awaitTheSecondHost() {
    second.awaitConsumer("embargo.source.feed");
  }

  @AfterAll
  static void dropTheSecondHost() {
    second.drop();
  }

  @Test
  void messagesDuplicatesAndKeysStayOnTheirHostWhileAnotherIsDown() {
    List<Inbox> inboxes = List.of(first.inbox("own.*"), second.inbox("own.*"));
    String stuck = http.schedule(RestMessage.to("own.rest").with("vhost", "missing"));
    AmqpMessage same = AmqpMessage.to("own.amqp").id("same");
    AmqpMessage keyed =
        AmqpMessage.to("own.amqp").header("x-schedule-key", "k").header("x-delay", "1h");

    first.publish(keyed.id("first"), same);
    second.publish(
        keyed.id("second"), same, AmqpMessage.to("own.source").via("amq.topic").id("source"));
    http.schedule(RestMessage.to("own.rest").id("rest").with("vhost", SECOND));
    inboxes.get(0).await("same");
    inboxes.get(1).awaitAll(Set.of("same", "source", "rest"));
    http.delete("/keys/k").expect(200);
    http.post("/messages/release", Map.of("filter", Map.of("key", "k"))).expect(200);

    inboxes.get(1).await("second");
    assertThat(inboxes.get(0).messageIds()).containsExactly("same");
    assertThat(inboxes.get(1).messageIds()).hasSize(4);
    assertThat(http.state(stuck)).isEqualTo("scheduled");
    assertThat(
            Api.expect(200, sandbox.api().root().get("/q/health/ready"))
                .findValue("broker")
                .asText())
        .contains("on virtual host missing")
        .doesNotContain(SECOND);
  }

  @Test
  void rulesSchedulesAndNoticesBelongToOneHost() {
    List<Inbox> inboxes = List.of(first.inbox("tick"), second.inbox("tick"));
    List<Inbox> notices =
        List.of(first.inbox("embargo.events", "#"), second.inbox("embargo.events", "#"));
    http.put("/destinations?routingKey=tick", Map.of("paused", true)).expect(200);
    for (Http caller : List.of(http, tied)) {
      caller
          .put("/schedules/tick", Map.of("every", "1s", "message", RestMessage.to("tick")))
          .expect(201);
    }

    inboxes.get(1).await(2);
    assertThat(inboxes.get(0).arrivals()).isEmpty();
    assertThat(tied.get("/destinations").expect(200).required("items")).isEmpty();
    JsonNode page = http.get("/schedules?limit=1").expect(200);
    assertThat(
            List.of(
                page, http.get("/schedules?cursor=" + page.required("next").asText()).expect(200)))
        .flatMap(one -> one.findValuesAsText("vhost"))
        .containsExactlyInAnyOrder(first.virtualHost(), SECOND);
    http.delete("/schedules/tick").expect(200);
    http.delete("/schedules/tick?vhost=" + SECOND).expect(200);

    tied.delete("/messages/" + tied.schedule(RestMessage.to("tick").id("theirs").waiting()))
        .expect(200);
    http.delete("/messages/" + http.schedule(RestMessage.to("tick").id("ours").waiting()))
        .expect(200);
    Wait.until(
        "both notices",
        () -> texts(notices.get(0)).contains("ours") && texts(notices.get(1)).contains("theirs"));
    assertThat(texts(notices.get(0))).doesNotContain("theirs");
  }

  @Test
  void aTokenThatIsTiedToAHostSeesAndTouchesNoOther() {
    RestMessage message = RestMessage.to("unbound").with("tenant", "tied");
    String foreign = http.schedule(message);
    for (String key : List.of("cursor-a", "cursor-c")) {
      tied.schedule(RestMessage.to("any").waiting().key(key));
    }
    http.schedule(RestMessage.to("any").waiting().key("cursor-b"));
    String cursor =
        tied.get("/messages?keyPrefix=cursor-&limit=1").expect(200).required("next").asText();
    assertThat(new String(Base64.getUrlDecoder().decode(cursor), UTF_8)).startsWith("cursor-c");
    String own = tied.schedule(message.waiting());
    Wait.until(
        "a refusal",
        () -> !http.get("/problems?tenant=tied").expect(200).required("items").isEmpty());

    tied.get("/messages/" + foreign).expect(404);
    tied.delete("/messages/" + foreign).expect(404);
    tied.post("/messages", message.with("vhost", first.virtualHost())).expect(403);
    assertThat(tied.get("/messages?tenant=tied").expect(200).findValuesAsText("id"))
        .containsExactly(own);
    assertThat(tied.get("/stats?tenant=tied").expect(200).at("/counts/scheduled").asInt()).isOne();
    assertThat(http.get("/stats?tenant=tied").expect(200).at("/counts/scheduled").asInt())
        .isEqualTo(2);
    assertThat(tied.get("/problems?tenant=tied").expect(200).required("items")).isEmpty();
    assertThat(tied.get("/me").expect(200).required("vhosts"))
        .map(JsonNode::asText)
        .containsExactly(SECOND);
    assertThat(http.get("/messages?tenant=tied&vhost=" + SECOND).expect(200).findValuesAsText("id"))
        .containsExactly(own);
    assertThat(
            http.post("/messages", message.with("vhost", "unserved"))
                .expect(400)
                .path("field")
                .asText())
        .isEqualTo("vhost");
  }

  @Test
  void aDeploymentWithAnotherPrefixOnTheSameDatabaseReleasesOnlyItsOwn() {
    http.schedule(RestMessage.to("shared").waiting());
    Replica other = sandbox.newReplica().env("EMBARGO_PREFIX", "other").start();
    first.awaitConsumer("other.intake");
    Inbox ours = first.inbox("shared");
    Inbox theirs = first.inbox("other.outbound", "shared");
    Http otherHttp = new Http(other.url());
    RestMessage message = RestMessage.to("shared").key("shared");
    String waiting = otherHttp.schedule(message.id("theirs").with("delay", "1h"));

    other.stop();
    http.post("/messages/" + waiting + "/release").expect(200);
    http.schedule(message.id("ours"));

    ours.await("ours");
    assertThat(http.state(waiting)).isEqualTo("scheduled");
    other.start();
    assertThat(theirs.awaitOne().messageId()).isEqualTo("theirs");
    assertThat(other.log()).contains("with prefix embargo, which this deployment does not serve");
  }

  private static String texts(Inbox inbox) {
    return inbox.arrivals().stream().map(Arrival::text).collect(Collectors.joining());
  }
}
