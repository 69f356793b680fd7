package dev.embargo.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;

/** A consumer that records what arrives in its queue, in order. */
public final class Inbox {
  private final Queue<Arrival> arrivals = new ConcurrentLinkedQueue<>();
  private final String queue;

  Inbox(Channel channel, String queue) {
    this.queue = queue;
    Unchecked.run(() ->
        channel.basicConsume(
            queue,
            true,
            (tag, delivery) -> arrivals.add(new Arrival(Instant.now(), delivery)),
            tag -> {}));
  }

  public String queue() {
    return queue;
  }

  /** What has arrived so far. */
  public List<Arrival> arrivals() {
    return List.copyOf(arrivals);
  }

  public List<String> messageIds() {
    return arrivals.stream().map(Arrival::messageId).toList();
  }

  /** Waits for at least so many, and returns all that have arrived. */
  public List<Arrival> await(int count) {
    Wait.untilAsserted(
        () -> assertThat(arrivals.size()).as("arrivals in " + queue).isGreaterThanOrEqualTo(count));
    return arrivals();
  }

  /** Waits for the first, and fails if another came with it. */
  public Arrival awaitOne() {
    List<Arrival> all = await(1);
    assertThat(all).hasSize(1);
    return all.get(0);
  }

  /** Waits for the first copy of the message with this message_id. */
  public Arrival await(String messageId) {
    awaitAll(Set.of(messageId));
    return arrivals.stream().filter(a -> messageId.equals(a.messageId())).findFirst().orElseThrow();
  }

  public void awaitAll(Set<String> messageIds) {
    Wait.untilAsserted(() -> {
      Set<String> missing = new HashSet<>(messageIds);
      arrivals.forEach(arrival -> missing.remove(arrival.messageId()));
      assertThat(missing.stream().limit(10).toList()).as("%d missing", missing.size()).isEmpty();
    });
  }
}
