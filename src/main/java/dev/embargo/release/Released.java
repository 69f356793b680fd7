package dev.embargo.release;

import dev.embargo.message.Destination;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Announces a committed delivery, for metrics and traces. Times are epoch milliseconds. */
public record Released(List<Message> messages) {
  /** One delivered message. The trace parent is that of its producer, if it named one. */
  public record Message(
      long id,
      Destination destination,
      long dueAt,
      double publishedAt,
      @Nullable String traceParent) {}
}
