package dev.embargo.access;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Http;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Replica;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ReadingsIT {
  @RegisterExtension
  static final Sandbox sandbox =
      Sandbox.withService(service ->
          service
              .withToken("ann", "operator")
              .withToken("bob", "operator")
              .withToken("guest", "viewer")
              .withToken("other", "operator")
              .env("EMBARGO_TOKENS_OTHER_TENANT", "other"));

  private static Http as(String token) {
    return sandbox.http().with(Replica.secretOf(token));
  }

  private static RestMessage story(String key) {
    return RestMessage.to("news").key(key).body("1").with("headers", Map.of("note", "secret"));
  }

  /** Leaves out a repeat that fell into the next hour of the clock. */
  private static List<String> readings(String query) {
    List<String> found = new ArrayList<>();
    Set<String> seen = new HashSet<>();
    for (JsonNode item : as("ann").get("/readings?" + query).expect(200).required("items")) {
      String reading = item.required("by").asText() + " " + item.required("what").asText();
      assertThat(
              seen.add(reading + item.path("id") + item.required("at").asText().substring(0, 13)))
          .as("once an hour")
          .isTrue();
      found.add(reading);
    }
    return found.stream().distinct().toList();
  }

  @Test
  void whoReadAnyVersionOfAStoryBeforeItsStartIsInTheAnswerTheHistoryAndTheLog() {
    Inbox inbox = sandbox.broker().inbox("news");
    String draft = as("ann").schedule(story("budget").waiting());
    as("guest").get("/messages/" + draft).expect(200);
    as("bob").get("/messages/" + draft + "/payload").expect(200);
    as("bob").get("/messages/" + draft + "/payload").expect(200);
    String latest = as("ann").schedule(story("budget").body("2").waiting());
    as("ann").get("/keys/budget").expect(200);
    as("ann").post("/messages/" + latest + "/release").expect(200);
    inbox.awaitOne();
    as("bob").get("/messages/" + latest).expect(200);

    assertThat(readings("key=budget")).containsExactly("bob headers", "ann headers", "bob body");
    assertThat(readings("key=budget&beforeStart=true")).containsExactly("ann headers", "bob body");
    assertThat(readings("id=" + draft)).containsExactly("bob body");
    assertThat(as("other").get("/readings?id=" + draft).expect(200).required("items")).isEmpty();
    String next =
        as("ann").get("/readings?key=budget&limit=1").expect(200).required("next").asText();
    assertThat(readings("key=budget&cursor=" + next)).containsExactly("ann headers", "bob body");
    JsonNode entry = as("guest").get("/messages/" + draft).expect(200).at("/history/1");
    assertThat(List.of(entry.path("event").asText(), entry.path("by").asText()))
        .containsExactly("read", "bob");
    assertThat(sandbox.service().log())
        .contains("by=\"bob\" readerId=\"token bob\" what=body of=\"" + draft + '"');
  }

  @Test
  void offendingValuesInAListAndASchedulesMessageAreReadingsToo() {
    sandbox.broker().publish(AmqpMessage.to("news").id("bad").header("x-delay", "secret"));
    Wait.until(
        "its rejection",
        () -> !as("guest").get("/messages?messageId=bad").expect(200).required("items").isEmpty());
    String id = as("bob").get("/messages?messageId=bad").expect(200).at("/items/0/id").asText();
    as("ann").post("/messages/" + id + "/retry").expect(400);
    as("ann")
        .put("/schedules/leap", Map.of("cron", "0 0 29 2 *", "message", RestMessage.to("news")))
        .expect(201);
    as("guest").get("/schedules/leap").expect(200);
    as("bob").get("/schedules/leap").expect(200);

    assertThat(readings("beforeStart=true&id=" + id)).containsExactly("ann value", "bob value");
    assertThat(readings("schedule=leap")).containsExactly("bob schedule");
    as("ann").get("/readings").expect(400);
  }

  @Test
  void anExportIsAReadingOfAllThatItHolds() {
    as("other").schedule(story("exported").waiting());
    as("other")
        .put("/schedules/exported", Map.of("cron", "0 0 29 2 *", "message", RestMessage.to("news")))
        .expect(201);

    assertThat(
            sandbox
                .api()
                .request()
                .header("Authorization", "Bearer " + Replica.secretOf("bob"))
                .get("/export?tenant=other")
                .asString())
        .contains("exported");

    assertThat(readings("tenant=other&key=exported")).containsExactly("bob export");
    assertThat(readings("tenant=other&schedule=exported")).containsExactly("bob export");
  }

  @Test
  void whatCannotBeRecordedIsNotShown() {
    String id = as("ann").schedule(story("unrecorded").waiting());
    sandbox
        .database()
        .execute(
            """
            create function no_room() returns trigger language plpgsql as $$ begin raise lock_not_available; end $$;
            create trigger no_room before insert on content_reading execute function no_room()
            """);
    try {
      as("bob").get("/messages/" + id).expect(503);
      as("bob").get("/messages/" + id + "/payload").expect(503);
      as("guest").get("/messages/" + id).expect(200);
    } finally {
      sandbox.database().execute("drop function no_room cascade");
    }
  }
}
