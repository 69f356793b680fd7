package dev.embargo.message;

import org.jspecify.annotations.Nullable;

/**
 * Everything about a message but its window and its content.
 *
 * @param tenant empty when there is none
 * @param onClose the routing key of its closing event, if it has one
 */
public record Addressing(
    String source,
    String tenant,
    @Nullable String key,
    @Nullable Long version,
    @Nullable String onClose,
    Destination destination) {
  public @Nullable ScheduleKey scheduleKey() {
    return key == null ? null : new ScheduleKey(tenant, key);
  }

  public Addressing with(Destination other) {
    return new Addressing(source, tenant, key, version, onClose, other);
  }

  /** Refuses a window that these terms cannot go with. */
  public void check(Window window) {
    if (onClose != null && !window.hasEnd()) {
      throw Refusal.invalid("onClose", onClose, "(x-schedule-on-close) needs a window with an end");
    }
  }
}
