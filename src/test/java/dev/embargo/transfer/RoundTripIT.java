package dev.embargo.transfer;

import static dev.embargo.harness.Api.expect;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Api;
import dev.embargo.harness.Arrival;
import dev.embargo.harness.Broker;
import dev.embargo.harness.Cli;
import dev.embargo.harness.Database;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Replica;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Unchecked;
import dev.embargo.harness.Wait;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** An export, imported into an empty store, gives the same rows and the same deliveries. */
class RoundTripIT {
  private static final int HELD = 2_600;

  @RegisterExtension static final Sandbox sandbox = Sandbox.withService();

  @Test
  void everyStoredColumnIsExportedOrLeftOutForAReason() {
    List<String> columns =
        sandbox
            .database()
            .column(
                """
                select table_name || '.' || column_name from information_schema.columns
                join information_schema.tables using (table_schema, table_name)
                where table_schema = current_schema() and table_type = 'BASE TABLE'\
                """);

    assertThat(columns).contains("scheduled_message.body");
    assertThat(columns)
        .filteredOn(
            name -> !StoredColumns.isDecided(name.split("\\.", 2)[0], name.split("\\.", 2)[1]))
        .as("columns that StoredColumns does not know: export each, or say there why not")
        .isEmpty();
  }

  @Test
  void nothingIsLostOnTheWayAndARepeatDoublesNothing(@TempDir Path folder) throws Exception {
    String name = "round_trip_" + ProcessHandle.current().pid();
    Database database = new Database(name);
    Broker broker = new Broker(name);
    Replica target = new Replica("RoundTripIT-target", database, broker).launch();
    try {
      fill();
      target.awaitReady();
      Path file = folder.resolve("all.jsonl");
      Cli.of(sandbox.service()).run("export", "--ended", "-o", file).expect(0);
      List<String> lines = Files.readAllLines(file);
      assertThat(sandbox.api().request().get("/export").asString().lines())
          .as("without the replaced, the discarded and the delivered one")
          .hasSize(lines.size() - 3);
      Cli cli = Cli.of(target);
      String host = "--vhost=" + broker.virtualHost();

      assertThat(
              cli.run("import", file, host, "--dry-run", "--json")
                  .expect(0)
                  .summary()
                  .path("imported")
                  .asLong())
          .isEqualTo(lines.size() - 2);
      assertThat(database.number("select count(*) from scheduled_message")).isZero();

      Path cut = Files.write(folder.resolve("cut.jsonl"), lines.subList(0, HELD / 2));
      assertThat(cli.run("import", cut, host).expect(3).err()).contains("cut short");
      JsonNode resumed = cli.run("import", file, host, "--json").expect(0).summary();
      assertThat(resumed.path("present").asLong()).isEqualTo(HELD / 2 - 1);

      StoredColumns.EXPORTED.forEach((table, columns) -> {
        String rows =
            "select md5(row(%1$s)::text) || ' ' || left(row(%1$s)::text, 400) from %2$s order by 1"
                .formatted(String.join(", ", StoredColumns.words(columns)), table);
        assertThat(database.column(rows))
            .as(table)
            .isNotEmpty()
            .containsExactlyElementsOf(sandbox.database().column(rows));
      });
      assertThat(deliveries(target.api(), broker))
          .isEqualTo(deliveries(sandbox.api(), sandbox.broker()));

      // As retention would, which must not make a repeat bring them back.
      database.execute("delete from scheduled_message where routing_key = 'held'");
      JsonNode repeated =
          expect(
              200,
              target
                  .api()
                  .request()
                  .queryParam("vhost", broker.virtualHost())
                  .body(Files.readAllBytes(file))
                  .post("/import"));
      assertThat(repeated.path("problems")).isEmpty();
      assertThat(repeated.path("imported").asLong())
          .as("only the pause, which has been lifted since")
          .isOne();
      assertThat(repeated.has("incomplete")).isFalse();
    } finally {
      target.discard();
      broker.drop();
      database.drop();
    }
  }

