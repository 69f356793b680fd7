package dev.embargo.release;

import dev.embargo.loop.Timeouts;
import dev.embargo.store.Tx;
import dev.embargo.store.messages.Position;
import dev.embargo.store.release.Claim;
import dev.embargo.store.release.ClaimTable;
import dev.embargo.store.release.ClaimTable.Found;
import dev.embargo.store.release.LaneTable;
import dev.embargo.store.release.ScanQuery;
import dev.embargo.store.release.ScanQuery.Place;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Finds and claims what is due in a worker's lane, or in the lanes of all rules. It lives from
 * round to round. A new one starts from the beginning, which is always right and sometimes slow.
 */
final class LaneReader {
  private static final Duration START_OVER_EVERY = Duration.ofMinutes(5);

  private final Host host;
  private final int lane;
  private final Scan scan = new Scan();
  private final Scout scout = new Scout();
  private final long failuresBefore;
  private final long madeAt = System.nanoTime();
  private long lookedAt = madeAt;
  private Rules rules = Rules.UNREAD;
  private boolean behind;
  private int claims;

  LaneReader(Host host, int lane) {
    this.host = host;
    this.lane = lane;
    this.failuresBefore = host.database().failures();
  }

  /** A server that has crashed can give out transaction ids that the snapshot takes for seen. */
  boolean hasSeenFailure() {
    return host.database().failures() != failuresBefore;
  }

  /** Whether it may have missed a change. Now and then it says so just in case. */
  boolean isStale() {
    long now = System.nanoTime();
    return now - lookedAt > Timeouts.CHANGE_HORIZON.toNanos()
        || (now - madeAt > START_OVER_EVERY.toNanos() && !behind);
  }

  boolean servesRules() {
    return lane == host.lanes().ofRules();
  }

  boolean isHashed() {
    return !servesRules() && lane != host.lanes().retrying();
  }

  private List<Integer> lanes() {
    return servesRules() ? rules.openLanes() : List.of(lane);
  }

  Rules rules() {
    return rules;
  }

  /** Whether its last claim left more that was due. */
  boolean isBehind() {
    return behind;
  }

  boolean hasGateOpened() {
    return scan.wouldRewindFor(host.gates().get());
  }

  LaneTable.Look look(Tx tx, long[] inHand, boolean forWaiters) {
    // Before the statement: a gate vouches only for cancels that were committed by then.
    scan.pass(host.gates().get());
    List<Place> places = lanes().stream().map(one -> new Place(one, scan.from(one), 0, 0)).toList();
    lookedAt = System.nanoTime();
    LaneTable.Look look = LaneTable.look(tx, lane, query(places, inHand), forWaiters);
    host.clock().learn(look.clock());
    scan.see(look.heads(), look.clock().whole(), look.snapshot());
    look.heads().forEach(head -> scout.returnTo(head.changedAhead()));
    String version = look.ruleVersion();
    if (version != null && !version.equals(rules.version())) {
      rules = Rules.read(tx, host.lanes().vhost(), version);
      return servesRules() ? look(tx, inHand, forWaiters) : look;
    }
    return look;
  }

  /** How long until a lane has something due that its rates allow; {@code now} has surely come. */
  double untilDue(Rates rates, double now) {
    double guess = host.clock().now();
    return lanes().stream()
        .mapToDouble(one -> untilDue(one, rates, now, guess))
        .min()
        .orElse(Double.POSITIVE_INFINITY);
  }

  private double untilDue(int one, Rates rates, double now, double guess) {
    return Math.max((double) scan.nextDue(one) - guess, rates.nextAllowed(one, now) - now);
  }

  /** Claims up to so many of the timers that have been due the longest. */
  List<Found> claim(Tx tx, Rates rates, double now, int most, long[] inHand) {
    double guess = host.clock().now();
    List<Integer> due = new ArrayList<>(lanes());
    due.removeIf(one -> untilDue(one, rates, now, guess) > 0);
    Collections.rotate(due, claims++);
    List<Place> places = new ArrayList<>();
    rates
        .share(due, now, most)
        .forEach((one, share) -> places.add(new Place(one, scan.from(one), 0, share)));
    List<Found> found = ClaimTable.claim(tx, query(places, inHand));
    found.forEach(one -> scan.claimed(one.claim().lane(), one.claim().position()));
    behind = found.size() >= most || isCutShort(found);
    return found;
  }

  /** Claims about so many timers of destinations that the scout picks and that have none queued. */
  List<Found> claimAhead(Tx tx, Supplier<Set<Integer>> queuedNow, int most, long[] inHand) {
    if (servesRules()) {
      return List.of();
    }
    Position from = scan.from(lane);
    LaneTable.survey(tx, lane, scout.from(from), Scout.STRETCH, Scout.MOST_PICKED)
        .ifPresent(scout::see);
    Set<Integer> queued = scout.picked().isEmpty() ? Set.of() : queuedNow.get();
    List<Integer> asked =
        scout.picked().stream().filter(number -> !queued.contains(number)).limit(most / 2).toList();
    if (asked.isEmpty()) {
      return List.of();
    }
    int each = most / asked.size();
    List<Place> places = asked.stream().map(number -> new Place(lane, from, number, each)).toList();
    List<Found> found = ClaimTable.claimByDestination(tx, query(places, inHand));
    Map<Integer, Long> counts =
        found.stream()
            .collect(
                Collectors.groupingBy(
                    one -> one.claim().timer().destination(), Collectors.counting()));
    scout.claimed(asked, each, counts, isCutShort(found));
    return found;
  }

  private static boolean isCutShort(List<Found> found) {
    return found.stream().mapToLong(one -> one.claim().timer().size()).sum()
        >= ClaimTable.MOST_BYTES;
  }

  /** Returns to a claim's timer, which is still to be released from this lane. */
  void rewind(int toLane, Claim claim) {
    scan.rewind(toLane, claim.position());
  }

  private ScanQuery query(List<Place> places, long[] inHand) {
    return new ScanQuery(places, scan.snapshot(), scan.gates(), inHand);
  }
}
