package dev.embargo.store.sealing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Api;
import dev.embargo.harness.Arrival;
import dev.embargo.harness.Fault;
import dev.embargo.harness.Http;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Replica;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** One database is filled in the clear, sealed, rotated to a second key and read back. */
class SealedIT {
  private static final String KEYS = "EMBARGO_ENCRYPTION_KEYS";
  private static final String FIRST = "a1".repeat(32);
  private static final String SECOND = "b2".repeat(32);
  private static final String SECRET = "the-winner-is-";
  private static final String LONG_BODY = (SECRET + "long ").repeat(70_000);
  private static final Instant START = Wait.inSeconds(3600);

  @RegisterExtension static final Sandbox sandbox = Sandbox.withoutService();

  private Http http;

  @Test
  void noSecretIsInADumpAndNothingIsLostOrRepeatedAsTheKeysChange() {
    Replica service = sandbox.newReplica().start();
    Inbox inbox = sandbox.broker().inbox("news");
    http = new Http(service.url());
    List<String> before = fill("before");
    List<String> plainDigests = digests();
    assertThat(dump()).contains(SECRET, hex(SECRET));

    // This one keeps running without the key, which must fail no message.
    Replica sealing = sandbox.newReplica().env(KEYS, FIRST).start();
    http = new Http(sealing.url());
    Wait.until(
        "the other to be noticed",
        () -> sealing.log().contains("while replicas run with first key none"));
    assertThat(sandbox.database().column("select distinct sealed_with from scheduled_message"))
        .containsExactly("0");
    http.patch("/messages/" + before.get(3), Map.of("headers", Map.of("more", SECRET + "edit")))
        .expect(200);
    sealing.stop();
    sandbox
        .database()
        .execute("update timer set due_at = embargo_now() where id = " + before.get(3));
    Wait.until(
        "the key to be missed", () -> service.log().contains("Another replica seals with key"));
    new Http(service.url()).get("/messages/" + before.get(3)).expect(503);
    assertThat(sandbox.database().number("select attempts from timer where id = " + before.get(3)))
        .isZero();
    service.kill();
    sealing.start();
    assertThat(inbox.awaitOne().text()).isEqualTo(SECRET + "held");
    awaitResealing();

    List<String> after = fill("after");
    assertThat(dump()).doesNotContain(SECRET, hex(SECRET));
    assertThat(digests()).doesNotContainAnyElementsOf(plainDigests);
    assertRepeatsAreRecognised("before", before);
    String firstId = http.get("/encryption").expect(200).required("encrypting").asText();
    sealing.stop();

    assertThat(sealing.env(KEYS, SECOND).launch().awaitExit()).isNotZero();
    assertThat(sealing.log())
        .contains("(EMBARGO_ENCRYPTION_KEYS) lacks the key with id " + firstId)
        .doesNotContain(FIRST, SECOND);

    // Takes the place of another row's body, to which it is not bound.
    sandbox
        .database()
        .execute(
            "update scheduled_message set body = (select body from scheduled_message where id = %s) where id = %s"
                .formatted(after.get(0), after.get(3)));
    try (Fault notYetMoved =
        sandbox.database().hold("select from scheduled_message for key share")) {
      sealing.env(KEYS, SECOND + ", " + FIRST).start();
      assertThat(http.get("/encryption").expect(200).at("/others/0/key").asText())
          .isEqualTo(firstId);
      assertRepeatsAreRecognised("after", after);
    }
    http.patch("/messages/" + after.get(2), Map.of("headers", Map.of("more", SECRET + "edit")))
        .expect(200);
    awaitResealing();
    assertThat(
            sandbox
                .database()
                .column(
                    "select distinct sealed_with from scheduled_message where id <> "
                        + after.get(3)))
        .hasSize(1);
    assertThat(dump()).doesNotContain(SECRET, hex(SECRET));
    assertRepeatsAreRecognised("before", before);
    assertRepeatsAreRecognised("after", after);
    assertThat(sealing.api().request().get("/export?messageId=before-rejected").asString())
        .contains('"' + SECRET + "value");
    assertReadable(sealing, inbox, "before", before);
    assertReadable(sealing, inbox, "after", after);

    http.get("/messages/" + after.get(3) + "/payload").expect(409);
    http.post("/messages/" + after.get(3) + "/release").expect(200);
    assertThat(sealing.api().await(after.get(3), "failed").required("code").asText())
        .isEqualTo("undecodable");
    http.delete("/messages/" + after.get(3)).expect(200);
    assertThat(inbox.arrivals()).hasSize(7);
    assertThat(sealing.log()).doesNotContain(SECRET);
  }

