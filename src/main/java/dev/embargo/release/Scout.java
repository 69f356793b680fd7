package dev.embargo.release;

import dev.embargo.store.messages.Position;
import dev.embargo.store.release.LaneTable;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Runs ahead of a lane's backlog, and picks the destinations that should not wait for it. They are
 * then claimed from their own first timer, so a wrong pick costs time but never order.
 */
final class Scout {
  /** How many timers one survey reads, and how many destinations it picks. */
  static final int STRETCH = 10_000;

  static final int MOST_PICKED = 100;

  private static final int MOST_REMEMBERED = 2 * MOST_PICKED;

  private final Set<Integer> picked = new LinkedHashSet<>();
  private Position from = Position.FIRST;

  /** Where to survey next, for a lane whose own scan is at that position. */
  Position from(Position scan) {
    return from.compareTo(scan) > 0 ? from : scan;
  }

  void see(LaneTable.Survey survey) {
    from = survey.last().next();
    picked.addAll(survey.destinations());
    List.copyOf(picked)
        .subList(0, Math.max(0, picked.size() - MOST_REMEMBERED))
        .forEach(picked::remove);
  }

  /** Timers have been set for this time, which the scout may have passed. */
  void returnTo(long dueAt) {
    from = from.orEarlier(new Position(dueAt, 0));
  }

  /** The numbers of the destinations to claim for. */
  List<Integer> picked() {
    return List.copyOf(picked);
  }

  /**
   * Lets go of those that had fewer timers than were asked for. After a claim that large bodies
   * have cut short that is not known, and those that were served go to the back.
   */
  void claimed(List<Integer> asked, int each, Map<Integer, Long> found, boolean cutShort) {
    for (int number : asked) {
      if (!cutShort || found.containsKey(number)) {
        picked.remove(number);
      }
      if (found.getOrDefault(number, 0L) >= (cutShort ? 1 : each)) {
        picked.add(number);
      }
    }
  }
}
