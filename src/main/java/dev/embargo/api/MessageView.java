package dev.embargo.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.embargo.message.Addressing;
import dev.embargo.message.Content;
import dev.embargo.message.State;
import dev.embargo.message.VirtualHost;
import dev.embargo.message.Window;
import dev.embargo.store.lookup.MessageRecord;
import dev.embargo.store.messages.MessageRow;
import java.time.Instant;
import java.util.Objects;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** A message's record, as the API gives it. */
@Schema(name = "Message")
@JsonInclude(JsonInclude.Include.NON_NULL)
public record MessageView(
    String id,
    String messageId,
    @Nullable String correlationId,
    String state,
    String vhost,
    String exchange,
    String routingKey,
    @Nullable String queue,
    @Nullable Instant visibleFrom,
    @Nullable Instant visibleTo,
    @Nullable String key,
    @Nullable Long version,
    @Nullable String tenant,
    @Nullable String onClose,
    @Nullable String closingEvent,
    @Nullable String closingEventState,
    @Nullable String closes,
    @Nullable String replays,
    @Nullable String type,
    @Nullable String appId,
    @Nullable Integer size,
    Instant acceptedAt,
    @Nullable Instant nextAttemptAt,
    @Nullable Instant endedAt,
    int attempts,
    int repeats,
    @Nullable String code,
    @Nullable String reason,
    @Nullable String field,
    @Nullable String value) {

  static MessageView of(MessageRecord message, boolean withContent) {
    return new MessageView(
        Long.toString(message.id()),
        message.messageId(),
        message.correlationId(),
        message.state(),
        VirtualHost.ofStored(message.vhost()).name(),
        message.exchange(),
        message.routingKey(),
        message.queue(),
        Window.instant(message.startsAt()),
        Window.instant(message.endsAt()),
        message.key(),
        message.version(),
        message.tenant().isEmpty() ? null : message.tenant(),
        message.onClose(),
        Objects.toString(message.closingEvent(), null),
        message.closingEventState(),
        Objects.toString(message.closes(), null),
        Objects.toString(message.replays(), null),
        message.type(),
        message.appId(),
        message.bodySize(),
        Instant.ofEpochMilli(message.acceptedAt()),
        message.attempts() == 0 ? null : Window.instant(message.dueAt()),
        Window.instant(message.endedAt()),
        message.attempts(),
        message.repeats(),
        message.code(),
        message.reason(),
        message.field(),
        withContent ? message.value() : null);
  }

  /** A message that has just been scheduled, without asking the database again. */
  static MessageView of(MessageRow row) {
    Addressing addressing = row.addressing();
    Content content = row.content();
    return new MessageView(
        Long.toString(row.id()),
        content.messageId(),
        content.correlationId(),
        State.SCHEDULED.label(),
        addressing.vhost().name(),
        addressing.destination().exchange(),
        addressing.destination().routingKey(),
        addressing.queue(),
        Window.instant(row.startsAt()),
        Window.instant(row.endsAt()),
        addressing.key(),
        addressing.version(),
        addressing.tenant().isEmpty() ? null : addressing.tenant(),
        addressing.onClose(),
        null,
        null,
        null,
        null,
        content.type(),
        content.appId(),
        content.body().length,
        Instant.ofEpochMilli(row.origin().acceptedAt()),
        null,
        null,
        0,
        0,
        null,
        null,
        null,
        null);
  }
}
