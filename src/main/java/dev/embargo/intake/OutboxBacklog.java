package dev.embargo.intake;

import dev.embargo.store.intake.OutboxTable;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Works out how far an outbox has been read from looks at its first and last id. A row is deleted
 * only after it is committed here, so it does not matter which replica moves the rows.
 */
final class OutboxBacklog {
  /** Every row that was committed by this time has this id or a lower one. */
  private record Look(long time, long lastId) {}

  /** Further looks are not kept, which only makes the steps of a long backlog coarser. */
  private static final int MOST_LOOKS = 1_000;

  private final Deque<Look> looks = new ArrayDeque<>();

  /**
   * The latest time whose rows this look shows to have gone, or zero.
   *
   * @param time taken before the look
   * @param waiting null if no row waits
   */
  long readUpTo(long time, OutboxTable.@Nullable Span waiting) {
    if (waiting == null) {
      looks.clear();
      return time;
    }
    long readUpTo = 0;
    // A look that reaches as far as this one, as after the ids began again, has nothing to add.
    while (!looks.isEmpty() && looks.getLast().lastId() >= waiting.last()) {
      looks.removeLast();
    }
    while (!looks.isEmpty() && looks.getFirst().lastId() < waiting.first()) {
      readUpTo = looks.removeFirst().time();
    }
    if (looks.size() < MOST_LOOKS) {
      looks.add(new Look(time, waiting.last()));
    }
    return readUpTo;
  }
}
