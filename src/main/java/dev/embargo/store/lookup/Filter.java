package dev.embargo.store.lookup;

import dev.embargo.message.Caller;
import dev.embargo.message.Destination;
import dev.embargo.message.Refusal;
import dev.embargo.message.Scope;
import dev.embargo.message.State;
import dev.embargo.message.Texts;
import dev.embargo.message.Times;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which messages are meant. Null leaves a field free. The times are exclusive bounds in epoch
 * milliseconds; the due times are on the next attempt of a scheduled message and on the start of
 * any other.
 *
 * @param hosts see {@link Scope}
 * @param search an id, a key, a message id or a correlation id
 * @param cause see {@link FailureIndex}
 * @param schedule the name of the recurring schedule that made it
 * @param closingEvents whether these can match too
 */
public record Filter(
    @Nullable State state,
    @Nullable String exchange,
    @Nullable String routingKey,
    @Nullable String messageId,
    @Nullable String correlationId,
    @Nullable String key,
    @Nullable String keyPrefix,
    String hosts,
    @Nullable String tenant,
    @Nullable String type,
    @Nullable String appId,
    @Nullable Long dueAfter,
    @Nullable Long dueBefore,
    @Nullable Long endedAfter,
    @Nullable Long endedBefore,
    @Nullable String search,
    @Nullable Long cause,
    @Nullable String schedule,
    boolean closingEvents) {
  /** A filter as a user names it, and what it asks of a message. */
  public record Field(String name, String description) {}

  public static final List<Field> FIELDS =
      List.of(
          new Field("state", "The state that it is in."),
          new Field("exchange", "The exchange that it goes to."),
          new Field("routingKey", "The routing key that it leaves with."),
          new Field("messageId", "Its message id."),
          new Field("correlationId", "Its correlation id."),
          new Field("key", "Its key."),
          new Field("keyPrefix", "What its key begins with."),
          new Field("vhost", "Its virtual host."),
          new Field("tenant", "Its tenant."),
          new Field("type", "Its type property."),
          new Field("appId", "Its app id property."),
          new Field("dueFrom", "Like dueAfter, but inclusive. Give only one of them."),
          new Field("dueAfter", "It starts, or is next retried, after this time."),
          new Field("dueBefore", "It starts, or is next retried, before this time."),
          new Field("endedAfter", "It ended after this time."),
          new Field("endedBefore", "It ended before this time."),
          new Field("search", "An id, a key, a message id or a correlation id."),
          new Field("cause", "The cause of a group of problems."),
          new Field("schedule", "The name of the recurring schedule that made it."));

  public static final List<String> NAMES = FIELDS.stream().map(Field::name).toList();

  /**
   * Reads the fields as a user gave them, and confines them to the caller's virtual host and
   * tenant.
   */
  public static Filter of(Map<String, ?> given, Caller caller) {
    for (String field : given.keySet()) {
      if (!NAMES.contains(field)) {
        throw Refusal.invalid(
            field, null, "is not a filter; the filters are " + String.join(", ", NAMES));
      }
    }
    Function<String, @Nullable String> text =
        field -> {
          Object value = given.get(field);
          return value == null ? null : Texts.name(field, value, Texts.LONGEST_NAME);
        };
    String state = text.apply("state");
    String exchange = text.apply("exchange");
    String cause = text.apply("cause");
    Object before = given.get("dueBefore");
    Object endedAfter = given.get("endedAfter");
    Object endedBefore = given.get("endedBefore");
    Scope scope = caller.scope(text.apply("vhost"), text.apply("tenant"));
    return new Filter(
        state == null ? null : State.of(state),
        exchange == null ? null : Destination.exchangeNamed(exchange),
        text.apply("routingKey"),
        text.apply("messageId"),
        text.apply("correlationId"),
        text.apply("key"),
        text.apply("keyPrefix"),
        scope.hosts(),
        scope.tenant(),
        text.apply("type"),
        text.apply("appId"),
        dueAfter(given.get("dueFrom"), given.get("dueAfter")),
        before == null ? null : Times.start("dueBefore", before, null),
        endedAfter == null ? null : Times.end("endedAfter", endedAfter, null),
        endedBefore == null ? null : Times.start("endedBefore", endedBefore, null),
        text.apply("search"),
        cause == null ? null : Long.valueOf(FailureIndex.decode(cause)),
        text.apply("schedule"),
        true);
  }

  private static @Nullable Long dueAfter(@Nullable Object from, @Nullable Object after) {
    if (from == null) {
      return after == null ? null : Times.end("dueAfter", after, null);
    }
    if (after != null) {
      throw Refusal.invalid("dueFrom", from, "cannot go with dueAfter");
    }
    return Times.start("dueFrom", from, null) - 1;
  }

  /**
   * For acting on the messages in a state. A filter for a story does not mean its waiting closing
   * event, though they share many fields.
   */
  public Filter toActOn(State other) {
    return new Filter(
        other,
        exchange,
        routingKey,
        messageId,
        correlationId,
        key,
        keyPrefix,
        hosts,
        tenant,
        type,
        appId,
        dueAfter,
        dueBefore,
        endedAfter,
        endedBefore,
        search,
        cause,
        schedule,
        other != State.SCHEDULED || type != null || messageId != null);
  }

  /** Whether an index leads straight to what it matches. */
  boolean namesMessages() {
    return Stream.of(messageId, correlationId, key, keyPrefix, search, cause, schedule)
        .anyMatch(Objects::nonNull);
  }
}
