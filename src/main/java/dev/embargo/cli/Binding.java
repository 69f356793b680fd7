package dev.embargo.cli;

import dev.embargo.message.TopicPattern;

/** A way from an exchange to a queue or to another exchange. */
record Binding(String source, Filter filter, String destination, boolean isToQueue) {
  /** Which messages take a binding. With a type that routes by something else, any may. */
  record Filter(String type, String key) {
    boolean takes(String routingKey) {
      return switch (type) {
        case "direct" -> key.equals(routingKey);
        case "topic" -> TopicPattern.matches(key, routingKey);
        default -> true;
      };
    }

    /** Whether some message passes both. */
    boolean overlaps(Filter other) {
      return switch (other.type) {
        case "direct" -> takes(other.key);
        case "topic" ->
            type.equals("topic")
                ? TopicPattern.of(key).overlaps(TopicPattern.of(other.key))
                : other.overlaps(this);
        default -> true;
      };
    }
  }
}
