package dev.embargo.control;

import static dev.embargo.harness.Wait.inSeconds;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.temporal.ChronoUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.harness.Arrival;
import dev.embargo.harness.Hours;
import dev.embargo.harness.Http;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import dev.embargo.message.TopicPattern;
import java.net.URLEncoder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class OpenHoursIT {
  private static final Map<String, Boolean> PAUSED = Map.of("paused", true);

  @RegisterExtension static final Sandbox sandbox = Sandbox.withService();

  private final Http http = sandbox.http();

  @Test
  void outsideItsHoursADestinationHoldsInOrderWhileWindowsCloseAndForecastsItsOpening() {
    Inbox inbox = sandbox.broker().inbox("shop.#");
    Instant later = inSeconds(3600).truncatedTo(SECONDS);
    http.put(rule("shop.#"), Hours.between(later, later.plusSeconds(60))).expect(200);
    List<String> held = schedule("shop.a.b", 0, 100);
    sandbox.api().await(http.schedule(RestMessage.to("shop").visibleTo(inSeconds(1.5))), "expired");
    String doomed = http.schedule(RestMessage.to("shop.c").visibleTo(later));
    awaitWaiting("shop.#", 101);

    JsonNode closed = status("shop.#");
    assertThat(closed.required("open").asBoolean()).isFalse();
    assertThat(closed.required("opensAt").asText()).isEqualTo(later.toString());
    assertThat(closed.requiredAt("/backlog/throughAt").asText()).isEqualTo(later.toString());
    assertThat(closed.requiredAt("/backlog/expiring").asInt()).isOne();
    http.delete("/messages/" + doomed).expect(200);

    Instant opens = inSeconds(2).truncatedTo(SECONDS);
    http.patch(rule("shop.#"), Hours.between(opens, later)).expect(200);
    held.addAll(schedule("shop.a.b", 100, 110));
    assertThat(inbox.await(held.size())).extracting(Arrival::messageId).isEqualTo(held);
    assertThat(inbox.arrivals().get(0).at()).isAfterOrEqualTo(opens);
  }

  @Test
  void aBacklogStopsWhenTheHoursClose() {
    Inbox inbox = sandbox.broker().inbox("closing");
    http.put(rule("closing"), Map.of("paused", true, "perSecond", 100)).expect(200);
    schedule("closing", 0, 500);
    Instant closes = inSeconds(3).truncatedTo(SECONDS);
    http.patch(rule("closing"), Hours.between(inSeconds(-60), closes)).expect(200);
    http.patch(rule("closing"), Map.of("paused", false)).expect(200);

    inbox.await(1);
    Wait.untilPast(closes.plusMillis(700));

    String latest = "select max(ended_at) from message_record where routing_key = 'closing'";
    assertThat(sandbox.database().number(latest)).isLessThanOrEqualTo(closes.toEpochMilli() + 1);
    assertThat(status("closing").requiredAt("/backlog/waiting").asInt()).isPositive();
  }

  @Test
  void aPauseEndsByItselfAtItsUntil() {
    Inbox inbox = sandbox.broker().inbox("brief");
    Instant until = inSeconds(2.5);
    http.put(rule("brief"), Map.of("paused", true, "until", until)).expect(200);

    http.schedule(RestMessage.to("brief"));

    assertThat(inbox.awaitOne().at()).isAfterOrEqualTo(until);
    assertThat(status("brief")).isNull();
    assertThat(
            http.put(rule("brief"), Map.of("paused", true, "until", until))
                .expect(400)
                .path("field")
                .asText())
        .isEqualTo("until");
    http.put(rule("brief"), Map.of("until", inSeconds(60))).expect(400);
  }

  @Test
  void overlappingPatternsEachHoldWhatTheyMatchAndKeepItsOrder() {
    Inbox inbox = sandbox.broker().inbox("mail.#");
    http.put(rule("*.bulk"), PAUSED).expect(200);
    List<String> bulk = schedule("mail.bulk", 0, 50);
    http.put(rule("mail.#"), PAUSED).expect(200);
    http.delete(rule("*.bulk")).expect(200);
    awaitWaiting("mail.#", 50);
    http.put(rule("*.bulk"), PAUSED).expect(200);
    bulk.addAll(schedule("mail.bulk", 50, 100));
    http.put(rule("mail.bulk"), Map.of("perSecond", 10_000)).expect(200);
    assertThat(status("mail.bulk").required("heldBy").findValuesAsText("routingKey"))
        .containsExactlyInAnyOrder("*.bulk", "mail.#");

    http.delete(rule("mail.#")).expect(200);
    http.schedule(RestMessage.to("mail.single").id("single"));
    assertThat(inbox.awaitOne().messageId()).isEqualTo("single");
    http.delete(rule("*.bulk")).expect(200);
    bulk.addAll(schedule("mail.bulk", 100, 150));

    bulk.add(0, "single");
    assertThat(inbox.await(bulk.size())).extracting(Arrival::messageId).isEqualTo(bulk);
  }

  @Test
  void aPatternMatchesWhatTheBrokersBindingDoes() {
    List<String> keys = List.of("", ".", "a", "a.", ".a", "a.b", "a..b", "a.b.b", "a*", "*", "#");
    List<String> patterns =
        List.of("", "*", "#", "*.*", "a.#", "#.b", "a.*", "a.*.b", "#.*.#", "a*", "a.#.b");
    List<Inbox> inboxes =
        patterns.stream().map(one -> sandbox.broker().inbox("amq.topic", one)).toList();
    sandbox
        .broker()
        .onChannel(channel -> {
          for (String key : keys) {
            channel.basicPublish("amq.topic", key, null, new byte[0]);
          }
          for (Inbox inbox : inboxes) {
            channel.basicPublish("", inbox.queue(), null, new byte[0]);
          }
          return null;
        });

    for (int i = 0; i < patterns.size(); i++) {
      TopicPattern pattern = TopicPattern.of(patterns.get(i));
      List<String> expected = new ArrayList<>(keys);
      expected.removeIf(key -> !pattern.matches(TopicPattern.wordsOf(key)));
      expected.add(inboxes.get(i).queue());
      assertThat(inboxes.get(i).await(expected.size()))
          .as("%s", pattern)
          .extracting(Arrival::routingKey)
          .isEqualTo(expected);
    }
  }

  @Test
  void anEscapedWildcardNamesOnlyItself() {
    Inbox inbox = sandbox.broker().inbox("odd.*");
    http.put(rule("odd.\\*"), PAUSED).expect(200);

    http.schedule(RestMessage.to("odd.*"));
    http.schedule(RestMessage.to("odd.one").id("one"));

    awaitWaiting("odd.\\*", 1);
    assertThat(inbox.awaitOne().messageId()).isEqualTo("one");
  }

  @Test
  void patternsThatOverlapInTooManyWaysAreRefused() {
    String path = "/destinations?exchange=crowded&routingKey=%23";
    for (int i = 0; i < 8; i++) {
      http.put(path + "." + i + ".%23", PAUSED).expect(200);
    }

    http.put(path + ".8.%23", PAUSED).expect(409);

    assertThat(status("#.8.#")).isNull();
    IntStream.range(0, 8).forEach(i -> http.delete(path + "." + i + ".%23").expect(200));
  }

  @Test
  void oneFieldChangesWithoutTheOthersAndOnlyFromTheStateThatWasRead() {
    String path = rule("fields");
    Instant until = inSeconds(3600).truncatedTo(SECONDS);
    String first =
        http.send("PUT", path, Hours.between(until, until.plusSeconds(9)), "If-None-Match", "*")
            .etag();
    http.send("PUT", path, PAUSED, "If-None-Match", "*").expect(412);
    http.patch(path, Map.of("paused", true, "until", until), "If-Match", first).expect(200);
    http.patch(path, Map.of("perSecond", 1), "If-Match", first).expect(412);

    Http.Reply limited = http.patch(path, Map.of("perSecond", 5));

    JsonNode status = status("fields");
    assertThat(status.required("etag").asText()).isEqualTo(limited.etag());
    assertThat(status.required("until").asText()).isEqualTo(until.toString());
    assertThat(status.requiredAt("/hours/weekly/0/days")).hasSize(7);
    http.patch(path, Collections.singletonMap("hours", null)).expect(200);
    Http.Reply resumed = http.patch(path, Map.of("paused", false));
    assertThat(resumed.expect(200).required("perSecond").asInt()).isEqualTo(5);
    assertThat(resumed.body().hasNonNull("until") || resumed.body().hasNonNull("hours")).isFalse();
    assertThat(
            http.patch(path, Map.of("hours", Map.of("weekly", List.of(Map.of("day", "MON")))))
                .expect(400)
                .path("field")
                .asText())
        .isEqualTo("hours.weekly[0].day");
    http.send("DELETE", path, null, "If-Match", first).expect(412);
    http.send("DELETE", path, null, "If-Match", resumed.etag()).expect(200);
    http.patch(path, PAUSED, "If-Match", resumed.etag()).expect(412);
  }

  @Test
  void aScheduleChangesOnlyFromTheStateThatWasRead() {
    String path = "/schedules/tagged";
    Map<String, Object> schedule = Map.of("every", "1h", "message", RestMessage.to("tagged"));
    String first = http.send("PUT", path, schedule, "If-None-Match", "*").etag();
    http.send("PUT", path, schedule, "If-None-Match", "*").expect(412);
    assertThat(http.get(path).etag()).isNotNull().isEqualTo(first);

    String paused = http.send("POST", path + "/pause", null, "If-Match", first).etag();

    assertThat(http.get("/schedules").expect(200).findValuesAsText("etag")).containsExactly(paused);
    http.send("PUT", path, schedule, "If-Match", first).expect(412);
    http.send("POST", path + "/resume", null, "If-Match", first).expect(412);
    http.send("DELETE", path, null, "If-Match", first).expect(412);
    http.send("DELETE", path, null, "If-Match", paused).expect(200);
    http.send("PUT", path, schedule, "If-Match", paused).expect(412);
    assertThat(http.put(path, schedule).etag()).isNotIn(first, paused);
  }

  private static String rule(String pattern) {
    return "/destinations?routingKey=" + URLEncoder.encode(pattern, UTF_8);
  }

  private JsonNode status(String pattern) {
    for (JsonNode item : http.get("/destinations").expect(200).required("items")) {
      if (item.path("routingKey").asText().equals(pattern)) {
        return item;
      }
    }
    return null;
  }

  private void awaitWaiting(String pattern, int count) {
    Wait.untilAsserted(
        () -> assertThat(status(pattern).requiredAt("/backlog/waiting").asInt()).isEqualTo(count));
  }

  private List<String> schedule(String routingKey, int from, int to) {
    List<RestMessage> batch =
        IntStream.range(from, to)
            .mapToObj(i -> RestMessage.to(routingKey).id(routingKey + i))
            .toList();
    return new ArrayList<>(
        http.post("/messages/batch", batch).expect(200).findValuesAsText("messageId"));
  }
}
