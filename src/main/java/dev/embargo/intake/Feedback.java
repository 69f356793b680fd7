package dev.embargo.intake;

import dev.embargo.config.Sources;
import dev.embargo.message.Death;
import dev.embargo.message.Destination;
import dev.embargo.message.Headers;
import dev.embargo.message.OwnHeaders;
import dev.embargo.message.Reason;
import dev.embargo.message.Refusal;
import dev.embargo.message.StatedWindow;
import dev.embargo.parsing.Instruction;
import org.jspecify.annotations.Nullable;

/** Recognises Embargo's own output when the broker leads it back, to go round for ever. */
final class Feedback {
  private Feedback() {}

  /** Why a message would go round in a loop, or null if it would not. */
  static @Nullable Refusal loop(
      Instruction.Schedule message, Headers headers, Destination cameTo, Sources sources) {
    // A back-off has a last attempt.
    if (headers.get(OwnHeaders.ID) == null || message.addressing().queue() != null) {
      return null;
    }
    if (cameByABinding(message, cameTo, sources)) {
      return Refusal.invalid(
          Reason.LOOP,
          "exchange",
          cameTo.exchange(),
          "is bound to the intake, so Embargo's own output came back in a loop; remove that binding");
    }
    String queue =
        asksForAWait(message.window(), headers) ? null : deadLetteredBy(message, headers);
    return queue == null
        ? null
        : Refusal.invalid(
            Reason.DEAD_LETTER_LOOP,
            "queue",
            queue,
            "dead-letters Embargo's output into the intake with no new delay, so it would come straight back; give that queue another dead-letter exchange");
  }

  /** A consumer that resubmits publishes to the source's exchange, or at least asks for a delay. */
  private static boolean cameByABinding(
      Instruction.Schedule message, Destination cameTo, Sources sources) {
    Destination destination = message.addressing().destination();
    if (cameTo.exchange().equals(message.source().exchange())) {
      return cameTo.equals(destination);
    }
    return cameTo.exchange().equals(destination.exchange())
        || (message.window().delay() == 0 && sources.allows(message.source(), cameTo.exchange()));
  }

  /** A released message still states the start that it has already waited for. */
  private static boolean asksForAWait(StatedWindow window, Headers headers) {
    return window.delay() > 0
        || (window.start() != null
            && headers.scalar(OwnHeaders.DUE_AT) instanceof Long dueAt
            && window.start().millis() > dueAt);
  }

  /**
   * The queue that got the message from the very destination for which it is now bound. If it has
   * since sat out a TTL in another queue, that is a retry with a delay and no loop.
   */
  private static @Nullable String deadLetteredBy(Instruction.Schedule message, Headers headers) {
    for (Death death : Death.all(headers)) {
      if (death.cameFrom(message.addressing().destination())) {
        return death.queue();
      }
      if (death.hasExpired()) {
        break;
      }
    }
    return null;
  }
}
