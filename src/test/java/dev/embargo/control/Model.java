package dev.embargo.control;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The rules of docs/keys.md, closing-events.md and control.md in memory. Each operation returns the
 * HTTP status that it should get. Times are whole hours from the start of the test, so that none
 * passes while it runs.
 */
final class Model {
  static final int ATTEMPTS = 2;
  static final int NOW = 0;
  static final int NEVER = Integer.MAX_VALUE;
  static final int UNREADABLE = Integer.MAX_VALUE;

  /** Everything that makes two messages the same. A null time or version is not stated. */
  record Sent(
      String tenant,
      String messageId,
      String route,
      String key,
      Long version,
      Integer start,
      Integer end,
      String body,
      Integer delay,
      boolean onClose) {
    boolean statesStart() {
      return start != null || saysNow();
    }

    boolean saysNow() {
      return start == null && delay != null && delay == 0;
    }

    List<Object> identity() {
      return Arrays.asList(tenant, messageId, route, key, version, start, end, body);
    }
  }

  /** What a correction takes over. */
  private record Kept(int start, int end, boolean onClose) {}

  /** What can be seen of a message. */
  record View(
      String messageId,
      String state,
      String route,
      Integer start,
      int end,
      int repeats,
      boolean onClose,
      String closingEvent) {}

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

    /** The state in which a cancel found it. */
    String cancelledAs;

    Message replays;

    /** Whether it goes to the consumer's queue alone, and as which attempt. */
    boolean alone;

    int attempt = 1;
    boolean turnedDown;

    boolean onClose;

    /** The state of its closing event, once it has one. */
    String closingEvent;

    /** Of a message under a key that was rejected for something else, or {@link #UNREADABLE}. */
    Integer statedStart;

    Message(Sent sent, String state) {
      this.sent = sent;
      this.state = state;
      this.route = sent.route();
      this.body = sent.body();
      this.onClose = sent.onClose();
    }

    boolean is(String... states) {
      return List.of(states).contains(state);
    }

