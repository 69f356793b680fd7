package dev.embargo.store.release;

import dev.embargo.message.Destination;
import dev.embargo.store.messages.Position;
import dev.embargo.store.messages.TimerRow;

/**
 * A due timer that a round has found.
 *
 * @param locked false if another transaction has it, or has just changed it
 * @param supersedes whether an earlier message under its key has a closing event
 */
public record Claim(
    TimerRow timer,
    int lane,
    Destination destination,
    int revision,
    long acceptedAt,
    boolean locked,
    Standing standing,
    boolean supersedes) {

  /** How its destination stands. */
  public enum Standing {
    TAKING,
    /** It has been refusing, and this timer is let through to find out whether it still is. */
    PROBED,
    REFUSING
  }

  public long id() {
    return timer.id();
  }

  public Position position() {
    return timer.position();
  }
}
