package dev.embargo.intake;

import dev.embargo.store.intake.KeyOrderTable.Place;
import java.util.HashMap;
import java.util.Map;

/**
 * Tells which of a backlog's keyed instructions may have been overtaken. The broker does not say
 * when it took a message, so one that was read later may be the older, and must not win.
 */
final class KeyOrder {
  private final Map<Long, Place> earlier;
  private final Map<Long, Place> changed = new HashMap<>();

  /**
   * Begins a batch.
   *
   * @param earlier by key, the last instruction to count of those that were read while this batch's
   *     may already have been waiting
   */
  KeyOrder(Map<Long, Place> earlier) {
    this.earlier = earlier;
  }

  /** Takes the next instruction, and says whether it is certainly the latest under its key. */
  boolean admits(long key, Place next) {
    Place last = changed.getOrDefault(key, earlier.get(key));
    boolean inDoubt = last != null && mayHavePassed(last, next);
    // A cancel in doubt still stops the message, so it too must stop what it may have passed.
    if (last != null && inDoubt && next.cancel()) {
      changed.put(key, new Place(last.rank(), last.detoured(), true, false));
    } else if (last != null && last.versioned() && next.versioned()) {
      // The versions decide which of the two counts, so what follows is weighed against both.
      changed.put(
          key,
          new Place(
              Math.max(last.rank(), next.rank()),
              last.detoured() && next.detoured(),
              last.cancel() || next.cancel(),
              true));
    } else if (!inDoubt) {
      changed.put(key, next);
    }
    return !inDoubt;
  }

  Map<Long, Place> changed() {
    return changed;
  }

  /**
   * What expired is as a rule older than what did not, so the detour going first is the right
   * order. A cancel with a TTL of its own is the exception that would lift an embargo.
   */
  private static boolean mayHavePassed(Place first, Place second) {
    if (first.versioned() && second.versioned()) {
      return false;
    }
    return first.rank() > second.rank()
        || (second.detoured() && !first.detoured())
        || (first.detoured() && !second.detoured() && first.cancel());
  }
}
