package dev.embargo.intake;

import dev.embargo.message.Destination;
import dev.embargo.message.Envelope;
import dev.embargo.message.FieldValue;
import dev.embargo.message.Headers;
import dev.embargo.message.Property;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** An entry of the header in which the broker records how a message was dead-lettered. */
record Death(FieldValue entry) {
  private static final String HEADER = "x-death";

  /** The latest first. */
  static List<Death> all(Headers headers) {
    FieldValue deaths = headers.get(HEADER);
    return deaths == null ? List.of() : deaths.children().stream().map(Death::new).toList();
  }

  /**
   * Restores the TTL, and removes the traces of dead-lettering by our own queues.
   *
   * @return where the producer published it; a policy may since have changed the routing key
   */
  static Destination undo(Envelope envelope, Predicate<String> isOurs, Destination deliveredAs) {
    Headers headers = envelope.headers();
    List<Death> deaths = all(headers);
    Destination original = deliveredAs;
    Set<String> seen = new HashSet<>();
    for (Death death : deaths) {
      if (isOurs.test(death.queue()) && seen.add(death.queue())) {
        original = death.publishedTo(original);
        if (death.entry.table().scalar("original-expiration") instanceof String ttl) {
          envelope.setText(Property.EXPIRATION, ttl);
        }
      }
    }
    List<FieldValue> others =
        deaths.stream().filter(death -> !isOurs.test(death.queue())).map(Death::entry).toList();
    if (others.isEmpty()) {
      headers.remove(HEADER);
    } else {
      headers.put(HEADER, FieldValue.ofArray(others));
    }
    for (String prefix : List.of("x-first-death-", "x-last-death-")) {
      if (isOurs.test(Objects.toString(headers.scalar(prefix + "queue")))) {
        Stream.of("queue", "reason", "exchange").forEach(part -> headers.remove(prefix + part));
      }
    }
    return original;
  }

  String queue() {
    return Objects.toString(entry.table().scalar("queue"), "");
  }

  /** Whether a consumer turned it down, as opposed to a limit of the queue. */
  boolean wasRejected() {
    return "rejected".equals(entry.table().scalar("reason"));
  }

  boolean hasExpired() {
    return "expired".equals(entry.table().scalar("reason"));
  }

  boolean cameFrom(Destination destination) {
    return entry.table().get("exchange") != null && publishedTo(destination).equals(destination);
  }

  private Destination publishedTo(Destination otherwise) {
    Headers fields = entry.table();
    FieldValue keys = fields.get("routing-keys");
    FieldValue key = keys == null || keys.children().isEmpty() ? null : keys.children().get(0);
    return new Destination(
        Objects.toString(fields.scalar("exchange"), otherwise.exchange()),
        key != null && !key.nestsDeeperThan(0) && key.read() instanceof String text
            ? text
            : otherwise.routingKey());
  }
}
