package dev.embargo.admission;

import dev.embargo.message.Ending;
import dev.embargo.message.State;
import dev.embargo.message.Window;
import dev.embargo.store.EarlierMessages;
import dev.embargo.store.MessageRow;
import org.jspecify.annotations.Nullable;

/** A message that an instruction can repeat, replace or cancel: stored, or earlier in the batch. */
final class ExistingMessage {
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

  ExistingMessage(
      long id, String messageId, Window window, @Nullable Long keyedDigest, State state) {
    this.id = id;
    this.messageId = messageId;
    this.window = window;
    this.keyedDigest = keyedDigest;
    this.state = state;
  }

  static ExistingMessage of(EarlierMessages.Earlier stored) {
    return new ExistingMessage(
        stored.id(), stored.messageId(), stored.window(), stored.keyedDigest(), stored.state());
  }

  void end(Ending how) {
    ending = how;
    state = how.state();
  }

  AdmissionResult asRepeat() {
    return new AdmissionResult.Repeat(id, messageId, state);
  }
}
