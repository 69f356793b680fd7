package dev.embargo.admission;

import dev.embargo.lifecycle.NewMessage;
import dev.embargo.message.Ending;
import dev.embargo.message.State;
import dev.embargo.message.Window;
import dev.embargo.store.messages.EarlierMessages;
import dev.embargo.store.messages.MessageRow;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A message that an instruction can repeat, replace or cancel: stored, or earlier in the batch. */
final class ExistingMessage {
  final long id;
  final String messageId;
  final Window window;
  final @Nullable String onClose;
  final String exchange;
  @Nullable Long keyedDigest;
  State state;

  /** What this batch is to write of it; null if it is stored already. */
  @Nullable NewMessage unwritten;

  ExistingMessage(EarlierMessages.Earlier stored) {
    this.id = stored.id();
    this.messageId = stored.messageId();
    this.window = stored.window();
    this.onClose = stored.onClose();
    this.exchange = stored.exchange();
    this.keyedDigest = stored.keyedDigest();
    this.state = stored.state();
  }

  ExistingMessage(NewMessage message) {
    MessageRow row = message.row();
    Ending ending = message.ending();
    this.id = row.id();
    this.messageId = row.content().messageId();
    this.window = row.identity().valid() ? row.window() : Window.UNREADABLE;
    this.onClose = row.addressing().onClose();
    this.exchange = row.addressing().destination().exchange();
    this.keyedDigest = row.identity().keyedDigest();
    this.state = ending == null ? State.SCHEDULED : ending.state();
    this.unwritten = message;
  }

  AdmissionResult asRepeat() {
    return new AdmissionResult.Repeat(id, messageId, state);
  }

  /** Only for one that this batch has added. */
  AdmissionResult asStored() {
    return new AdmissionResult.Stored(Objects.requireNonNull(unwritten).row(), state);
  }
}
