package dev.embargo.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Http;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Replica;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import dev.embargo.message.TopicPattern;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Today's service opens the databases that earlier versions have left. */
class StoredDatabasesIT {
  static final Path FOLDER = Path.of("src/test/resources/stored");
  static final Instant FAR_AHEAD = Instant.parse("2100-01-01T00:00:00Z");
  static final RestMessage DELIVERED = RestMessage.to("stored").id("delivered").body("delivered");
  static final AmqpMessage WAITING =
      AmqpMessage.to("stored")
          .id("waiting")
          .body(new byte[] {0, -1, 2})
          .header("int16", (short) 7)
          .visibleFrom(FAR_AHEAD);

  /** The rules that were stored for these must go on naming one key each. */
  private static final List<String> LIKE_PATTERNS = List.of("#", "\\#", "*.*.a*.#");

  @RegisterExtension static final Sandbox sandbox = Sandbox.withoutService();

  @ParameterizedTest
  @ValueSource(strings = "v1")
  void aStoredDatabaseOpensWholeAndGoesOnWorking(String name) throws IOException {
    load(name);
    sandbox
        .database()
        .execute(
            "insert into destination_rule (exchange, routing_key, paused, unroutable_ok, holding) select 'embargo.outbound', unnest(?::text[]), true, false, true",
            (Object) LIKE_PATTERNS.toArray(String[]::new));
    // Or the records that ended long ago would be purged.
    Replica service = sandbox.newReplica().env("EMBARGO_RETENTION", "36500d").start();
    Http http = new Http(service.url());
    JsonNode replies = new ObjectMapper().readTree(FOLDER.resolve(name + ".json").toFile());

    for (String key : LIKE_PATTERNS) {
      String escaped = URLEncoder.encode(TopicPattern.escape(key), UTF_8);
      http.send("DELETE", "/destinations?routingKey=" + escaped, null, "If-Match", "*").expect(200);
    }

    Map<String, String> ids = new HashMap<>();
    Map<String, Integer> counts = new HashMap<>();
    for (Map.Entry<String, JsonNode> reply : replies.properties()) {
      JsonNode then = reply.getValue();
      assertHolds(reply.getKey(), http.get(reply.getKey()).expect(200), then);
      if (then.has("state")) {
        ids.put(then.get("messageId").asText(), then.get("id").asText());
        counts.merge(then.get("state").asText(), 1, Integer::sum);
      }
    }
    assertThat(counts).hasSize(7);
    assertHolds(
        "counts",
        http.get("/stats").expect(200).get("counts"),
        new ObjectMapper().valueToTree(counts));

    assertThat(http.post("/messages", DELIVERED).expect(200).get("id").asText())
        .isEqualTo(ids.get("delivered"));
    RestMessage outdated =
        RestMessage.to("stored").key("cart").with("tenant", "shop").with("version", 4);
    assertThat(http.post("/messages", outdated).expect(200).get("id").asText())
        .isEqualTo(ids.get("edited"));
    assertThatAllCanStillLeave(http, ids);
  }

