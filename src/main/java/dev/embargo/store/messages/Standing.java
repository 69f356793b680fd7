package dev.embargo.store.messages;

import dev.embargo.message.Destination;
import dev.embargo.message.Ending;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a message stands and how it got there: all that moves to another store besides its row.
 *
 * @param ending null while it is scheduled
 * @param dueAt only if it is later than the start, and is not that of a retry
 * @param turn only if it is not the id
 * @param lapsesAt when its schedule gives it up
 * @param wasDue whether a copy of a scheduled message may have left
 */
public record Standing(
    @Nullable Ending ending,
    @Nullable Long endedAt,
    int attempts,
    int repeats,
    @Nullable Long dueAt,
    @Nullable Long turn,
    @Nullable Long lapsesAt,
    boolean wasDue,
    @Nullable Former former,
    List<Event> history) {
  /** What a discard has covered, so that it can be undone. */
  public record Former(String code, @Nullable String reason) {}

  /** Where a message stood before a change. */
  public record Before(@Nullable Long startsAt, @Nullable Long endsAt, Destination destination) {}

  /** A row of {@code message_event}. */
  public record Event(
      long at,
      String kind,
      @Nullable String actor,
      String detail,
      @Nullable Long action,
      @Nullable Before before) {}

  public Standing withoutTurn() {
    return new Standing(
        ending, endedAt, attempts, repeats, dueAt, null, lapsesAt, wasDue, former, history);
  }

  public Standing endedBy(Ending other) {
    return new Standing(other, null, attempts, repeats, null, null, null, false, null, history);
  }
}
