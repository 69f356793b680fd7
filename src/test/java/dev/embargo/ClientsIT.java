package dev.embargo;

import static dev.embargo.harness.Wait.inSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Arrival;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Program;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Real client libraries, each in a process of its own. */
class ClientsIT {
  @RegisterExtension
  static final Sandbox sandbox =
      Sandbox.withService(replica ->
          replica
              .env("QUARKUS_CONFIG_LOCATIONS", "examples/celery/embargo.properties")
              .env("EMBARGO_ALLOWED_EXCHANGES", "shop"));

  @BeforeAll
  static void declareTheExchangeForCelery() {
    sandbox.broker().onChannel(channel -> channel.exchangeDeclare("celery.later", "topic", true));
  }

  @Test
  void springDelaysWithSetDelayLongAndReadsTheDelayBack() {
    assertRecipe("reminder.spring", Program.java(sandbox.broker(), "examples/clients/Remind.java"));
  }

  @Test
  void theRecipeForAmqplibDelays() {
    assertRecipe("reminder.node", Program.node(sandbox.broker(), "examples/clients/remind.js"));
  }

  @Test
  void theRecipeForPikaDelays() {
    assertRecipe("reminder.python", Program.python(sandbox.broker(), "examples/clients/remind.py"));
  }

  private static void assertRecipe(String routingKey, Program recipe) {
    Inbox inbox = sandbox.broker().inbox(routingKey);

    assertThat(recipe.run()).contains("cart 81 after 1500 ms");

    Arrival arrival = inbox.awaitOne();
    JsonNode record = sandbox.api().awaitByMessageId(arrival.messageId(), "delivered");
    assertThat(arrival.at()).isAfterOrEqualTo(time(record, "acceptedAt").plusMillis(1500));
  }

  @Test
  void everyNumberTypeThatAmqplibPicksIsReadAlike() {
    Inbox inbox = sandbox.broker().inbox("numbers");
    List<String> delays = List.of("100", "300", "7000000", "31536000000", "200.5");
    Instant end = inSeconds(0).plus(Duration.ofDays(400));
    List<String> arguments = new ArrayList<>(delays);
    arguments.addAll(0, List.of("src/test/resources/clients/numbers.js", "" + end.toEpochMilli()));

    Program.node(sandbox.broker(), arguments.toArray(String[]::new)).run();

    Set<String> types = new HashSet<>();
    for (String delay : delays) {
      long millis = (long) Math.ceil(Double.parseDouble(delay));
      JsonNode record =
          sandbox
              .api()
              .awaitByMessageId("node-" + delay, millis < 1000 ? "delivered" : "scheduled");
      assertThat(Duration.between(time(record, "acceptedAt"), time(record, "visibleFrom")))
          .isBetween(Duration.ofMillis(millis), Duration.ofMillis(millis + 1));
      assertThat(time(record, "visibleTo")).isEqualTo(end);
      types.add(record.required("headerTypes").required("x-delay").asText());
    }
    assertThat(types).hasSameSizeAs(delays);
    assertThat(inbox.await("node-100").header("x-delay")).isEqualTo((byte) -100);
    assertThat(inbox.await("node-300").header("x-delay")).isEqualTo((short) -300);
    assertThat(inbox.await("node-200.5").header("x-delay")).isEqualTo(-200.5);
  }

  @Test
  void nullsListsAndNestedTablesFromPikaCrossIntact() {
    Inbox direct = sandbox.broker().inbox("amq.topic", "odd");
    Inbox released = sandbox.broker().inbox("odd");

    Program.python(sandbox.broker(), "src/test/resources/clients/odd_headers.py").run();

    Map<String, Object> headers = new HashMap<>(released.awaitOne().headers());
    headers.keySet().removeIf(name -> name.startsWith("x-embargo-"));
    assertThat(headers).containsEntry("nothing", null).isEqualTo(direct.awaitOne().headers());
  }

