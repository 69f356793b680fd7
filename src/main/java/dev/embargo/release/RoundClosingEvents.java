package dev.embargo.release;

import dev.embargo.lifecycle.ClosingEvents;
import dev.embargo.store.Ids;
import dev.embargo.store.Tx;
import dev.embargo.store.messages.Closable;
import dev.embargo.store.messages.ClosingEventTable;
import dev.embargo.store.messages.ClosingEventTable.Link;
import dev.embargo.store.messages.MessageTable;
import dev.embargo.store.release.Claim;
import dev.embargo.store.release.ClaimTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What one round owes to closing events: each is committed before its message is published, and
 * none leaves behind a correction of what it closes.
 */
final class RoundClosingEvents {
  private final ClosingEvents closingEvents;
  private final Tx tx;

  /** By a correction's id, the closing events of the earlier messages under its key. */
  private final Map<Long, List<Link>> superseded = new HashMap<>();

  private final Set<Long> lockedByOthers = new HashSet<>();
  private final Set<Long> overtaken = new HashSet<>();
  private final Map<Long, Link> writtenAhead = new HashMap<>();
  private final Set<Long> inDoubt = new HashSet<>();
  private final List<Link> toSupersede = new ArrayList<>();
  private final List<Closable> owed = new ArrayList<>();
  private long firstId;

  RoundClosingEvents(ClosingEvents closingEvents, Tx tx) {
    this.closingEvents = closingEvents;
    this.tx = tx;
  }

  /** Locks the closing events that these claims would supersede. */
  void lockSuperseded(List<Claim> claims) {
    List<Link> links =
        ClosingEventTable.ofPredecessors(
            tx, claims.stream().filter(Claim::supersedes).mapToLong(Claim::id).toArray());
    if (!links.isEmpty()) {
      links.forEach(
          link -> superseded.computeIfAbsent(link.messageId(), id -> new ArrayList<>()).add(link));
      Arrays.stream(ClaimTable.lockOrList(tx, Ids.of(links, Link::closingEventId)))
          .forEach(lockedByOthers::add);
    }
  }

  /**
   * A correction waits for a closing event that is on its way out. A closing event waits for its
   * correction, and goes only if that does not. It also waits while it may yet be withdrawn.
   */
  boolean mustWait(Claim claim, Set<Long> inHand) {
    return overtaken.contains(claim.id())
        || inDoubt.contains(claim.id())
        || supersededBy(claim).stream()
            .map(Link::closingEventId)
            .anyMatch(id ->
                lockedByOthers.contains(id) || (inHand.contains(id) && !overtaken.contains(id)));
  }

  void willPublish(ClaimTable.Found found) {
    supersededBy(found.claim()).forEach(link -> overtaken.add(link.closingEventId()));
    if (found.closable() != null) {
      owed.add(found.closable());
      firstId = found.firstId();
    }
  }

  /** Call after each claim, before any of it is published. */
  void writeAhead(long now) {
    if (!owed.isEmpty()) {
      closingEvents
          .writeAhead(List.copyOf(owed), new MessageTable.Reservation(now, firstId))
          .forEach(link -> {
            writtenAhead.put(link.messageId(), link);
            inDoubt.add(link.closingEventId());
          });
      owed.clear();
    }
  }

  void note(Handled handled) {
    Link owedForGood = handled.mayHaveLeft() ? writtenAhead.remove(handled.claim().id()) : null;
    if (owedForGood != null) {
      inDoubt.remove(owedForGood.closingEventId());
    }
    if (handled.fate() == Fate.Plain.DELIVERED) {
      toSupersede.addAll(supersededBy(handled.claim()));
    }
  }

  /** Withdraws those whose messages reached no queue, and ends those that are superseded. */
  void finish() {
    closingEvents.withdraw(tx, List.copyOf(writtenAhead.values()));
    closingEvents.supersede(tx, toSupersede);
  }

  private List<Link> supersededBy(Claim claim) {
    return claim.supersedes() ? superseded.getOrDefault(claim.id(), List.of()) : List.of();
  }
}
