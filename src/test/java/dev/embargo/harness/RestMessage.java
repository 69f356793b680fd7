package dev.embargo.harness;

import com.fasterxml.jackson.annotation.JsonValue;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/** A message to post. It starts with a routing key and an empty text for a body. */
public record RestMessage(@JsonValue Map<String, Object> fields) {
  public static RestMessage to(String routingKey) {
    return new RestMessage(Map.of("routingKey", routingKey, "payloadText", ""));
  }

  public RestMessage with(String field, Object value) {
    Map<String, Object> more = new HashMap<>(fields);
    more.put(field, value);
    return new RestMessage(more);
  }

  public RestMessage id(String messageId) {
    return with("messageId", messageId);
  }

  public RestMessage key(String key) {
    return with("key", key);
  }

  public RestMessage body(String text) {
    return with("payloadText", text);
  }

  public RestMessage visibleFrom(Instant start) {
    return with("visibleFrom", start);
  }

  public RestMessage visibleTo(Instant end) {
    return with("visibleTo", end);
  }

  /** Due in an hour, so that it waits for as long as a test lasts. */
  public RestMessage waiting() {
    return visibleFrom(Wait.inSeconds(3600));
  }
}
