package dev.embargo.lifecycle;

import dev.embargo.message.Ending;
import dev.embargo.message.State;
import dev.embargo.store.messages.MessageRow;
import dev.embargo.store.messages.Standing;
import org.jspecify.annotations.Nullable;

/** A message with all that belongs to it, as it moves from one store to another. */
public record WholeMessage(MessageRow row, Standing standing, @Nullable WholeMessage closingEvent) {
  public State state() {
    return standing.ending() == null ? State.SCHEDULED : standing.ending().state();
  }

  public WholeMessage endedBy(Ending ending) {
    return new WholeMessage(row, standing.endedBy(ending), closingEvent);
  }
}