  @Test
  void celeryTasksAndTheirRetriesWaitInEmbargoAndReachTheirOwnQueue() {
    try (Program worker =
        celery("-m", "celery", "-A", "celery_app", "worker", "--pool=solo", "--without-mingle")
            .start()) {
      sandbox.broker().awaitConsumer("celery");
      sandbox.broker().awaitConsumer("payments");
      Instant eta = inSeconds(3);
      Instant expires = eta.plusSeconds(600);
      String send =
          """
          from datetime import datetime, timedelta, timezone
          from celery_app import charge, remind
          at = lambda millis: datetime.fromtimestamp(0, timezone.utc) + timedelta(milliseconds=millis)
          remind.apply_async(["stale"], task_id="stale", eta=at(%d), expires=at(%d))
          remind.apply_async(["plain"], task_id="plain")
          remind.apply_async(["held"], task_id="held", eta=at(%d), expires=at(%d))
          charge.apply_async(["later"], task_id="later", queue="payments", countdown=0.2)
          charge.apply_async(["now"], task_id="now", queue="payments")
          """
              .formatted(
                  inSeconds(-2).toEpochMilli(),
                  inSeconds(-1).toEpochMilli(),
                  eta.toEpochMilli(),
                  expires.toEpochMilli());

      celery("-c", send).run();

      Wait.untilAsserted(() ->
          assertThat(worker.output())
              .contains(
                  "reminded plain",
                  "reminded held",
                  "charged later, try 2, by payments",
                  "charged now, try 2, by pay"));
      assertThat(worker.output()).doesNotContain("reminded stale");
      assertThat(sandbox.api().list(Map.of("correlationId", "plain"))).isEmpty();
      JsonNode held = awaitTask("held", "delivered", 1).get(0);
      assertThat(time(held, "visibleFrom")).isEqualTo(eta);
      assertThat(time(held, "visibleTo")).isEqualTo(expires);
      awaitTask("stale", "expired", 1);
      awaitTask("later", "delivered", 3);
      awaitTask("now", "delivered", 2);
    }
  }

  private static List<JsonNode> awaitTask(String id, String state, int messages) {
    Map<String, String> filter = Map.of("correlationId", id, "state", state);
    Wait.untilAsserted(() -> assertThat(sandbox.api().list(filter)).as(id).hasSize(messages));
    return sandbox.api().list(filter);
  }

  private static Program celery(String... arguments) {
    return Program.python(sandbox.broker(), arguments)
        .in("src/test/resources/clients")
        .env("PYTHONDONTWRITEBYTECODE", "1");
  }

  @Test
  void headersThatAreAllTextAsFromTheManagementPageActLikeTypedOnes() {
    Instant start = inSeconds(3600);
    Instant end = inSeconds(7200);
    Map<String, Object> typed =
        Map.of(
            "x-visible-from", start.toEpochMilli(),
            "x-visible-to", end.toEpochMilli(),
            "x-delay", 5000,
            "x-schedule-key", 81,
            "x-schedule-version", 2);
    Map<String, Object> text = new HashMap<>();
    typed.forEach((name, value) -> text.put(name, value.toString()));

    sandbox
        .broker()
        .publish(
            AmqpMessage.to("page").id("typed").headers(typed).header("x-tenant", "one"),
            AmqpMessage.to("page").id("text").headers(text).header("x-tenant", "other"));

    for (String messageId : List.of("typed", "text")) {
      JsonNode record = sandbox.api().awaitByMessageId(messageId, "scheduled");
      assertThat(time(record, "visibleFrom")).isEqualTo(start);
      assertThat(time(record, "visibleTo")).isEqualTo(end);
      assertThat(record.path("key").asText()).isEqualTo("81");
      assertThat(record.path("version").asLong()).isEqualTo(2);
    }
  }

  private static Instant time(JsonNode record, String field) {
    return Instant.parse(record.required(field).asText());
  }
}
