package dev.embargo.control;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.control.Model.Sent;
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.RestMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;

/** Between the model's terms and the service's. A run's name is its messages' correlation id. */
record Translator(String name, Instant origin) {
  RestMessage rest(Sent sent, boolean keep) {
    return RestMessage.to(sent.route())
        .id(sent.messageId())
        .key(sent.key())
        .body(sent.body())
        .visibleFrom(time(sent.start()))
        .visibleTo(time(sent.end()))
        .with("delay", sent.delay())
        .with("onClose", onClose(sent))
        .with("correlationId", name)
        .with("tenant", sent.tenant())
        .with("version", sent.version())
        .with("conflict", keep ? "keep" : null);
  }

  AmqpMessage amqp(Sent sent) {
    return AmqpMessage.to(sent.route())
        .id(sent.messageId())
        .body(sent.body())
        .properties(properties -> properties.correlationId(name))
        .header("x-delay", sent.delay())
        .header("x-schedule-on-close", onClose(sent))
        .header("x-tenant", sent.tenant())
        .header("x-schedule-key", sent.key())
        .header("x-schedule-version", sent.version())
        .header("x-visible-from", Objects.toString(time(sent.start()), null))
        .header("x-visible-to", Objects.toString(time(sent.end()), null));
  }

  private String onClose(Sent sent) {
    return sent.onClose() ? "closed." + name : null;
  }

  Instant time(Integer hour) {
    return hour == null || hour == Model.NEVER ? null : origin.plus(Duration.ofHours(hour));
  }

  /** The model's name for a time in a record. */
  Integer hour(JsonNode time, Integer absent) {
    if (time == null) {
      return absent;
    }
    return Math.round(Duration.between(origin, Instant.parse(time.asText())).toMinutes() / 60f);
  }
}
