package dev.embargo.message;

import org.jspecify.annotations.Nullable;

/**
 * Everything about a message but its window and its content.
 *
 * @param tenant empty when there is none
 * @param onClose the routing key of its closing event, if it has one
 * @param queue the one queue that gets it, if not all that are bound for its destination
 */
public record Addressing(
    VirtualHost vhost,
    String source,
    String tenant,
    @Nullable String key,
    @Nullable Long version,
    @Nullable String onClose,
    Destination destination,
    @Nullable String queue) {
  /** For every queue that is bound for the destination. */
  public Addressing(
      VirtualHost vhost,
      String source,
      String tenant,
      @Nullable String key,
      @Nullable Long version,
      @Nullable String onClose,
      Destination destination) {
    this(vhost, source, tenant, key, version, onClose, destination, null);
  }

  public @Nullable ScheduleKey scheduleKey() {
    return key == null ? null : new ScheduleKey(vhost, tenant, key);
  }

  public Addressing withoutKey() {
    return new Addressing(vhost, source, tenant, null, null, onClose, destination, queue);
  }

  public Addressing with(Destination other) {
    return new Addressing(vhost, source, tenant, key, version, onClose, other, queue);
  }

  public Addressing withOnClose(@Nullable String routingKey) {
    return new Addressing(vhost, source, tenant, key, version, routingKey, destination, queue);
  }

  /** Where its closing event goes, if it has one. */
  public @Nullable Destination closingDestination() {
    return onClose == null ? null : new Destination(destination.exchange(), onClose);
  }
}
