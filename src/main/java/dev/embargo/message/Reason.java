package dev.embargo.message;

import java.util.Locale;

/**
 * Why a message ended as it did, or is being retried. Programs go by the code, which is stored and
 * never changes; the sentence beside it is for people.
 */
public enum Reason {
  INVALID(
      "Mend the producer. Each message names its offending field: edit it and retry, or discard these if they will be sent again."),
  OVER_LIMIT("Raise that limit and retry, or have the producer send less."),
  PARKED(
      "Take the message from where the reason says it is, or give this record a smaller body by an edit and retry it."),
  EXCHANGE_NOT_ALLOWED(
      "Add the exchange to embargo.allowed-exchanges and retry, or edit the messages to name an allowed one."),
  LOOP("Remove the binding or the target that leads back to the intake, then discard these."),
  DEAD_LETTER_LOOP(
      "Give the queue another dead-letter exchange, or one that leads to the intake through a queue with a TTL. Retry a message to deliver it once more, or discard it."),
  OVERTAKEN(
      "Look at the other messages under its key: retry this one if it is the latest, and otherwise discard it. Give all instructions for a key one priority and no TTL, or versions."),
  START_UNKNOWN("Give each message a start by an edit and retry it, or send it again with one."),
  FOREIGN_KEY(
      "Have the producer publish to the exchange of the key's message, or use another key. Then discard these."),
  UNSIGNED(
      "If a gateway sent these, add its secret to the service's embargo.gateway.secret and retry. Otherwise discard them."),

  QUEUE_NOT_ALLOWED(
      "Add the queue to the setting that the reason names and retry, or discard these."),
  NO_DEAD_LETTER(
      "Let no producer publish to the dead-letter exchange of a source with a back-off. Then discard these."),
  CONSUMER_REJECTED("Mend the consumer, or the messages by an edit."),
  QUEUE_DROPPED("See that the queue's consumers keep up, or raise its limit or TTL."),
  NO_QUEUE("Declare the queue, and not as an exclusive one."),
  UNROUTABLE(
      "Bind a queue for this routing key or, if no consumer needs these, set the destination to need no queue (acceptUnroutable)."),
  NO_EXCHANGE("Declare the exchange, or edit the messages to name another."),
  ACCESS_REFUSED("Give Embargo's user on the broker the right to write there."),
  QUEUE_REFUSED(
      "Look for a bound queue that is full or has lost its quorum. The other bound queues may get a copy with each attempt."),
  FRAME_TOO_LARGE("Raise frame_max on the broker, or remove headers by an edit."),
  BROKER_REFUSED("Mend what the reason names, on the broker or by an edit."),
  UNDECODABLE(
      "Give the message its properties and headers again by an edit. If its body cannot be read either, discard it and have it sent again."),

  WINDOW_CLOSED,
  MISSED,
  REPLACED,
  SUPERSEDED,
  CANCELLED,
  DISCARDED,
  OUTDATED;

  private final String code = name().toLowerCase(Locale.ROOT).replace('_', '-');
  private final String advice;

  Reason() {
    this("");
  }

  Reason(String advice) {
    this.advice = advice;
  }

  public static Reason of(String code) {
    return valueOf(code.toUpperCase(Locale.ROOT).replace('-', '_'));
  }

  /** The spelling in the database and in JSON. */
  public String code() {
    return code;
  }

  /** What a person can do about messages that are in a state for this reason. */
  public String advice(State state) {
    return switch (state) {
      case FAILED -> advice + " Then retry.";
      case SCHEDULED -> advice + " Embargo keeps trying by itself.";
      default -> advice;
    };
  }
}
