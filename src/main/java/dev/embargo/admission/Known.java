package dev.embargo.admission;

import dev.embargo.message.Ending;
import dev.embargo.message.State;
import dev.embargo.message.Window;
import dev.embargo.store.EarlierMessages;
import dev.embargo.store.MessageRow;
import org.jspecify.annotations.Nullable;

/** A message that an instruction can repeat, replace or cancel: stored, or earlier in the batch. */
final class Known {
  final long id;
  final String messageId;
  final Window window;
  @Nullable Long keyedDigest;
  State state;
  boolean wasDue;

  /** Its row, if this batch is to write it. */
  @Nullable MessageRow unwritten;

  long dueAt;

  /** How this batch ends it, if it does. */
  @Nullable Ending ending;

  Known(long id, String messageId, Window window, @Nullable Long keyedDigest, State state) {
    this.id = id;
    this.messageId = messageId;
    this.window = window;
    this.keyedDigest = keyedDigest;
    this.state = state;
  }

  static Known of(EarlierMessages.Earlier stored) {
    return new Known(
        stored.id(), stored.messageId(), stored.window(), stored.keyedDigest(), stored.state());
  }

  void end(Ending how) {
    ending = how;
    state = how.state();
  }

  Receipt asRepeat() {
    return new Receipt.Repeat(id, messageId, state);
  }
}
