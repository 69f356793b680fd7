package dev.embargo.faults;

import static dev.embargo.harness.RestMessage.to;
import static dev.embargo.harness.Servers.services;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Http;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Makes the files for {@link StoredDatabasesIT}: a dump of today's schema with a message in every
 * state, and what the API says of it. See docs/guarantees.md.
 */
@EnabledIfSystemProperty(named = "stored.name", matches = "\\w+")
class StoredDatabaseMakerIT {
  @RegisterExtension
  static final Sandbox sandbox =
      Sandbox.withService(replica -> replica.env("EMBARGO_RETRY_GIVE_UP_AFTER", "1s"));

  /** What only PostgreSQL 17 and later, or only psql, can read. */
  private static final Pattern NOT_PORTABLE =
      Pattern.compile("^(\\\\(un)?restrict |SET transaction_timeout|--).*\\n", Pattern.MULTILINE);

  @Test
  void storesAMessageInEveryState() throws IOException {
    Http http = sandbox.http();
    sandbox.broker().inbox("stored");
    http.put("/destinations?routingKey=paused", Map.of("paused", true, "perSecond", 5)).expect(200);
    http.put(
            "/schedules/yearly",
            Map.of(
                "cron",
                "0 8 1 6 *",
                "zone",
                "Europe/Berlin",
                "startAt",
                StoredDatabasesIT.FAR_AHEAD,
                "message",
                to("stored").body("yearly")))
        .expect(201);
    sandbox
        .broker()
        .publish(
            StoredDatabasesIT.WAITING,
            AmqpMessage.to("stored").id("rejected").header("x-delay", "a while"),
            AmqpMessage.to("stored")
                .id("expired")
                .visibleTo(Instant.EPOCH.plusSeconds(1_700_000_000)));
    http.schedule(StoredDatabasesIT.DELIVERED);
    http.schedule(to("unbound").id("failed").body("failed"));
    http.schedule(to("paused").id("held").body("held"));
    http.schedule(
        to("stored")
            .id("closing")
            .key("story")
            .visibleTo(StoredDatabasesIT.FAR_AHEAD)
            .with("onClose", "stored"));
    RestMessage later =
        to("stored").visibleFrom(StoredDatabasesIT.FAR_AHEAD).with("tenant", "shop");
    http.delete("/messages/" + http.schedule(later.id("cancelled"))).expect(200);
    http.schedule(later.id("replaced").key("cart").with("version", 1));
    String edited = http.schedule(later.id("edited").key("cart").with("version", 5));
    http.patch("/messages/" + edited, Map.of("payloadText", "second thoughts")).expect(200);
    List.of("delivered", "failed", "rejected", "expired", "cancelled", "replaced")
        .forEach(state -> sandbox.api().awaitByMessageId(state, state));
    sandbox.api().awaitByMessageId("closing", "delivered");

    Map<String, JsonNode> replies = new TreeMap<>();
    List<String> paths = new ArrayList<>(List.of("/schedules/yearly"));
    sandbox
        .api()
        .list(Map.of())
        .forEach(record -> paths.add("/messages/" + record.get("id").asText()));
    paths.forEach(path -> replies.put(path, http.get(path).expect(200)));
    sandbox.service().stop();

    String name = System.getProperty("stored.name");
    String dump = services("dump", sandbox.database().column("select current_database()").get(0));
    Files.createDirectories(StoredDatabasesIT.FOLDER);
    Files.writeString(
        StoredDatabasesIT.FOLDER.resolve(name + ".sql"),
        NOT_PORTABLE.matcher(dump).replaceAll("").replaceAll("\n{3,}", "\n\n").strip() + "\n");
    Files.writeString(
        StoredDatabasesIT.FOLDER.resolve(name + ".json"),
        new ObjectMapper().valueToTree(replies).toPrettyString() + "\n");
  }
}
