package dev.embargo.broker;

import dev.embargo.message.Reason;

/** One publish and what came of it. Read it after {@link Publisher#awaitVerdicts}. */
public final class Attempt {
  /** What the broker made of a publish. */
  public enum Verdict {
    /** No answer yet, or the connection was lost before one came. */
    UNKNOWN,
    /** Not sent, since an earlier publish had closed the channel. */
    NOT_SENT,
    CONFIRMED,
    /** Returned: no queue took it. */
    UNROUTABLE,
    /** Its exchange is missing or forbidden, so no queue took it. */
    NO_ENTRY,
    /** A queue refused it or did not answer, though other queues may have taken it. */
    REFUSED,
    /** It closed the channel. */
    CULPRIT,
    /** It or another one that was unconfirmed closed the channel. */
    SUSPECT;

    /** Whether the broker said no to this very message, so that it must back off. */
    public boolean isRefusal() {
      return this == UNROUTABLE || this == NO_ENTRY || this == REFUSED || this == CULPRIT;
    }

    public boolean mayHaveLeft() {
      return this == UNKNOWN || this == CONFIRMED || this == REFUSED || this == SUSPECT;
    }
  }

  private final long id;
  private volatile Verdict verdict = Verdict.UNKNOWN;
  private volatile Reason reason = Reason.BROKER_REFUSED;
  private volatile String words = "";

  Attempt(long id) {
    this.id = id;
  }

  /** The first verdict stands: a return comes before the confirm of the same message. */
  Attempt decide(Verdict decided, Reason code, String why) {
    if (verdict == Verdict.UNKNOWN) {
      reason = code;
      words = why;
      verdict = decided;
    }
    return this;
  }

  long id() {
    return id;
  }

  public Verdict verdict() {
    return verdict;
  }

  /** The code for a refusal. */
  public Reason reason() {
    return reason;
  }

  /** The broker's words for anything but a confirm. */
  public String words() {
    return words;
  }
}
