package dev.embargo.message;

import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An entry of the header in which the broker records how a message was dead-lettered. */
public record Death(FieldValue entry) {
  /** What a quorum queue adds to a message that it has delivered before. */
  public static final List<String> COUNTERS = List.of("x-delivery-count", "x-acquired-count");

  private static final String HEADER = "x-death";

  public static @Nullable Death latest(Headers headers) {
    return all(headers).stream().findFirst().orElse(null);
  }

  /** The latest first. */
  public static List<Death> all(Headers headers) {
    FieldValue deaths = headers.get(HEADER);
    return deaths == null ? List.of() : deaths.children().stream().map(Death::new).toList();
  }

  /**
   * Restores the TTL, and removes the traces of dead-lettering by the queues that are asked for.
   *
   * @return where the producer published it; a policy may since have changed the routing key
   */
  public static Destination undo(
      Envelope envelope, Predicate<String> isAskedFor, Destination deliveredAs) {
    Headers headers = envelope.headers();
    List<Death> deaths = all(headers);
    Destination original = deliveredAs;
    Set<String> seen = new HashSet<>();
    for (Death death : deaths) {
      if (isAskedFor.test(death.queue()) && seen.add(death.queue())) {
        original = death.publishedTo(original);
        if (death.entry.table().scalar("original-expiration") instanceof String ttl) {
          envelope.setText(Property.EXPIRATION, ttl);
        }
      }
    }
    List<FieldValue> others =
        deaths.stream().filter(death -> !isAskedFor.test(death.queue())).map(Death::entry).toList();
    if (others.isEmpty()) {
      headers.remove(HEADER);
    } else {
      headers.put(HEADER, FieldValue.ofArray(others));
    }
    for (String prefix : List.of("x-first-death-", "x-last-death-")) {
      if (isAskedFor.test(Objects.toString(headers.scalar(prefix + "queue")))) {
        Stream.of("queue", "reason", "exchange").forEach(part -> headers.remove(prefix + part));
      }
    }
    return original;
  }

  public String queue() {
    return Objects.toString(entry.table().scalar("queue"), "");
  }

  /** Whether a consumer turned it down, as opposed to a limit of the queue. */
  public boolean wasRejected() {
    return "rejected".equals(entry.table().scalar("reason"));
  }

  /** Whether it was rejected, or given back as often as a quorum queue allows. */
  public boolean isByAConsumer() {
    return wasRejected() || "delivery_limit".equals(entry.table().scalar("reason"));
  }

  /** In whole seconds, as text. */
  public String time() {
    return Objects.toString(entry.table().scalar("time"), "");
  }

  public boolean hasExpired() {
    return "expired".equals(entry.table().scalar("reason"));
  }

  public boolean cameFrom(Destination destination) {
    return entry.table().get("exchange") != null && publishedTo(destination).equals(destination);
  }

  public Destination publishedTo(Destination otherwise) {
    Headers fields = entry.table();
    FieldValue keys = fields.get("routing-keys");
    FieldValue key = keys == null || keys.children().isEmpty() ? null : keys.children().getFirst();
    return new Destination(
        Objects.toString(fields.scalar("exchange"), otherwise.exchange()),
        key != null && !key.nestsDeeperThan(0) && key.read() instanceof String text
            ? text
            : otherwise.routingKey());
  }
}
