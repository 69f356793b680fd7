package dev.embargo.store.lookup;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import org.hibernate.annotations.Immutable;
import org.jspecify.annotations.Nullable;

/** Something that happened to a message between its acceptance and its outcome. */
@Entity
@Immutable
public class MessageEvent {
  @Id public long number;
  public long messageId;
  public long at;
  public String kind;
  public @Nullable String actor;
  public String detail;
  public @Nullable Long oldStartsAt;
  public @Nullable Long oldEndsAt;
  public @Nullable String oldExchange;
  public @Nullable String oldRoutingKey;
}
