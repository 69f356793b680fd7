package dev.embargo.release;

import static dev.embargo.harness.Wait.inSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.harness.Broker;
import dev.embargo.harness.Fault;
import dev.embargo.harness.Http;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Servers;
import dev.embargo.harness.Wait;
import dev.embargo.message.Destination;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * What goes wrong with one destination stays with it. The benchmark measures how late others are.
 */
class IsolationIT {
  @RegisterExtension
  static final Sandbox sandbox =
      Sandbox.withService(
          service -> service.env("EMBARGO_ALLOWED_EXCHANGES", "embargo.outbound,many.*"));

  private final Http http = sandbox.http();

  @Test
  void aStuckQueueHoldsUpNoOtherIsNamedAndThenGetsItsMessagesInOrder() {
    declare("stuck", "stuck.*", Map.of("x-queue-type", "quorum"));
    Inbox stuck = sandbox.broker().consume("stuck");
    Inbox healthy = sandbox.broker().inbox("healthy.*");
    List<String> sent;
    try (Fault suspended = suspend("stuck")) {
      // Far more than the broker lets one channel send to such a queue before it stops reading.
      sent = schedule(3_000, i -> RestMessage.to("stuck." + (i % 3 == 0 ? "main" : i)));
      schedule(200, i -> RestMessage.to("healthy." + i % 20));

      healthy.await(200);
      Wait.untilAsserted(() -> assertThat(health()).contains("'stuck.", "does not confirm"));
      assertThat(http.get("/problems").expect(200).toString()).contains("stuck.");
      http.put("/destinations?routingKey=healthy.0", Map.of("paused", true)).expect(200);
      assertThat(stuck.arrivals()).isEmpty();
    }

    stuck.await(sent.size());
    awaitNoneScheduled("stuck.%");
    stuck.awaitAll(Set.copyOf(sent));
    List<String> main = IntStream.range(0, 1_000).mapToObj(i -> sent.get(3 * i)).toList();
    assertThat(stuck.messageIds().stream().distinct().filter(main::contains)).isEqualTo(main);
    int copies = stuck.arrivals().size() + healthy.arrivals().size() - 3_200;
    assertThat(copies).as("of what the first frozen channel of each lane held").isBetween(0, 600);
    Wait.untilAsserted(() -> assertThat(health()).doesNotContain("'stuck."));
  }

  @Test
  void aFullQueueIsProbedWithOneMessageAndTheRestWaitInTheOrderOfTheirStarts() {
    declare("full", "shared", Map.of("x-max-length", 0, "x-overflow", "reject-publish"));
    Inbox healthy = sandbox.broker().inbox("shared");
    http.schedule(RestMessage.to("shared").id("first"));
    Wait.untilAsserted(() -> assertThat(health()).contains("'shared'", "basic.nack"));
    Instant now = Instant.now();
    List<String> byStart =
        new ArrayList<>(
            schedule(500, i -> RestMessage.to("shared").visibleFrom(now.minusMillis(i))));
    Collections.reverse(byStart);
    healthy.await(3);

    sandbox.broker().onChannel(channel -> channel.queueDelete("full"));

    healthy.awaitAll(Set.copyOf(byStart));
    awaitNoneScheduled("shared");
    assertThat(healthy.messageIds().stream().distinct().filter(byStart::contains))
        .isEqualTo(byStart);
    assertThat(healthy.arrivals().size() - 501).as("copies").isBetween(2, 8);
    Wait.untilAsserted(() -> assertThat(health()).doesNotContain("'shared'"));
  }

  @Test
  void amongManyExchangesAMissingOneMakesNoCopiesAndLosesNothing() {
    Inbox inbox = sandbox.broker().inbox("nothing");
    sandbox
        .broker()
        .onChannel(channel -> {
          for (int i = 1; i < 100; i++) {
            channel.exchangeDeclare("many." + i, "fanout");
            channel.queueBind(inbox.queue(), "many." + i, "");
          }
          return null;
        });

    schedule(2_000, i -> RestMessage.to("many").with("exchange", "many." + (i + 1) % 100));

    inbox.await(1_980);
    Wait.until("20 to be retried", () -> timers("many", "code = 'no-exchange'") == 20);
    sandbox.broker().onChannel(channel -> channel.exchangeDeclare("many.0", "fanout"));
    sandbox.broker().onChannel(channel -> channel.queueBind(inbox.queue(), "many.0", ""));
    inbox.await(2_000);
    awaitNoneScheduled("many");
    assertThat(inbox.messageIds()).hasSize(2_000).doesNotHaveDuplicates();
  }

