package dev.embargo.store.lookup;

import dev.embargo.store.Tx;
import dev.embargo.store.sealing.Seal;
import dev.embargo.store.sealing.SealedText;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A message with its state and without its content, as people look it up. */
public record MessageRecord(
    long id,
    String messageId,
    @Nullable String correlationId,
    @Nullable String type,
    @Nullable String appId,
    String state,
    String exchange,
    String routingKey,
    @Nullable String queue,
    String vhost,
    String tenant,
    @Nullable String key,
    @Nullable Long version,
    @Nullable String onClose,
    String wayIn,
    String source,
    long acceptedAt,
    @Nullable Long startsAt,
    @Nullable Long endsAt,
    @Nullable Long dueAt,
    @Nullable Long endedAt,
    @Nullable Integer bodySize,
    int revision,
    int repeats,
    int attempts,
    @Nullable String code,
    @Nullable String reason,
    @Nullable String field,
    @Nullable String value,
    boolean mayHaveLeft,
    @Nullable Long closes,
    @Nullable Long replays,
    @Nullable Long closingEvent,
    @Nullable String closingEventState) {

  /** From a row of the view {@code message_record}. */
  static MessageRecord read(Tx tx, ResultSet row) throws SQLException {
    Integer size = row.getObject("body_size", Integer.class);
    String value = row.getString("value");
    int valueKey = row.getInt("value_sealed_with");
    return new MessageRecord(
        row.getLong("id"),
        row.getString("message_id"),
        row.getString("correlation_id"),
        row.getString("type"),
        row.getString("app_id"),
        row.getString("state"),
        row.getString("exchange"),
        row.getString("routing_key"),
        row.getString("queue"),
        row.getString("vhost"),
        row.getString("tenant"),
        row.getString("key"),
        row.getObject("version", Long.class),
        row.getString("on_close"),
        row.getString("way_in"),
        row.getString("source"),
        row.getLong("accepted_at"),
        row.getObject("starts_at", Long.class),
        row.getObject("ends_at", Long.class),
        row.getObject("due_at", Long.class),
        row.getObject("ended_at", Long.class),
        size == null ? null : Integer.valueOf(Seal.bodySize(row.getInt("sealed_with"), size)),
        row.getInt("revision"),
        row.getInt("repeats"),
        row.getInt("attempts"),
        row.getString("code"),
        row.getString("reason"),
        row.getString("field"),
        value == null || !tx.keys.canOpen(valueKey)
            ? null
            : SealedText.OFFENDING_VALUE.open(tx, valueKey, value, row.getLong("id")),
        row.getBoolean("may_have_left"),
        row.getObject("closes", Long.class),
        row.getObject("replays", Long.class),
        row.getObject("closing_event", Long.class),
        row.getString("closing_event_state"));
  }
}
