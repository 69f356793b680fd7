package dev.embargo.recurring;

import static dev.embargo.harness.Wait.inSeconds;
import static dev.embargo.recurring.Fixtures.dueTimes;
import static dev.embargo.recurring.Fixtures.schedule;
import static dev.embargo.recurring.Fixtures.times;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.harness.Api;
import dev.embargo.harness.Arrival;
import dev.embargo.harness.Http;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Replica;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import dev.embargo.ops.Scrape;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;

class SchedulesIT {
  private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");
  private static final Duration LONG_AGO = Duration.ofDays(400);

  @RegisterExtension static final Sandbox sandbox = Sandbox.withService();

  private final Http http = sandbox.http();

  @AfterEach
  void deleteSchedules() {
    for (JsonNode item : http.get("/schedules").expect(200).required("items")) {
      String tenant = item.path("tenant").asText();
      http.delete("/schedules/" + item.required("name").asText() + "?tenant=" + tenant).expect(200);
    }
  }

  @Test
  void anOccurrenceIsAnOrdinaryMessageWithAPredictableIdAndItsOwnWindow() {
    Inbox inbox = sandbox.broker().inbox("report");
    String payload = "{ \"n\": 834712345678901249.10, \"é\": [] }";
    String request =
        """
        {"cron": "* * * * * *", "window": "1h",
         "message": {"routingKey": "report", "headers": {"edition": 2}, "payload": %s}}\
        """
            .formatted(payload);

    JsonNode saved = Api.expect(201, sandbox.api().request(request).put("/schedules/report"));

    Arrival arrival = inbox.await(1).get(0);
    assertThat(times(saved)).hasSize(5).contains(arrival.dueAt());
    assertThat(arrival.messageId()).isEqualTo("report@" + arrival.dueAt());
    assertThat(arrival.at()).isAfterOrEqualTo(arrival.dueAt());
    assertThat(arrival.text()).isEqualTo(payload);
    assertThat(arrival.header("edition")).isEqualTo(2);
    // That the next occurrence would supersede it is nothing to its consumer.
    assertThat(arrival.header("x-embargo-expires-at"))
        .isEqualTo(arrival.dueAt().plusSeconds(3600).toEpochMilli());
    assertThat(Long.parseLong(arrival.properties().getExpiration()))
        .isBetween(3_500_000L, 3_600_000L);
    assertThat(sandbox.api().request().get("/schedules/report").asString()).contains(payload);
  }

  @Test
  void aChangeAPauseAndADeleteWithdrawWhatWasMadeAhead() {
    Inbox inbox = sandbox.broker().inbox("life");
    Map<String, Object> schedule = schedule("life", "every", "1s", "missed", "all");
    http.put("/schedules/life", schedule).expect(201);

    schedule.put("message", RestMessage.to("life").body("changed"));
    Instant next = times(http.put("/schedules/life", schedule).expect(200)).get(0);
    assertThat(inbox.await("life@" + next).text()).isEqualTo("changed");
    assertThat(startsOf("life")).doesNotHaveDuplicates().last().matches(next::isBefore);

    assertThat(times(http.post("/schedules/life/pause").expect(200))).isEmpty();
    Instant paused = Instant.now();
    assertThat(http.put("/schedules/life", schedule).expect(200).path("paused").asBoolean())
        .isTrue();
    assertThat(startsOf("life")).allMatch(paused::isAfter);

    Instant resumed = times(http.post("/schedules/life/resume").expect(200)).get(0);
    inbox.await("life@" + resumed);
    assertThat(Duration.between(next, resumed).toMillis() % 1000).isZero();

    http.delete("/schedules/life").expect(200);
    Instant deleted = Instant.now();
    assertThat(startsOf("life")).doesNotHaveDuplicates().allMatch(deleted::isAfter);
    http.get("/schedules/life").expect(404);
  }