  @Test
  void whatFallsDueBehindABacklogWithAKeyForEachUserDoesNotWaitForIt() {
    Inbox inbox = sandbox.broker().inbox("crowd.*");
    List<String> keys = keysInOneLane("crowd.", 10_000);
    Instant start = inSeconds(-1);

    List<String> sent =
        schedule(
            keys.size(),
            i ->
                i < keys.size() - 5
                    ? RestMessage.to(keys.get(i)).visibleFrom(start)
                    : RestMessage.to(keys.getLast()).visibleFrom(start.plusMillis(1)));

    inbox.await(sent.size());
    assertThat(inbox.messageIds().subList(0, 5_000))
        .containsSubsequence(sent.subList(sent.size() - 5, sent.size()));
  }

  @Test
  void aFloodThatNoQueueTakesIsRetriedInALaneOfItsOwn() {
    Inbox inbox = sandbox.broker().inbox("wanted.*");

    schedule(3_000, i -> RestMessage.to((i % 100 == 0 ? "wanted." : "unwanted.") + i));

    inbox.await(30);
    Wait.until(
        "a second attempt", () -> timers("unwanted.%", "attempts > 1 and lane = 100") == 2_970);
    assertThat(health()).doesNotContain("unwanted");
    http.post("/messages/cancel", Map.of("filter", Map.of("state", "scheduled"))).expect(200);
    awaitNoneScheduled("unwanted.%");
    assertThat(inbox.messageIds()).hasSize(30);
  }

  @Test
  void aDestinationRecoversThoughItsOldestMessagesKeepExpiring() {
    declare("brim", "brief", Map.of("x-max-length", 0, "x-overflow", "reject-publish"));
    Instant start = inSeconds(0.5);
    schedule(
        5_000,
        i ->
            RestMessage.to("brief")
                .visibleFrom(start.plusMillis(15L * i))
                .visibleTo(start.plusMillis(15L * i + 1_000)));
    Wait.untilAsserted(() -> assertThat(health()).contains("'brief'"));
    Wait.untilPast(start.plusSeconds(2));
    Inbox inbox = sandbox.broker().inbox("brief");

    sandbox.broker().onChannel(channel -> channel.queueDelete("brim"));

    inbox.await(50);
    http.post("/messages/cancel", Map.of("filter", Map.of("routingKey", "brief"))).expect(200);
  }

  private static List<String> keysInOneLane(String prefix, int count) {
    return IntStream.iterate(0, i -> i + 1)
        .mapToObj(i -> prefix + i)
        .filter(key -> new Destination(Broker.OUTBOUND, key).number() % 4 == 0)
        .limit(count)
        .toList();
  }

  private List<String> schedule(int count, IntFunction<RestMessage> message) {
    return http.post("/messages/batch", IntStream.range(0, count).mapToObj(message).toList())
        .expect(200)
        .findValuesAsText("messageId");
  }

  private static void declare(String queue, String key, Map<String, Object> arguments) {
    sandbox
        .broker()
        .onChannel(channel -> {
          channel.queueDeclare(queue, true, false, false, arguments);
          return channel.queueBind(queue, Broker.OUTBOUND, key);
        });
  }

  private static Fault suspend(String queue) {
    String script =
        """
        {ok, Q} = rabbit_amqqueue:lookup(rabbit_misc:r(<<"%s">>, queue, <<"%s">>)),
        {Name, _} = amqqueue:get_pid(Q), sys:%%s(Name)\
        """
            .formatted(sandbox.broker().virtualHost(), queue);
    Servers.erlang(script.formatted("suspend"));
    return () -> Servers.erlang(script.formatted("resume"));
  }

  private static String health() {
    return sandbox.api().root().get("/q/health/ready").asString();
  }

  private static void awaitNoneScheduled(String routingKeys) {
    Wait.until("all to have ended", () -> timers(routingKeys, "true") == 0);
  }

  private static long timers(String routingKeys, String condition) {
    return sandbox
        .database()
        .number(
            "select count(*) from timer join scheduled_message using (id) where routing_key like ? and "
                + condition,
            routingKeys);
  }
}
