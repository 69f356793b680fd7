package dev.embargo.broker;

import dev.embargo.message.Destination;
import dev.embargo.message.Reason;
import org.jspecify.annotations.Nullable;

/** One publish, and in time the broker's answer to it. */
public final class Attempt {
  /** What the broker made of a publish. */
  public enum Verdict {
    CONFIRMED,
    /** Returned: no queue took it. */
    UNROUTABLE,
    /** Its exchange is missing or forbidden, so no queue took it. */
    NO_ENTRY,
    /** Its exchange went missing or was forbidden while it was under way. */
    CUT_OFF,
    /** A queue refused it or never answered, though other queues may have taken it. */
    REFUSED,
    /** The same, for a message to that queue alone, which says nothing of its destination. */
    REFUSED_ALONE,
    /** It closed the channel. */
    CULPRIT,
    /** It or another one that was unconfirmed closed the channel. */
    SUSPECT,
    /** The channel or the connection was lost before an answer came. */
    LOST,
    /** Not sent, since an earlier publish had closed the channel. */
    NOT_SENT;

    public boolean mayHaveLeft() {
      return this != UNROUTABLE && this != NO_ENTRY && this != CULPRIT && this != NOT_SENT;
    }

    /** Whether the message keeps its turn, so that no later one may be published before it. */
    public boolean keepsItsTurn() {
      return this == SUSPECT || this == LOST || this == NOT_SENT;
    }
  }

  /** A verdict, with the code and the broker's words for anything but a confirm. */
  public record Answer(Verdict verdict, Reason reason, String words) {
    static final Answer CONFIRMED = new Answer(Verdict.CONFIRMED, Reason.BROKER_REFUSED, "");
    static final Answer LOST = new Answer(Verdict.LOST, Reason.BROKER_REFUSED, "");
  }

  private static final Answer NEVER_CONFIRMED =
      new Answer(Verdict.REFUSED, Reason.QUEUE_REFUSED, "a queue did not confirm it in time");

  final long id;
  final Destination destination;
  final int size;
  final boolean toOneQueue;
  private final long sentNanos = System.nanoTime();
  private long answeredNanos;
  private volatile @Nullable Answer answer;

  Attempt(long id, Destination destination, int size) {
    this(id, destination, size, false);
  }

  Attempt(long id, Destination destination, int size, boolean toOneQueue) {
    this.toOneQueue = toOneQueue;
    this.id = id;
    this.destination = destination;
    this.size = size;
  }

  /** The first answer stands: a return comes before the confirm of the same message. */
  synchronized Attempt decide(Answer given) {
    if (answer == null) {
      answeredNanos = System.nanoTime();
      answer =
          toOneQueue && given.verdict() == Verdict.REFUSED
              ? new Answer(Verdict.REFUSED_ALONE, given.reason(), given.words())
              : given;
    }
    return this;
  }

  /** Counts it as refused, unless it has been answered. */
  public void giveUp() {
    decide(NEVER_CONFIRMED);
  }

  /** Null while it is unconfirmed. */
  public @Nullable Answer answer() {
    return answer;
  }

  /** How long the answer took, or has taken so far. */
  public double waitedMillis() {
    return ((answer == null ? System.nanoTime() : answeredNanos) - sentNanos) / 1e6;
  }
}
