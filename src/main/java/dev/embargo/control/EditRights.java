package dev.embargo.control;

import dev.embargo.message.Caller;
import dev.embargo.message.Refusal;
import dev.embargo.message.State;
import dev.embargo.parsing.Draft;
import dev.embargo.store.messages.MessageRow;
import java.util.List;

/**
 * Who may make which edit. Ids can be guessed, so whoever could redirect any message or bring it
 * forward could read every secret before its time.
 */
final class EditRights {
  private static final List<String> ROUTING_HEADERS = List.of("CC", "BCC");

  private EditRights() {}

  static void check(Caller caller, State state, MessageRow old, MessageRow edited, Draft change) {
    if (caller.operator() || caller.id().equals(old.origin().sender())) {
      return;
    }
    if (state == State.REJECTED) {
      // Its start and destination are read from its headers and body when it is retried.
      throw refused("edit it while it is rejected");
    }
    if (!old.addressing().destination().equals(edited.addressing().destination())
        || ROUTING_HEADERS.stream().anyMatch(change.headers()::containsKey)) {
      throw refused("change its destination");
    }
    if (edited.window().start() < old.window().start()) {
      throw refused("bring its start forward");
    }
  }

  private static Refusal refused(String action) {
    return Refusal.of(
        Refusal.Kind.FORBIDDEN,
        "Only an operator, or the caller who scheduled a message, may " + action);
  }
}
