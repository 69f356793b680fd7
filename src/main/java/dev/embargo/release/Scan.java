package dev.embargo.release;

import dev.embargo.message.Window;
import dev.embargo.store.messages.Position;
import dev.embargo.store.release.Gates;
import dev.embargo.store.release.LaneTable;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How far a worker has got in its lanes. It scans on from where it stopped, because an old snapshot
 * keeps released timers in the index and a scan from the start would walk them all.
 *
 * <p>Every timer before a lane's position is in the round's hands, or behind a gate, or was
 * committed after the snapshot. The round gives back the first kind, {@link #pass} returns for the
 * second, and each statement for the third.
 */
final class Scan {
  private record Cursor(Position from, long nextDue) {}

  private static final Cursor BEGINNING = new Cursor(Position.FIRST, Long.MIN_VALUE);

  private final Map<Integer, Cursor> cursors = new HashMap<>();
  private @Nullable String snapshot;
  private Gates gates = Gates.OPEN;

  Position from(int lane) {
    return cursors.getOrDefault(lane, BEGINNING).from();
  }

  /** When the lane next has something to claim, as far as is known. */
  long nextDue(int lane) {
    return cursors.getOrDefault(lane, BEGINNING).nextDue();
  }

  @Nullable String snapshot() {
    return snapshot;
  }

  Gates gates() {
    return gates;
  }

  /** A lane that the look left out has missed changes, and so starts from its beginning. */
  void see(Collection<LaneTable.Head> heads, long now, String seen) {
    Position afterNow = new Position(now + 1, 0);
    cursors.clear();
    for (LaneTable.Head head : heads) {
      Position first = head.first();
      cursors.put(
          head.lane(),
          first == null
              ? new Cursor(afterNow, Window.NEVER)
              : new Cursor(first.orEarlier(afterNow), first.dueAt()));
    }
    snapshot = seen;
  }

  /** Moves past a timer that a claim by lane has returned, and so past all before it. */
  void claimed(int lane, Position position) {
    cursors.put(lane, new Cursor(position.next(), position.dueAt()));
  }

  /** Returns to a timer that is still to be released. */
  void rewind(int lane, Position position) {
    cursors.computeIfPresent(
        lane,
        (same, cursor) ->
            new Cursor(
                cursor.from().orEarlier(position), Math.min(cursor.nextDue(), position.dueAt())));
  }

  /** Whether these gates let out anything that the scan may have passed. */
  boolean wouldRewindFor(Gates newer) {
    long opened = newer.firstOpenedSince(gates);
    return cursors.values().stream().anyMatch(cursor -> opened <= cursor.from().dueAt());
  }

  /** Goes by these gates from now on. */
  void pass(Gates newer) {
    Position opened = new Position(newer.firstOpenedSince(gates), 0);
    cursors.replaceAll((lane, cursor) ->
        opened.compareTo(cursor.from()) < 0 ? new Cursor(opened, opened.dueAt()) : cursor);
    gates = newer;
  }
}
