package dev.embargo.release;

import dev.embargo.store.Position;
import dev.embargo.store.TimerRow;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A scan through a lane for some of its destinations, and how far it has got. */
final class Track {
  /** Empty for the main track, which takes whatever no other track does. */
  final Set<Integer> destinations = new HashSet<>();

  /** No timer of this track lies before here, apart from those that a notice will tell of. */
  Position from;

  /** What the current round has claimed, in order. */
  List<TimerRow> claimed = List.of();

  /** Whether that claim reached its limit, so that more may be due. */
  boolean full;

  boolean scanned;

  Track(Position from) {
    this.from = from;
  }

  /** Moves past what has left the lane or moved within it, and says whether more is due. */
  boolean advance(long now, Set<Long> dealtWith) {
    if (!scanned) {
      return true;
    }
    for (TimerRow timer : claimed) {
      if (!dealtWith.contains(timer.id())) {
        from = timer.position();
        return true;
      }
    }
    from = full ? claimed.get(claimed.size() - 1).position().next() : new Position(now + 1, 0);
    return full;
  }
}