  @Test
  void afterAnOutageEachPolicyHoldsAndTwoReplicasMakeEveryOccurrenceOnce() {
    Inbox all = sandbox.broker().inbox("all");
    Inbox others = sandbox.broker().inbox("short.*");
    Inbox old = sandbox.broker().inbox("long.*");
    Instant start = inSeconds(-60).minus(LONG_AGO);
    for (String policy : List.of("latest", "all", "none")) {
      String key = policy.equals("all") ? "all" : "short." + policy;
      create(key, "every", "1s", "missed", policy);
      create("long." + policy, "every", "1h", "missed", policy, "startAt", start);
    }
    sandbox.service().kill();
    Instant down = Instant.now();
    makeOwedSince(start, "long.%");
    Wait.untilPast(down.plusMillis(Missed.GRACE_MILLIS + 1_200));
    Instant back = Instant.now();
    Replica second = sandbox.newReplica().launch();
    sandbox.service().launch().awaitReady();
    second.awaitReady();

    // Beyond what was made before the outage.
    Wait.until(
        "later occurrences",
        () -> all.arrivals().stream().anyMatch(one -> one.dueAt().isAfter(down.plusSeconds(11))));
    List<Instant> starts = startsOf("all");
    assertThat(starts)
        .isEqualTo(IntStream.range(0, starts.size()).mapToObj(starts.get(0)::plusSeconds).toList());
    assertThat(all.arrivals().stream().map(Arrival::dueAt).distinct().limit(11))
        .containsExactlyElementsOf(starts.subList(0, 11));
    Map.of("short.latest", back.minusSeconds(1), "short.none", back.minusSeconds(5))
        .forEach((key, lapsed) -> {
          Wait.until(key + " to go on", () -> dueTimes(others, key).anyMatch(lapsed::isBefore));
          assertThat(dueTimes(others, key))
              .noneMatch(at -> at.isAfter(down) && at.isBefore(lapsed));
          Instant first = startsOf(key).stream().filter(down::isBefore).findFirst().orElseThrow();
          assertThat(
                  sandbox
                      .api()
                      .awaitByMessageId(key + "@" + first, "expired")
                      .path("reason")
                      .asText())
              .contains("its schedule");
        });

    Instant lastMissed = start.plus(LONG_AGO);
    old.await(1 + Missed.LONGEST_CATCH_UP);
    assertThat(dueTimes(old, "long.latest")).containsExactly(lastMissed);
    assertThat(dueTimes(old, "long.all").toList())
        .isEqualTo(
            IntStream.range(-999, 1).mapToObj(i -> lastMissed.plusSeconds(i * 3600L)).toList());
    assertThat(startsOf("long.none")).isEmpty();
    List<Scrape> scrapes = List.of(Scrape.of(sandbox.api()), Scrape.of(second.api()));
    assertThat(scrapes.stream().mapToDouble(one -> one.value("embargo_schedule_skips_total")).sum())
        .isGreaterThanOrEqualTo(3);
    assertThat(
            scrapes.stream()
                .mapToDouble(one -> one.value("embargo_accepted_total", "way", "schedule"))
                .sum())
        .isGreaterThan(Missed.LONGEST_CATCH_UP);
    assertThat(scrapes.get(0).value("embargo_schedule_lag_seconds")).isLessThan(60);
  }

  @Test
  void halfPastTwoInBerlinIsDeliveredOnceOnEveryDayOfAYear() {
    Inbox inbox = sandbox.broker().inbox("berlin");
    LocalDate end = LocalDate.now(BERLIN).minusDays(1);
    LocalDate first = end.minusDays(380);
    create(
        "berlin",
        "cron",
        "30 2 * * *",
        "zone",
        BERLIN.getId(),
        "missed",
        "all",
        "startAt",
        first.toString());

    makeOwedSince(first.atTime(2, 30).atZone(BERLIN).toInstant(), "berlin");

    assertThat(inbox.await(380).subList(0, 380))
        .extracting(arrival -> LocalDate.ofInstant(arrival.dueAt(), BERLIN))
        .containsExactlyElementsOf(first.datesUntil(end).toList());
  }

  @Test
  void anOccurrenceThatAPausedDestinationHoldsIsNotMissed() {
    Inbox inbox = sandbox.broker().inbox("held");
    http.put("/destinations?routingKey=held", Map.of("paused", true)).expect(200);
    create("held", "every", "1s");
    String waiting = "/items/0/backlog/waiting";
    Wait.until("two to wait", () -> http.get("/destinations").expect(200).at(waiting).asInt() >= 2);

    http.delete("/destinations?routingKey=held").expect(200);

    assertThat(inbox.await(2)).allMatch(arrival -> arrival.properties().getExpiration() == null);
  }

  @Test
  void onceAHeldOccurrenceHasHadItsTurnItCanBeMissedAgain() {
    http.put("/destinations?routingKey=unbound", Map.of("paused", true)).expect(200);
    create("unbound", "every", "1s");
    String held =
        "select id from timer join scheduled_message using (id) where routing_key = 'unbound' and lane >= 1000 order by id";
    Wait.until("two to wait", () -> sandbox.database().column(held).size() >= 2);
    String first = sandbox.database().column(held).get(0);

    http.delete("/destinations?routingKey=unbound").expect(200);

    assertThat(sandbox.api().await(first, "expired").path("code").asText()).isEqualTo("missed");
    http.delete("/schedules/unbound").expect(200);
  }

