package dev.embargo;

import static dev.embargo.harness.Api.expect;
import static dev.embargo.harness.Wait.inSeconds;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Arrival;
import dev.embargo.harness.Fault;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Replica;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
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
            .mapToObj(i ->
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
    arrivals.forEach((routingKey, received) -> {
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
  void aDenseStreamDoesNotOvertakeALockedMessageAndMissesNoneThatIsCommittedBehindIt() {
    Inbox inbox = sandbox.broker().inbox("dense");
    Instant first = inSeconds(3);
    List<String> stream = IntStream.range(0, 1_500).mapToObj(i -> "d" + i).toList();
    List<RestMessage> batch =
        IntStream.range(0, stream.size())
            .mapToObj(
                i -> RestMessage.to("dense").id(stream.get(i)).visibleFrom(first.plusMillis(i)))
            .toList();
    JsonNode items = sandbox.http().post("/messages/batch", batch).expect(200).required("items");
    List<String> behind = IntStream.range(0, 10).mapToObj(i -> "behind" + i).toList();

    try (Fault lock = sandbox.database().lockTimer(items.get(1_000).required("id").asText())) {
      Wait.untilPast(first.plusMillis(100));
      behind.forEach(
          id -> sandbox.http().schedule(RestMessage.to("dense").id(id).visibleFrom(first)));
      Wait.untilPast(first.plusMillis(stream.size()));
    }

    List<Arrival> arrivals = inbox.await(stream.size() + behind.size());
    assertThat(inbox.messageIds()).filteredOn(id -> id.startsWith("d")).isEqualTo(stream);
    assertThat(inbox.messageIds()).filteredOn(id -> id.startsWith("b")).isEqualTo(behind);
    assertThat(arrivals).noneMatch(arrival -> arrival.at().isBefore(arrival.dueAt()));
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