    View view() {
      return new View(sent.messageId(), state, route, start, end, repeats, onClose, closingEvent);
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
        sent.key() == null
            ? last(m -> m.replays == null && !m.alone && m.sent.identity().equals(sent.identity()))
            : under(sent.tenant(), sent.key());
    if (earlier != null
        && earlier.sent.identity().equals(sent.identity())
        && (sent.key() == null || changesNothing(sent, earlier))) {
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
    Kept kept = sent.key() == null ? new Kept(NOW, NEVER, false) : keptFor(sent, earlier);
    if (kept.start() == UNREADABLE) {
      if (overAmqp) {
        reject(sent, null);
      }
      return 400;
    }
    Message message = new Message(sent, "scheduled");
    message.start = Objects.requireNonNullElse(sent.start(), sent.saysNow() ? NOW : kept.start());
    message.onClose |= kept.onClose();
    boolean keepsEnd =
        sent.start() == null || (kept.onClose() && !sent.onClose() && message.start < kept.end());
    message.end = Objects.requireNonNullElse(sent.end(), keepsEnd ? kept.end() : NEVER);
    if (isClosed(message.start, message.end)) {
      if (!overAmqp) {
        return 422;
      }
      message.state = "expired";
    }
    if (replaces) {
      earlier.state = "replaced";
    } else if (earlier != null) {
      stopReplays(earlier);
    }
    message.holdsKey = sent.key() != null;
    see(sent.tenant(), sent.key(), sent.version());
    messages.add(message);
    return 201;
  }

  private static boolean changesNothing(Sent sent, Message latest) {
    return !latest.is("cancelled")
        && !latest.touchedSince
        && !(sent.saysNow() && latest.start > NOW)
        && (latest.onClose || !sent.onClose());
  }

  private Kept keptFor(Sent sent, Message latest) {
    Message open =
        last(m -> isUnder(m, sent.tenant(), sent.key()) && "scheduled".equals(m.closingEvent));
    Kept kept = open == null ? new Kept(NOW, NEVER, false) : new Kept(NOW, open.end, true);
    if (latest != null && (latest.is("scheduled") || (!sent.statesStart() && latest.start > NOW))) {
      kept = new Kept(latest.start, latest.end, latest.onClose);
    } else if (latest != null && latest.is("failed") && latest.end > NOW) {
      kept = new Kept(NOW, latest.end, latest.onClose);
    }
    Message rejected =
        rejectedSince(latest, sent.tenant(), sent.key()).stream()
            .filter(m -> m.statedStart != null)
            .reduce((first, second) -> second)
            .orElse(null);
    return sent.statesStart() || rejected == null || rejected.statedStart <= NOW
        ? kept
        : new Kept(Math.max(kept.start(), rejected.statedStart), kept.end(), kept.onClose());
  }

  private List<Message> rejectedSince(Message latest, String tenant, String key) {
    return messages.subList(messages.indexOf(latest) + 1, messages.size()).stream()
        .filter(m -> isUnder(m, tenant, key))
        .toList();
  }

  void reject(Sent sent, Integer statedStart) {
    Message message = new Message(sent, "rejected");
    message.statedStart = statedStart;

    messages.add(message);
  }

  int cancel(Message message) {
    if (message.is("scheduled", "failed", "rejected")) {
      message.cancelledAs = message.state;
      message.state = "cancelled";
    }
    return close(message) || message.is("cancelled") ? 200 : 409;
  }

  private boolean close(Message message) {
    if ("scheduled".equals(message.closingEvent)) {
      stopReplays(message);
    }
    boolean waits = "scheduled".equals(message.closingEvent);
    message.closingEvent = waits ? "delivered" : message.closingEvent;
    return waits;
  }

  int cancelKey(String tenant, String key, Long version) {
    if (isStale(tenant, key, version)) {
      return 200;
    }
    see(tenant, key, version);
    Message latest = under(tenant, key);
    List<Message> others = new ArrayList<>(rejectedSince(latest, tenant, key));
    others.removeIf(m -> !m.is("rejected"));
    others.addAll(where(m -> isUnder(m, tenant, key) && "scheduled".equals(m.closingEvent)));
    others.forEach(this::cancel);
    if (latest == null) {
      return others.isEmpty() ? 404 : 200;
    }
    latest.touchedSince |= latest.is("delivered", "expired");
    int status = cancel(latest);
    return others.isEmpty() ? status : 200;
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
    if (message.replays != null && newEnd > message.end) {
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
    if (!message.is("failed", "rejected", "expired") || isCorrected(message)) {
      return 409;
    }

    if (message.start == null || (message.is("rejected") && message.start >= message.end)) {
      return 400;
    }
    return reopen(message);
  }

  int restore(Message message) {
    if (!message.is("cancelled") || message.cancelledAs == null) {
      return 409;
    }
    if (!message.cancelledAs.equals("scheduled")) {
      message.state = message.cancelledAs;
      return 200;
    }
    return isCorrected(message) ? 409 : reopen(message);
  }

  private int reopen(Message message) {
    if (message.replays != null && isOutdated(message.replays)) {
      return 409;
    }
    if (isClosed(message.start, message.end)) {
      return 422;
    }
    message.state = "scheduled";
    return 200;
  }

  int replay(Message message, boolean toQueue) {
    Message original = Objects.requireNonNullElse(message.replays, message);
    if (!message.is("delivered") || isOutdated(original)) {
      return 409;
    }
    Message replay = again(message);
    replay.replays = original;
    replay.attempt = 1;
    replay.alone = toQueue || message.alone;
    return 201;
  }

  /** The consumer rejects what was delivered. The waits are too short to count. */
  void turnDown(Message message) {
    message.turnedDown = true;
    Message next = again(message);
    next.alone = true;
    next.attempt++;
    next.state = next.attempt > ATTEMPTS ? "failed" : "scheduled";
  }

  private Message again(Message message) {
    Sent sent = message.sent;
    Message again =
        new Message(
            new Sent(
                sent.tenant(),
                sent.messageId(),
                message.route,
                null,
                null,
                null,
                null,
                message.body,
                null,
                false),
            "scheduled");
    again.start = NOW;
    again.end = message.end;
    again.attempt = message.attempt;
    messages.add(again);
    return again;
  }

  /** Says whether the message could be moved. */
  boolean shift(Message message, int hours) {
    int end = message.end == NEVER ? NEVER : message.end + hours;
    return editWindow(message, message.start + hours, end) == 200;
  }

  private void stopReplays(Message original) {
    where(m -> original.equals(m.replays) && m.is("scheduled")).forEach(m -> m.state = "replaced");
  }

  private boolean isOutdated(Message original) {
    return isCorrected(original) || "delivered".equals(original.closingEvent);
  }

  private boolean isCorrected(Message message) {
    return message.sent.key() != null
        && messages.indexOf(under(message.sent.tenant(), message.sent.key()))
            > messages.indexOf(message);
  }

  /** What the timer does. One refusal by the broker is all that it takes to fail. */
  void releaseWhatIsDue() {
    for (Message message : messages) {
      if (message.is("scheduled") && message.start <= NOW && !paused.contains(message.route)) {
        message.state =
            !message.alone && message.route.equals(unboundRoute) ? "failed" : "delivered";
        if (message.is("delivered")) {
          where(m ->
                  message.holdsKey
                      && isUnder(m, message.sent.tenant(), message.sent.key())
                      && "scheduled".equals(m.closingEvent))
              .forEach(m -> m.closingEvent = "replaced");
          message.closingEvent = message.onClose ? "scheduled" : null;
        }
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
    return last(m -> m.holdsKey && isUnder(m, tenant, key));
  }

  private static boolean isUnder(Message message, String tenant, String key) {
    return message.sent.tenant().equals(tenant) && key.equals(message.sent.key());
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