  private static RestMessage message(String id, String body) {
    return RestMessage.to("news")
        .id(id)
        .body(body)
        .visibleFrom(START)
        .with("headers", Map.of("note", SECRET + "header"));
  }

  private static List<RestMessage> messages(String label) {
    return List.of(
        message(label + "-short", SECRET + "short"),
        message(label + "-keyed", SECRET + "keyed").key(label),
        message(label + "-long", LONG_BODY),
        message(label + "-held", SECRET + "held"));
  }

  /** Puts a secret in every place that can hold one, and returns the ids of {@link #messages}. */
  private List<String> fill(String label) {
    http.put(
            "/schedules/" + label,
            Map.of(
                "cron", "0 0 29 2 *", "message", RestMessage.to("news").body(SECRET + "schedule")))
        .expect(201);
    sandbox
        .broker()
        .publish(
            AmqpMessage.to("news")
                .id(label + "-rejected")
                .header("x-key", label + "-rejected")
                .header("x-delay", SECRET + "value")
                .body(SECRET));
    assertThat(importLine(label)).contains("\"imported\":1");
    new Api(http.url()).awaitByMessageId(label + "-rejected", "rejected");
    return messages(label).stream().map(http::schedule).toList();
  }

  private String importLine(String label) {
    String line =
        "{\"routingKey\": \"%s\", \"delay\": \"1h\", \"payloadText\": \"%s\"}\n"
            .formatted(label, SECRET);
    return new Api(http.url())
        .request()
        .contentType("application/x-ndjson")
        .body(line.getBytes(UTF_8))
        .post("/import")
        .asString();
  }

  private void assertRepeatsAreRecognised(String label, List<String> ids) {
    importLine(label);
    assertThat(new Api(http.url()).list(Map.of("routingKey", label))).hasSize(1);
    for (int i = 0; i < 2; i++) {
      assertThat(http.post("/messages", messages(label).get(i)).expect(200).required("id").asText())
          .isEqualTo(ids.get(i));
    }
  }

  private void assertReadable(Replica service, Inbox inbox, String label, List<String> ids) {
    assertThat(http.get("/schedules/" + label).expect(200).at("/message/payloadText").asText())
        .isEqualTo(SECRET + "schedule");
    assertThat(
            service
                .api()
                .list(Map.of("messageId", label + "-rejected"))
                .get(0)
                .required("value")
                .asText())
        .isEqualTo(SECRET + "value");
    assertThat(service.api().get(ids.get(2)).required("size").asInt())
        .isEqualTo(LONG_BODY.length());
    assertThat(
            service
                .api()
                .request()
                .get("/messages/" + ids.get(2) + "/payload")
                .asString()
                .equals(LONG_BODY))
        .isTrue();
    for (int i = 0; i < 3; i++) {
      Map<String, Object> sent = messages(label).get(i).fields();
      http.post("/messages/" + ids.get(i) + "/release").expect(200);
      Arrival arrival = inbox.await((String) sent.get("messageId"));
      assertThat(arrival.text().equals(sent.get("payloadText"))).isTrue();
      assertThat(arrival.header("note")).isEqualTo(SECRET + "header");
    }
  }

  private void awaitResealing() {
    Wait.until(
        "all to be under the first key",
        () -> http.get("/encryption").expect(200).required("remaining").asLong() == 0);
  }

  /** Every row of every table as text, in which bytes appear as hex. */
  private static String dump() {
    return sandbox
        .database()
        .column("select tablename from pg_tables where schemaname = current_schema()")
        .stream()
        .flatMap(table ->
            sandbox.database().column("select whole::text from " + table + " whole").stream())
        .collect(Collectors.joining("\n"));
  }

  private static List<String> digests() {
    return sandbox
        .database()
        .column(
            """
            select digest::text from scheduled_message, unnest(array[fingerprint_high, fingerprint_low, keyed_digest]) digest
            where digest is not null
            union all select unnest(array[high, low])::text from import_receipt
            union all select digests from intake_receipt where digests <> ''
            """);
  }

  private static String hex(String text) {
    return HexFormat.of().formatHex(text.getBytes(UTF_8));
  }
}
