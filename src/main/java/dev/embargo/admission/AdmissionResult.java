package dev.embargo.admission;

import dev.embargo.message.Refusal;
import dev.embargo.message.State;
import dev.embargo.store.messages.MessageRow;

/** What became of an instruction, once that is committed. */
public sealed interface AdmissionResult {
  /** The message that it concerns. A refusal has none, and is thrown. */
  long id();

  /** It is stored: scheduled, or already in the state that it ends in. */
  record Stored(MessageRow message, State state) implements AdmissionResult {
    @Override
    public long id() {
      return message.id();
    }
  }

  /** It changed nothing, because of an earlier message: it repeats that one, or lost to it. */
  record Repeat(long id, String messageId, State state) implements AdmissionResult {}

  /** It cancelled a scheduled message, or took down a delivered one. */
  record Cancelled(long id) implements AdmissionResult {}

  /** It changed nothing and nothing was stored. */
  record Refused(Refusal refusal) implements AdmissionResult {
    @Override
    public long id() {
      throw refusal;
    }
  }
}