  @Test
  void anOccurrenceThatSomeoneHasPostponedNeitherLapsesNorIsWithdrawn() {
    create("moved", "every", "9s", "missed", "none");
    String id = sandbox.api().list(Map.of("routingKey", "moved")).get(0).required("id").asText();
    String lapsing = "select count(*) from timer where id = ?::bigint and ends_at is not null";
    assertThat(sandbox.database().number(lapsing, id)).isOne();

    Map<String, Object> change =
        Map.of("filter", Map.of("routingKey", "moved"), "visibleFrom", inSeconds(3600));
    http.post("/messages/reschedule", change).expect(200);
    http.delete("/schedules/moved").expect(200);

    assertThat(http.state(id)).isEqualTo("scheduled");
    assertThat(sandbox.database().number(lapsing, id)).isZero();
  }

  @Test
  void aScheduleThatCanNoLongerBeReadIsPausedWithTheReason() {
    create("damaged", "every", "1h");
    sandbox
        .database()
        .execute(
            "update recurring_schedule set message = '{\"colour\": 1}', next_at = embargo_now()");

    Wait.untilAsserted(() ->
        assertThat(http.get("/schedules/damaged").expect(200).path("reason").asText())
            .contains("colour"));
    http.post("/schedules/damaged/resume").expect(400);
  }

  @Test
  void tenantsHaveSchedulesOfTheirOwnAndTheListHasPages() {
    for (String path : List.of("preview?tenant=a", "preview?tenant=b", "z?tenant=a")) {
      http.put("/schedules/" + path, schedule("tenants", "every", "9s")).expect(201);
    }

    JsonNode page = http.get("/schedules?limit=2").expect(200);
    JsonNode rest = http.get("/schedules?limit=2&cursor=" + page.path("next").asText()).expect(200);

    assertThat(page.findValuesAsText("name")).containsExactly("preview", "z");
    assertThat(rest.findValuesAsText("tenant")).containsExactly("b");
    assertThat(rest.hasNonNull("next")).isFalse();
    assertThat(http.get("/schedules?tenant=b").expect(200).path("items")).hasSize(1);
    assertThat(sandbox.api().list(Map.of("tenant", "b"))).isNotEmpty();
    http.get("/schedules/preview").expect(404);
  }

  @Test
  void aPreviewReadsLocalTimesInTheZoneAndStoresNothing() {
    Map<String, String> timing =
        Map.of(
            "cron",
            "30 2 * * *",
            "zone",
            "Europe/Berlin",
            "startAt",
            "2080-03-30",
            "endAt",
            "2080-04-01 02:30");

    assertThat(times(http.post("/schedules/preview", timing).expect(200)))
        .extracting(Instant::toString)
        .containsExactly("2080-03-30T01:30:00Z", "2080-03-31T01:30:00Z", "2080-04-01T00:30:00Z");
    assertThat(http.get("/schedules").expect(200).path("items")).isEmpty();
    http.post("/schedules/preview?count=1001", timing).expect(400);
  }

  @ParameterizedTest
  @CsvFileSource(resources = "/wrong-schedules.txt", delimiter = '|', quoteCharacter = '\'')
  void aScheduleThatCannotWorkIsRefusedWithItsCause(
      String timing, String extra, String field, String cause) {
    String request =
        "{%s, \"message\": {\"routingKey\": \"k\", \"payload\": 1%s}}"
            .formatted(timing, extra == null ? "" : extra);

    JsonNode problem = Api.expect(400, sandbox.api().request(request).put("/schedules/wrong"));

    assertThat(problem.path("field").asText()).isEqualTo(field);
    assertThat(problem.path("detail").asText()).contains(cause);
  }

  private void create(String name, Object... fields) {
    http.put("/schedules/" + name, schedule(name, fields)).expect(201);
  }

  /** As if no replica had run since then. */
  private static void makeOwedSince(Instant time, String names) {
    sandbox
        .database()
        .execute(
            "update recurring_schedule set next_at = ? where name like ?",
            time.toEpochMilli(),
            names);
  }

  private static List<Instant> startsOf(String routingKey) {
    return sandbox.api().list(Map.of("routingKey", routingKey)).stream()
        .map(record -> Instant.parse(record.required("visibleFrom").asText()))
        .sorted()
        .toList();
  }
}
