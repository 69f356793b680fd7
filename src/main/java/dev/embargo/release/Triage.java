package dev.embargo.release;

import dev.embargo.message.Destination;
import dev.embargo.store.release.Claim;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides, for one round, which claims are published. Once a timer is kept or parked, so are the
 * later ones of its destination.
 */
final class Triage {
  private final Rules rules;
  private final Set<Destination> kept = new HashSet<>();
  private final Set<Destination> parked = new HashSet<>();

  private boolean diverted;

  Triage(Rules rules) {
    this.rules = rules;
  }

  /**
   * The claim's fate, or null if it is to be published.
   *
   * @param mustWait whether something that it needs is not to be had in this round
   * @param now a time that has certainly come
   */
  @Nullable Fate decide(Claim claim, boolean mustWait, double now) {
    Destination destination = claim.destination();
    if (claim.locked() && now >= (double) claim.timer().endsAt()) {
      return Fate.CLOSED;
    }
    if (!claim.locked() || mustWait || kept.contains(destination)) {
      kept.add(destination);
      return Fate.Plain.KEPT;
    }
    if (claim.standing() == Claim.Standing.REFUSING || parked.contains(destination)) {
      parked.add(destination);
      return Fate.Plain.PARKED;
    }
    Integer lane = rules.nextLane(claim.lane(), destination);
    if (lane == null) {
      return null;
    }
    diverted |= rules.mayOpen(lane);
    return new Fate.Divert(lane);
  }

  /** Whether anything waits that only a new round can take up. */
  boolean hasSetAnyAside() {
    return !kept.isEmpty() || !parked.isEmpty() || diverted;
  }
}
