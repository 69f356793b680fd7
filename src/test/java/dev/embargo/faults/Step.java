package dev.embargo.faults;

import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** An instruction to the service: schedule the item, or cancel it by its key. */
record Step(Item item, boolean cancel) {
  static Step schedule(Item item) {
    return new Step(item, false);
  }

  static Step cancel(Item item) {
    return new Step(item, true);
  }

  /** The item in the words of the REST API, which the other ways translate. Null is absent. */
  Map<String, Object> fields(String trial) {
    Map<String, Object> fields = new HashMap<>();
    fields.put("routingKey", item.routingKey());
    fields.put("key", item.key(trial));
    if (!cancel) {
      fields.put("messageId", item.messageId(trial));
      fields.put("headers", Map.of("label", item.label()));
      fields.put("properties", properties(trial));
      switch (item.kind) {
        case DELAYED -> fields.put("delay", Long.toString(item.start - item.sentAt));
        case INVALID -> fields.put("delay", "a while");
        default -> fields.put("visibleFrom", Instant.ofEpochMilli(item.start).toString());
      }
      if (item.kind == Kind.BRIEF) {
        fields.put("visibleTo", Instant.ofEpochMilli(item.end()).toString());
      }
    }
    fields.values().removeIf(Objects::isNull);
    return fields;
  }

  Map<String, String> properties(String trial) {
    Map<String, String> properties =
        new HashMap<>(Map.of("appId", trial, "type", Integer.toString(item.number)));
    if (item.kind == Kind.PERISHABLE) {
      properties.put("expiration", Item.OWN_TTL);
    }
    return properties;
  }
}