  @Test
  void theSentencesOfTheFirstSchemaBecomeCodesAndEveryKindOfTimerLeaves() throws IOException {
    load("v1");
    String refused = "Its retries ran out. The broker did not take it: ";
    List<List<String>> endings =
        List.of(
            List.of("failed", refused + "NOT_FOUND - no exchange 'x' in vhost '/'.", "no-exchange"),
            List.of("failed", refused + "ACCESS_REFUSED - write access refused.", "access-refused"),
            List.of(
                "failed",
                refused + "a queue refused it (basic.nack), as a full one does.",
                "queue-refused"),
            List.of(
                "rejected",
                "body is over the limit of 9 bytes (embargo.limits.body); the whole message is in queue embargo.parked.",
                "parked"),
            List.of(
                "rejected",
                "headers is over the limit of 16 levels of nesting (embargo.limits.nesting).",
                "over-limit"),
            List.of("rejected", "exchange leads back into Embargo, which would be a loop.", "loop"),
            List.of(
                "expired",
                "It could not leave on time, and its schedule does not send it later.",
                "missed"),
            List.of(
                "cancelled",
                "Cancelled by AMQP after it had been due, so a copy may already have left.",
                "cancelled"));
    String copy =
        """
        insert into scheduled_message (id, fingerprint_high, fingerprint_low, accepted_at, starts_at, valid, way_in,
          source, tenant, key, exchange, routing_key, message_id, envelope, body)
        select ?, ?, 0, accepted_at, accepted_at, true, ?, source, tenant, ?, exchange, routing_key, message_id, envelope, body
        from scheduled_message where message_id = 'held' limit 1\
        """;
    for (int id = 1; id <= endings.size(); id++) {
      sandbox.database().execute(copy, id, id, "AMQP", "ended" + id);
      sandbox
          .database()
          .execute(
              "insert into outcome (id, ended_at, attempts, state, tenant, reason) values (?, 0, 0, ?, '', ?)",
              id,
              endings.get(id - 1).get(0),
              endings.get(id - 1).get(1));
    }
    Map<Integer, String> waysIn = Map.of(101, "AMQP", 102, "outbox gone", 103, "REST (desk)");
    waysIn.forEach((id, wayIn) -> {
      sandbox.database().execute(copy, id, id, wayIn, "waiting" + id);
      sandbox
          .database()
          .execute(
              "insert into timer (id, due_at, lane, destination, size, keyed, closing, tenant, attempts, reason) select ?, due_at, lane, destination, size, true, false, '', 1, 'no queue is bound' from timer where lane = 1000 limit 1",
              id);
    });

    Replica service = sandbox.newReplica().env("EMBARGO_RETENTION", "36500d").start();
    Http http = new Http(service.url());

    for (int id = 1; id <= endings.size(); id++) {
      assertThat(service.api().get("" + id).path("code").asText())
          .isEqualTo(endings.get(id - 1).get(2));
    }
    assertThat(service.api().get("" + endings.size()).path("mayHaveLeft").asBoolean()).isTrue();
    assertThat(service.api().get("101").path("code").asText()).isEqualTo("unroutable");
    Inbox inbox = sandbox.broker().inbox("paused");
    http.delete("/destinations?routingKey=paused").expect(200);
    inbox.await(1 + waysIn.size());
  }

  private static void load(String name) throws IOException {
    sandbox.database().execute("drop schema public cascade; create schema public");
    sandbox.database().execute(Files.readString(FOLDER.resolve(name + ".sql")));
  }

  private static void assertThatAllCanStillLeave(Http http, Map<String, String> ids) {
    Inbox inbox = sandbox.broker().inbox("#");
    http.post("/messages/" + ids.get("waiting") + "/release").expect(200);
    http.post("/messages/" + ids.get("edited") + "/release").expect(200);
    http.post("/messages/" + ids.get("failed") + "/retry").expect(200);
    http.delete("/keys/story").expect(200);
    http.schedule(RestMessage.to("stored").id("new"));
    inbox.awaitAll(Set.of("waiting", "edited", "failed", "closing:close", "new"));
    assertThat(http.state(ids.get("held"))).isEqualTo("scheduled");
    http.delete("/destinations?routingKey=paused").expect(200);

    assertThat(inbox.await("held").text()).isEqualTo("held");
    assertThat(inbox.await("edited").text()).isEqualTo("second thoughts");
    assertThat(inbox.await("waiting").body()).containsExactly(0, -1, 2);
    assertThat(inbox.await("waiting").properties().getHeaders()).containsEntry("int16", (short) 7);
    assertThat(inbox.arrivals()).hasSize(6);
  }

  /** A later version may say more, but nothing else. */
  private static void assertHolds(String path, JsonNode now, JsonNode then) {
    if (then.isObject()) {
      then.properties()
          .forEach(f -> assertHolds(path + "/" + f.getKey(), now.path(f.getKey()), f.getValue()));
    } else if (then.isArray()) {
      assertThat(now).as(path).hasSameSizeAs(then);
      IntStream.range(0, then.size())
          .forEach(i -> assertHolds(path + "/" + i, now.get(i), then.get(i)));
    } else {
      assertThat(now.toString()).as(path).isEqualTo(then.toString());
    }
  }
}
