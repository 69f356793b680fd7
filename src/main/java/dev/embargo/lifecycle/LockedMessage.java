package dev.embargo.lifecycle;

import dev.embargo.message.State;
import dev.embargo.store.messages.MessageRow;
import dev.embargo.store.messages.TimerRow;
import org.jspecify.annotations.Nullable;

/**
 * A stored message as it was once its locks were held, so that nothing can have changed it since.
 *
 * @param timer null unless it is scheduled
 */
public record LockedMessage(MessageRow row, State state, @Nullable TimerRow timer) {
  public long id() {
    return row.id();
  }
}
