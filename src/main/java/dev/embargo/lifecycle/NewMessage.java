package dev.embargo.lifecycle;

import dev.embargo.message.Ending;
import dev.embargo.store.messages.MessageRow;
import org.jspecify.annotations.Nullable;

/**
 * A message that is not yet stored.
 *
 * @param ending null if it is to be scheduled, at {@code dueAt}
 */
public record NewMessage(MessageRow row, long dueAt, @Nullable Ending ending) {}
