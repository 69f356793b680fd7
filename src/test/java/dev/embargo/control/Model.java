package dev.embargo.control;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The rules of docs/control.md in memory. Each operation returns the HTTP status that it should
 * get. Times are whole hours from the start of the test, so that none passes while it runs.
 */
final class Model {
  static final int NOW = 0;
  static final int NEVER = Integer.MAX_VALUE;

  /** Everything that makes two messages the same. A null time or version is not stated. */
  record Sent(
      String tenant,
      String messageId,
      String route,
      String key,
      Long version,
      Integer start,
      Integer end,
      String body) {}

  /** What can be seen of a message. */
  record View(String messageId, String state, String route, Integer start, int end, int repeats) {}

  static final class Message {
    final Sent sent;
    String id;
    String state;
    String route;
    String body;
    Integer start;
    int end = NEVER;
    int repeats;
    boolean holdsKey;
    boolean touchedSince;

    Message(Sent sent, String state) {
      this.sent = sent;
      this.state = state;
      this.route = sent.route();
      this.body = sent.body();
    }

    boolean is(String... states) {
      return List.of(states).contains(state);
    }

    View view() {
      return new View(sent.messageId(), state, route, start, end, repeats);
    }
  }

  final List<Message> messages = new ArrayList<>();
  final Set<String> paused = new HashSet<>();
  private final Map<List<String>, Long> versions = new HashMap<>();
  private final String unboundRoute;

  Model(String unboundRoute) {
    this.unboundRoute = unboundRoute;
  }

  /** Over AMQP there is nobody to refuse, so what REST would refuse is recorded. */
  int schedule(Sent sent, boolean keep, boolean overAmqp) {
    Message earlier =
        sent.key() == null ? last(m -> m.sent.equals(sent)) : under(sent.tenant(), sent.key());
    if (earlier != null
        && earlier.sent.equals(sent)
        && (sent.key() == null || !(earlier.is("cancelled") || earlier.touchedSince))) {
      earlier.repeats++;
      return earlier.is("cancelled") ? 409 : 200;
    }
    if (isStale(sent.tenant(), sent.key(), sent.version())) {
      if (earlier == null && overAmqp) {
        messages.add(new Message(sent, "cancelled"));
      }
      return earlier == null || earlier.is("cancelled") ? 409 : 200;
    }
    if (keep && earlier != null && earlier.is("scheduled", "delivered")) {
      return 200;
    }
    boolean replaces = earlier != null && earlier.is("scheduled");
    boolean inherits = replaces && sent.start() == null;
    Message message = new Message(sent, "scheduled");
    message.start = Objects.requireNonNullElse(sent.start(), inherits ? earlier.start : NOW);
    message.end = Objects.requireNonNullElse(sent.end(), inherits ? earlier.end : NEVER);
    if (isClosed(message.start, message.end)) {
      if (!overAmqp) {
        return 422;
      }
      message.state = "expired";
    }
    if (replaces) {
      earlier.state = "replaced";
    }
    message.holdsKey = sent.key() != null;
    see(sent.tenant(), sent.key(), sent.version());
    messages.add(message);
    return 201;
  }

  void reject(Sent sent) {
    messages.add(new Message(sent, "rejected"));
  }

  int cancel(Message message) {
    if (message.is("scheduled", "failed", "rejected")) {
      message.state = "cancelled";
    }
    return message.is("cancelled") ? 200 : 409;
  }

  int cancelKey(String tenant, String key, Long version) {
    if (isStale(tenant, key, version)) {
      return 200;
    }
    see(tenant, key, version);
    Message latest = under(tenant, key);
    if (latest == null) {
      return 404;
    }
    latest.touchedSince = true;
    return cancel(latest);
  }

  int editWindow(Message message, Integer start, Integer end) {
    if (!isEditable(message)) {
      return 409;
    }
    Integer newStart = start == null ? message.start : start;
    int newEnd = Objects.requireNonNullElse(end, message.end);
    if (!message.is("rejected") && newStart >= newEnd) {
      return 400;
    }
    if (message.is("scheduled") && isClosed(newStart, newEnd)) {
      return 422;
    }
    message.start = newStart;
    message.end = newEnd;
    message.touchedSince = true;
    return 200;
  }

  int editContent(Message message, String route, String body) {
    int status = editWindow(message, null, null);
    if (status == 200) {
      message.route = route;
      message.body = body;
    }
    return status;
  }

  int release(Message message) {
    if (!message.is("scheduled")) {
      return 409;
    }
    message.start = Math.min(NOW, message.start);
    message.touchedSince = true;
    return 200;
  }

  int retry(Message message) {
    if (!message.is("failed", "rejected", "expired")
        || (message.holdsKey
            && !message.equals(under(message.sent.tenant(), message.sent.key())))) {
      return 409;
    }
    if (message.start == null || (message.is("rejected") && message.start >= message.end)) {
      return 400;
    }
    if (isClosed(message.start, message.end)) {
      return 422;
    }
    message.state = "scheduled";
    return 200;
  }

  /** What the timer does. One refusal by the broker is all that it takes to fail. */
  void releaseWhatIsDue() {
    for (Message message : messages) {
      if (message.is("scheduled") && message.start <= NOW && !paused.contains(message.route)) {
        message.state = message.route.equals(unboundRoute) ? "failed" : "delivered";
      }
    }
  }

  List<Message> where(Predicate<Message> test) {
    return messages.stream().filter(test).toList();
  }

  private static boolean isEditable(Message message) {
    return message.is("scheduled", "failed", "rejected", "expired");
  }

  private static boolean isClosed(int start, int end) {
    return end <= Math.max(NOW, start);
  }

  private Message under(String tenant, String key) {
    return last(m -> m.holdsKey && m.sent.tenant().equals(tenant) && key.equals(m.sent.key()));
  }

  private Message last(Predicate<Message> test) {
    return where(test).stream().reduce((first, second) -> second).orElse(null);
  }

  private boolean isStale(String tenant, String key, Long version) {
    return version != null && version <= versions.getOrDefault(List.of(tenant, key), -1L);
  }

  private void see(String tenant, String key, Long version) {
    if (version != null) {
      versions.put(List.of(tenant, key), version);
    }
  }
}
