package dev.embargo.ops;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.embargo.config.Settings;
import dev.embargo.message.State;
import dev.embargo.store.messages.Milestone;
import jakarta.inject.Singleton;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jboss.logging.Logger;
import org.jboss.logging.MDC;

/** Logs a line for each message that reaches a chosen state. In JSON its ids are fields too. */
@Singleton
final class MessageLog {
  private static final Logger LOG = Logger.getLogger(MessageLog.class);

  private final Set<State> states;

  MessageLog(Settings settings) {
    this.states = settings.logMessages().orElse(Set.of());
  }

  boolean wants(State state) {
    return states.contains(state);
  }

  void add(Milestone milestone) {
    if (!wants(milestone.state())) {
      return;
    }
    Map<String, String> fields = new LinkedHashMap<>();
    fields.put("id", Long.toString(milestone.id()));
    fields.put("messageId", milestone.messageId());
    fields.put("correlationId", milestone.correlationId());
    fields.put("reason", milestone.reason());
    fields.values().removeIf(value -> value == null);
    // Quoted as in JSON, so that a producer's id cannot begin a line of its own.
    String quoted =
        fields.entrySet().stream()
            .map(field -> field.getKey() + "=" + TextNode.valueOf(field.getValue()))
            .collect(Collectors.joining(" "));
    String event = milestone.state() == State.SCHEDULED ? "accepted" : milestone.state().label();
    fields.put("event", event);
    fields.forEach(MDC::put);
    try {
      LOG.info("Message " + event + ": " + quoted);
    } finally {
      fields.keySet().forEach(MDC::remove);
    }
  }
}
