package dev.embargo.lifecycle;

import dev.embargo.message.Refusal;
import java.util.List;

/** What an action on several messages did. Those that needed no change are in neither part. */
public record Changed(int count, List<Refusal> refused) {
  /** For an action on one message. */
  public void orThrow() {
    if (!refused.isEmpty()) {
      throw refused.getFirst();
    }
  }
}
