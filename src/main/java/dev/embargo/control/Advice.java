package dev.embargo.control;

import dev.embargo.message.State;
import java.util.List;

/** What a person can do about a reason. */
final class Advice {
  private record Remedy(String sign, String text) {}

  private static final List<Remedy> FOR_INVALID =
      List.of(
          new Remedy(
              "the whole message is in queue",
              "Take the message from that queue, or give this record a smaller body by an edit and retry it."),
          new Remedy(
              "embargo.limits.", "Raise that limit and retry, or have the producer send less."),
          new Remedy(
              "embargo.allowed-exchanges",
              "Add the exchange to that setting and retry, or edit the messages to name an allowed one."),
          new Remedy(
              "loop",
              "Remove the binding or the target that leads back to the intake, then discard these."));

  private static final List<Remedy> FOR_REFUSED =
      List.of(
          new Remedy(
              "no queue is bound",
              "Bind a queue for this routing key or, if no consumer needs these, set the destination to need no queue (acceptUnroutable)."),
          new Remedy("NOT_FOUND", "Declare the exchange, or edit the messages to name another."),
          new Remedy(
              "ACCESS_REFUSED", "Give Embargo's user on the broker the right to write there."),
          new Remedy(
              "a queue",
              "Look for a bound queue that is full or has lost its quorum. The other bound queues may get a copy with each attempt."),
          new Remedy("frame_max", "Raise frame_max on the broker, or remove headers by an edit."));

  private Advice() {}

  static String on(State state, String reason) {
    if (state == State.REJECTED) {
      return remedy(
          FOR_INVALID,
          reason,
          "Mend the producer. Each message names its offending field: edit it and retry, or discard these if they will be sent again.");
    }
    return remedy(FOR_REFUSED, reason, "Mend what the reason names, on the broker or by an edit.")
        + (state == State.FAILED ? " Then retry." : " Embargo keeps trying by itself.");
  }

  private static String remedy(List<Remedy> remedies, String reason, String otherwise) {
    return remedies.stream()
        .filter(remedy -> reason.contains(remedy.sign()))
        .map(Remedy::text)
        .findFirst()
        .orElse(otherwise);
  }
}
