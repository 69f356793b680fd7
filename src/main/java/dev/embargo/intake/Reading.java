package dev.embargo.intake;

import dev.embargo.parsing.Instruction;

/** What a delivery turns out to be. */
sealed interface Reading permits Marker, Reading.Instructed, Reading.Oversized {
  /**
   * Something to admit.
   *
   * @param digest for a keyed instruction, the same on every redelivery
   * @param priority as the producer gave it, or -1
   */
  record Instructed(Instruction instruction, long digest, int priority) implements Reading {}

  /** Too large to store. It is recorded when it passes the detour on its way to be parked. */
  record Oversized() implements Reading {}
}
