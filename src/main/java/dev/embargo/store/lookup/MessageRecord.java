package dev.embargo.store.lookup;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import org.hibernate.annotations.Immutable;
import org.jspecify.annotations.Nullable;

/** A message with its state and without its content, as people look it up. */
@Entity
@Immutable
@Table(name = "message_record")
public class MessageRecord {
  @Id public long id;
  public String messageId;
  public @Nullable String correlationId;
  public @Nullable String type;
  public @Nullable String appId;
  public String state;
  public String exchange;
  public String routingKey;
  public @Nullable String queue;
  public String vhost;
  public String tenant;
  public @Nullable String key;
  public @Nullable Long version;
  public @Nullable String onClose;
  public String wayIn;
  public String source;
  public long acceptedAt;
  public @Nullable Long startsAt;
  public @Nullable Long endsAt;
  public @Nullable Long dueAt;
  public @Nullable Long endedAt;
  public @Nullable Integer bodySize;
  public int revision;
  public int repeats;
  public int attempts;
  public @Nullable String code;
  public @Nullable String reason;
  public @Nullable String field;
  public @Nullable String value;
  public boolean mayHaveLeft;
  public @Nullable Long closes;
  public @Nullable Long replays;
  public @Nullable Long closingEvent;
  public @Nullable String closingEventState;
}
