package dev.embargo.intake;

import dev.embargo.parsing.Instruction;
import org.jspecify.annotations.Nullable;

/** What a delivery turns out to be. */
sealed interface Received permits Marker, Received.Instructed, Received.Oversized {
  /**
   * Something to admit.
   *
   * @param digest for a keyed instruction, the same on every redelivery
   * @param priority as the producer gave it
   */
  record Instructed(Instruction instruction, long digest, @Nullable Integer priority)
      implements Received {}

  /**
   * Too large to store, and on its way to be parked. It is recorded once, at the detour as a rule.
   */
  record Oversized() implements Received {}
}
