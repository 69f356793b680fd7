package dev.embargo;

import static dev.embargo.harness.Api.expect;
import static dev.embargo.harness.Wait.inSeconds;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Arrival;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Replica;
import dev.embargo.harness.Sandbox;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class OrderIT {
  @RegisterExtension static final Sandbox sandbox = Sandbox.withService();

  private static final int DESTINATIONS = 5;
  private static final int MESSAGES = 6_000;

  private record Sent(String routingKey, String id, Instant start) {}

  @Test
  void withTwoReplicasEachDestinationGetsItsMessagesByStartThenByArrivalAndOnlyOnce() {
    Replica second = sandbox.newReplica().start();
    Inbox inbox = sandbox.broker().inbox("ordered.*");
    // Order is promised among stored messages, so the starts lie well after the intake.
    Instant first = inSeconds(12);
    Random random = new Random(1);
    List<Sent> sent =
        IntStream.range(0, MESSAGES)
            .mapToObj(
                i ->
                    new Sent(
                        "ordered." + random.nextInt(DESTINATIONS),
                        "m" + i,
                        first.plusMillis(100L * random.nextInt(10))))
            .toList();

    sandbox
        .broker()
        .publish(
            sent.stream()
                .map(m -> AmqpMessage.to(m.routingKey()).id(m.id()).visibleFrom(m.start()))
                .toList());

    Map<String, List<Arrival>> arrivals =
        inbox.await(MESSAGES).stream().collect(groupingBy(Arrival::routingKey));
    assertThat(arrivals).hasSize(DESTINATIONS);
    arrivals.forEach(
        (routingKey, received) -> {
          List<String> expected =
              sent.stream()
                  .filter(m -> m.routingKey().equals(routingKey))
                  .sorted(Comparator.comparing(Sent::start))
                  .map(Sent::id)
                  .toList();
          assertThat(received.stream().map(Arrival::messageId).toList()).isEqualTo(expected);
        });
    assertThat(second.isRunning()).isTrue();
  }

  @Test
  void messagesWithNoStartLeaveAsTheyArrived() {
    Inbox inbox = sandbox.broker().inbox("immediate");
    List<String> ids = IntStream.range(0, 3_000).mapToObj(i -> "i" + i).toList();

    sandbox.broker().publish(ids.stream().map(id -> AmqpMessage.to("immediate").id(id)).toList());

    inbox.await(ids.size());
    assertThat(inbox.messageIds()).isEqualTo(ids);
  }

  @Test
  void aRestBatchLeavesInTheOrderOfItsItems() {
    Inbox inbox = sandbox.broker().inbox("batched");
    List<String> ids = IntStream.range(0, 3_000).mapToObj(i -> "b" + i).toList();

    expect(
        200,
        sandbox
            .api()
            .request(
                ids.stream()
                    .map(id -> Map.of("routingKey", "batched", "messageId", id, "payload", 1))
                    .toList())
            .post("/messages/batch"));

    inbox.await(ids.size());
    assertThat(inbox.messageIds()).isEqualTo(ids);
  }
}
