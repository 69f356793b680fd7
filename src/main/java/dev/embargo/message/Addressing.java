package dev.embargo.message;

import org.jspecify.annotations.Nullable;

/**
 * Everything about a message but its window and its content.
 *
 * @param tenant empty when there is none
 * @param onClose the routing key of its closing event, if it has one
 */
public record Addressing(
    VirtualHost vhost,
    String source,
    String tenant,
    @Nullable String key,
    @Nullable Long version,
    @Nullable String onClose,
    Destination destination) {
  public @Nullable ScheduleKey scheduleKey() {
    return key == null ? null : new ScheduleKey(vhost, tenant, key);
  }

  public Addressing withoutKey() {
    return new Addressing(vhost, source, tenant, null, null, onClose, destination);
  }

  public Addressing with(Destination other) {
    return new Addressing(vhost, source, tenant, key, version, onClose, other);
  }

  public Addressing withOnClose(@Nullable String routingKey) {
    return new Addressing(vhost, source, tenant, key, version, routingKey, destination);
  }

  /** Where its closing event goes, if it has one. */
  public @Nullable Destination closingDestination() {
    return onClose == null ? null : new Destination(destination.exchange(), onClose);
  }
}