  private static void fill() {
    Api api = sandbox.api();
    Inbox stories = sandbox.broker().inbox("story.sent");
    String story =
        api.schedule(
            RestMessage.to("story.sent")
                .key("story")
                .with("onClose", "story.closed")
                .visibleTo(Wait.inSeconds(3600)));
    stories.awaitOne();
    api.await(story, "delivered");
    String alone = api.schedule(RestMessage.to("story.sent"));
    api.await(alone, "delivered");
    sandbox.database().execute("update scheduled_message set queue = 'one' where id = " + alone);
    expect(
        200,
        api.request(Map.of("paused", true)).queryParam("routingKey", "held").put("/destinations"));
    Map<String, Object> hours =
        Map.of(
            "zone",
            "Europe/Berlin",
            "weekly",
            List.of(Map.of("days", List.of("MON-FRI"), "from", "09:00", "to", "17:00")),
            "except",
            List.of("2060-12-24"));
    expect(
        200,
        api.request(Map.of("paused", true, "until", "2060-01-01T00:00:00Z", "hours", hours))
            .queryParam("routingKey", "office.*")
            .put("/destinations"));
    expect(
        200,
        api.request(Map.of("perSecond", 2.5, "acceptUnroutable", true))
            .queryParam("routingKey", "slow")
            .put("/destinations"));
    expect(
        201,
        api.request(
                Map.of(
                    "cron",
                    "0 8 29 2 *",
                    "zone",
                    "Europe/Berlin",
                    "window",
                    "1h",
                    "message",
                    RestMessage.to("leap")))
            .queryParam("tenant", "acme")
            .put("/schedules/leap"));

    Map<String, Object> typed =
        Map.of(
            "byte",
            (byte) -1,
            "short",
            (short) 2,
            "float",
            1.5f,
            "decimal",
            new BigDecimal("1.10"),
            "bytes",
            new byte[] {0, -1},
            "table",
            Map.of("list", List.of(1L, "two")));
    sandbox
        .broker()
        .publish(
            IntStream.range(0, HELD)
                .mapToObj(i ->
                    AmqpMessage.to("held")
                        .headers(typed)
                        .header("x-delay", 1)
                        .header("x-tenant", "t" + i % 3)
                        .body(new byte[] {(byte) i, 0, -1, '\n'})
                        .properties(more -> more.type("t").correlationId("c" + i)))
                .toList());
    sandbox
        .broker()
        .publish(
            AmqpMessage.to("bad")
                .id("rejected")
                .header("x-delay", "soon")
                .header("x-schedule-key", "unreadable"),
            AmqpMessage.to("bad").id("discarded").header("x-delay", "later"),
            AmqpMessage.to("late").id("failed").visibleTo(Wait.inSeconds(-5)),
            AmqpMessage.to("late").id("expired").visibleTo(Wait.inSeconds(-5)),
            AmqpMessage.to("any")
                .header("x-schedule-cancel", "gone")
                .header("x-schedule-version", 7),
            AmqpMessage.to("large")
                .id("large")
                .header("x-delay", 3_600_000)
                .body(new byte[3 << 20]));
    api.awaitByMessageId("large", "scheduled");
    // As the release does after a day of refusals.
    sandbox
        .database()
        .execute(
            "update outcome set state = 'failed', code = 'unroutable', attempts = 9, kept_from = null where id = "
                + api.awaitByMessageId("failed", "expired").path("id").asText());
    expect(
        200,
        api.request()
            .delete(
                "/messages/" + api.awaitByMessageId("discarded", "rejected").path("id").asText()));

    RestMessage keyed = RestMessage.to("later").key("story-2").with("tenant", "acme").waiting();
    api.schedule(keyed.id("v1").with("version", 1));
    String edited = api.schedule(keyed.id("v2").with("version", 2));
    expect(200, api.request(Map.of("delay", "2h")).patch("/messages/" + edited));
    // Cancelled, but a correction would still inherit its start.
    expect(200, api.request().delete("/messages/" + api.schedule(keyed.key("withdrawn"))));
    RestMessage twice = RestMessage.to("later").id("twice").waiting();
    api.schedule(twice);
    expect(200, api.request(twice).post("/messages"));
  }

  /** Lifts the pause and takes the story down, and describes all that then arrives. */
  private static List<String> deliveries(Api api, Broker broker) {
    Inbox held = broker.inbox("held");
    Inbox closed = broker.inbox("story.closed");
    expect(200, api.request().queryParam("routingKey", "held").delete("/destinations"));
    expect(200, api.request().delete("/keys/story"));
    List<String> seen =
        new ArrayList<>(held.await(HELD).stream().map(RoundTripIT::describe).toList());
    seen.add(closed.awaitOne().messageId() + closed.awaitOne().header("x-embargo-closes"));
    return seen;
  }

  private static String describe(Arrival arrival) {
    byte[] properties = Unchecked.get(() -> arrival.properties().toFrame(0, 0).getPayload());
    return HexFormat.of().formatHex(properties) + " " + HexFormat.of().formatHex(arrival.body());
  }
}
