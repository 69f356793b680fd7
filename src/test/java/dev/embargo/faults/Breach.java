package dev.embargo.faults;

/** A broken promise. */
enum Breach {
  /** Acknowledged, and not in the store. */
  LOST,
  /** Recorded as delivered, and never seen by the consumer. */
  UNDELIVERED,
  /** An attempt of a back-off, or an acknowledged replay, never reached its queue. */
  NOT_RETURNED,
  /** What was for one queue reached another, or came once too often. */
  MISDIRECTED,
  WRONG_END,
  EARLY,
  STALE,
  ALTERED,
  SENT_THOUGH_CANCELLED,
  STORED_TWICE,
  COPY_UNDER_ANOTHER_ID,
  TOO_MANY_COPIES,
  OUT_OF_ORDER,
  OVER_RATE_LIMIT,
  OUTSIDE_HOURS,
  WRONG_OCCURRENCES,
  WRONG_REPLY,
  /** The service ended by itself, or logged an error that it did not expect. */
  SURPRISE
}
