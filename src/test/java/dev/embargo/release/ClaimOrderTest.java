package dev.embargo.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.message.Destination;
import dev.embargo.message.Window;
import dev.embargo.release.SendQueue.Offer;
import dev.embargo.store.messages.Position;
import dev.embargo.store.messages.TimerRow;
import dev.embargo.store.release.Claim;
import dev.embargo.store.release.Gates;
import dev.embargo.store.release.LaneTable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/**
 * Plays rounds with a {@link Scan}, a {@link Triage} and a {@link SendQueue} on a lane in memory,
 * among late commits, locked rows, stalled destinations and a gate that lags.
 */
class ClaimOrderTest {
  private static final int LANE = 0;
  private static final int DESTINATIONS = 4;
  private static final String WAY = "source intake";

  private record Stored(long id, long dueAt, int destination, boolean gated) {
    Position position() {
      return new Position(dueAt, id);
    }
  }

  private final TreeMap<Position, Stored> lane = new TreeMap<>();
  private final List<Position> unseenChanges = new ArrayList<>();
  private final Set<Long> inHand = new HashSet<>();
  private final List<Claim> kept = new ArrayList<>();
  private final TreeMap<Long, Set<Stored>> aheadWhenClaimed = new TreeMap<>();
  private final Set<Stored> published = new HashSet<>();
  private final SendQueue<Claim> queue = new SendQueue<>(Claim::destination);
  private final Scan scan = new Scan();
  private Triage triage = new Triage(Rules.UNREAD);
  private long now = 100;
  private long gate = 100;
  private long stored;

  @Property(seed = "1", tries = 500)
  void everyTimerLeavesOnceAndNoneEarlyOrBeforeAnEarlierOneOfItsDestination(@ForAll long seed) {
    new ClaimOrderTest().play(new Random(seed));
  }

  private void play(Random random) {
    look();
    for (int step = 0; step < 300; step++) {
      switch (random.nextInt(8)) {
        case 0, 1 -> commit(now - 10 + random.nextInt(25), random);
        case 2 -> now += random.nextInt(4);
        case 3 -> look();
        case 4 -> claim(1 + random.nextInt(4), random);
        case 5 -> claimAhead(random.nextInt(DESTINATIONS), 1 + random.nextInt(3), random);
        case 6 ->
            queue.offerEach(claim -> offer(claim, List.of(Offer.values()).get(random.nextInt(3))));
        default -> {
          gate = Math.min(now + 2, gate + random.nextInt(8));
          if (random.nextInt(3) == 0) {
            endRound();
          }
        }
      }
    }

    now += 100;
    gate = now;
    endRound();
    for (look(); scan.nextDue(LANE) <= now; look()) {
      claim(3, null);
      queue.offerEach(claim -> offer(claim, Offer.TAKEN));
    }
    assertThat(lane).as("timers that were skipped").isEmpty();
    assertThat(published).hasSize((int) stored);
  }

  private void commit(long dueAt, Random random) {
    Stored timer =
        new Stored(++stored, dueAt, random.nextInt(DESTINATIONS), random.nextInt(4) == 0);
    lane.put(timer.position(), timer);
    unseenChanges.add(timer.position());
  }

  /** As {@code ScanQuery} defines it. */
  private Stream<Stored> free() {
    Position start = unseenChanges.stream().reduce(scan.from(LANE), Position::orEarlier);
    return lane.tailMap(start).values().stream()
        .filter(timer -> !inHand.contains(timer.id()) && (timer.dueAt() > now || isLetOut(timer)));
  }

  private boolean isLetOut(Stored timer) {
    return !timer.gated() || timer.dueAt() <= scan.gates().of(WAY);
  }

  private void look() {
    scan.pass(new Gates(Map.of(WAY, gate), Long.MAX_VALUE));
    Position first = free().findFirst().map(Stored::position).orElse(null);
    scan.see(List.of(new LaneTable.Head(LANE, first, Window.NEVER)), now, "snapshot");
    unseenChanges.clear();
  }

  private void claim(int most, Random locks) {
    List<Stored> found = free().filter(timer -> timer.dueAt() <= now).limit(most).toList();
    found.forEach(timer -> scan.claimed(LANE, timer.position()));
    queue.addLast(admit(found, locks));
  }

  private void claimAhead(int destination, int most, Random locks) {
    List<Stored> found =
        free()
            .filter(timer -> timer.dueAt() <= now && timer.destination() == destination)
            .limit(most)
            .toList();
    queue.addFirst(admit(found, locks));
  }

  private List<Claim> admit(List<Stored> found, Random locks) {
    List<Claim> leaving = new ArrayList<>();
    for (Stored timer : found) {
      Claim claim = claimOf(timer, locks == null || locks.nextInt(10) > 0);
      inHand.add(timer.id());
      (triage.decide(claim, false, (double) now) == null ? leaving : kept).add(claim);
      Set<Stored> ahead = new HashSet<>(lane.headMap(timer.position()).values());
      ahead.removeIf(other -> other.destination() != timer.destination() || !isLetOut(other));
      aheadWhenClaimed.put(timer.id(), ahead);
    }
    return leaving;
  }

  private Offer offer(Claim claim, Offer answer) {
    if (answer == Offer.TAKEN) {
      Stored timer = lane.remove(claim.position());
      assertThat(timer.dueAt()).isLessThanOrEqualTo(timer.gated() ? Math.min(now, gate) : now);
      assertThat(aheadWhenClaimed.get(timer.id())).allMatch(published::contains);
      assertThat(published.add(timer)).isTrue();
      inHand.remove(timer.id());
    }
    return answer;
  }

  private void endRound() {
    queue.offerEach(claim -> {
      kept.add(claim);
      return Offer.TAKEN;
    });
    kept.forEach(claim -> scan.rewind(LANE, claim.position()));
    kept.clear();
    inHand.clear();
    triage = new Triage(Rules.UNREAD);
  }

  private static Claim claimOf(Stored timer, boolean locked) {
    TimerRow row =
        new TimerRow(timer.id(), timer.dueAt(), timer.id(), Window.NEVER, 0, 1, 0, false, false);
    Destination destination = new Destination("out", "key" + timer.destination());
    return new Claim(row, LANE, destination, 0, 0, locked, Claim.Standing.TAKING, false);
  }
}
