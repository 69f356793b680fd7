package dev.embargo;

import static dev.embargo.harness.Api.expect;
import static dev.embargo.harness.Wait.inSeconds;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Arrival;
import dev.embargo.harness.Fault;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import io.restassured.response.Response;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** SIGKILL with a batch in hand, first in intake and then in release. */
class CrashIT {
  @RegisterExtension static final Sandbox sandbox = Sandbox.withService();

  enum WayIn {
    AMQP,
    REST
  }

  private record Plan(String id, Instant start, Instant end) {}

  @ParameterizedTest
  @EnumSource
  void ofTenThousandMessagesNoneIsLostOrEarlyOrStale(WayIn way) {
    Inbox inbox = sandbox.broker().inbox(way.name());
    List<Plan> early = spreadOverThreeSeconds(way + "-early-", 5_000, inSeconds(5));
    send(way, early.subList(0, 2_000));
    awaitStored(way, 2_000);

    killDuringIntakeOf(way, early.subList(2_000, 5_000));
    awaitStored(way, 5_000);

    Instant releaseBegins = inSeconds(4);
    Instant briefStart = releaseBegins.plusSeconds(12);
    Instant briefEnd = briefStart.plusSeconds(1);
    List<Plan> late = spreadOverThreeSeconds(way + "-late-", 4_000, releaseBegins);
    List<Plan> brief =
        IntStream.range(0, 1_000)
            .mapToObj(i -> new Plan(way + "-brief-" + i, briefStart, briefEnd))
            .toList();
    send(way, brief);
    send(way, late);
    awaitStored(way, 10_000);

    killDuringRelease(inbox, late.get(0));
    Wait.untilPast(briefEnd);
    sandbox.service().start();

    List<Plan> lasting = Stream.concat(early.stream(), late.stream()).toList();
    inbox.awaitAll(ids(lasting));
    Wait.until(
        "every message to end", () -> sandbox.database().number("SELECT count(*) FROM timer") == 0);
    assertThat(messageIdsIn("delivered", way)).hasSize(9_000).matches(ids(lasting)::containsAll);
    assertThat(messageIdsIn("expired", way)).hasSize(1_000).matches(ids(brief)::containsAll);
    Map<String, Instant> starts = new HashMap<>();
    lasting.forEach(plan -> starts.put(plan.id(), plan.start()));
    for (Arrival arrival : inbox.arrivals()) {
      assertThat(starts.get(arrival.messageId()))
          .as("start of %s", arrival)
          .isBeforeOrEqualTo(arrival.at());
      assertThat(arrival.text()).isEqualTo(arrival.messageId());
    }
  }

  private static void killDuringIntakeOf(WayIn way, List<Plan> plans) {
    CompletableFuture<Void> sending;
    try (Fault stall = sandbox.database().blockWrites("scheduled_message")) {
      sending = CompletableFuture.runAsync(() -> send(way, plans));
      sandbox.database().awaitBlockedWriter();
      sandbox.service().kill();
    }
    boolean acknowledged = sending.handle((done, failure) -> failure == null).join();
    // The broker answers for AMQP. Over REST nothing was committed, so nothing may be acknowledged.
    assertThat(acknowledged).isEqualTo(way == WayIn.AMQP);
    sandbox.service().start();
    if (!acknowledged) {
      send(way, plans);
    }
  }

  private static void killDuringRelease(Inbox inbox, Plan first) {
    inbox.await(first.id());
    try (Fault stall = sandbox.database().blockWrites("outcome")) {
      sandbox.database().awaitBlockedWriter();
      sandbox.service().kill();
    }
  }

  private static void send(WayIn way, List<Plan> plans) {
    if (way == WayIn.AMQP) {
      sandbox.broker().publish(plans.stream().map(CrashIT::asAmqp).toList());
    } else {
      Response reply =
          sandbox
              .api()
              .request(plans.stream().map(CrashIT::asRest).toList())
              .post("/messages/batch");
      assertThat(expect(200, reply).path("items"))
          .hasSameSizeAs(plans)
          .allMatch(item -> Set.of(200, 201).contains(item.path("status").asInt()));
    }
  }

  private static AmqpMessage asAmqp(Plan plan) {
    return AmqpMessage.to("AMQP")
        .id(plan.id())
        .body(plan.id())
        .visibleFrom(plan.start())
        .visibleTo(plan.end());
  }

  private static Map<String, Object> asRest(Plan plan) {
    return Map.of(
        "routingKey",
        "REST",
        "messageId",
        plan.id(),
        "payloadText",
        plan.id(),
        "visibleFrom",
        plan.start(),
        "visibleTo",
        plan.end());
  }

  private static List<Plan> spreadOverThreeSeconds(String prefix, int count, Instant first) {
    return IntStream.range(0, count)
        .mapToObj(i ->
            new Plan(prefix + i, first.plusMillis(3_000L * i / count), first.plusSeconds(3600)))
        .toList();
  }

  private static void awaitStored(WayIn way, int count) {
    String stored = "SELECT count(*) FROM scheduled_message WHERE routing_key = ?";
    Wait.untilAsserted(
        () -> assertThat(sandbox.database().number(stored, way.name())).isEqualTo(count));
  }

  private static List<String> messageIdsIn(String state, WayIn way) {
    return sandbox.api().list(Map.of("state", state, "routingKey", way.name())).stream()
        .map(record -> record.path("messageId").asText())
        .toList();
  }

  private static Set<String> ids(List<Plan> plans) {
    return plans.stream().map(Plan::id).collect(toSet());
  }
}
