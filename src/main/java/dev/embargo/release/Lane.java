package dev.embargo.release;

import dev.embargo.store.Ids;
import dev.embargo.store.LaneTable;
import dev.embargo.store.Position;
import dev.embargo.store.TimerRow;
import dev.embargo.store.TimerTable;
import dev.embargo.store.Tx;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One replica's place in a lane. It scans on from where it stopped, because an old snapshot keeps
 * released timers in the index and a scan from the start would walk them all.
 *
 * <p>Destinations with a backlog move to a track of their own. Every track gets a share of each
 * round, so a burst does not delay the other destinations of its lane. A destination is on one
 * track at a time, which keeps its order.
 */
final class Lane {
  private static final int MOST_SIDE_TRACKS = 6;
  private static final int MOST_COUNTED = 20_000;

  /** A destination has a backlog once this much of it has gone by; a large body counts for more. */
  private static final int BACKLOG_WEIGHT = 16;

  private static final int BYTES_PER_WEIGHT = 64 * 1024;

  /** Notices are kept twice as long as this. */
  private static final Duration LONGEST_ABSENCE = Duration.ofMinutes(1);

  private static final Duration SAFETY_SWEEP_EVERY = Duration.ofMinutes(5);

  /**
   * The main track has to step over the other tracks' rows. When that is slow, it sits rounds out.
   */
  private static final Duration SLOW_SCAN = Duration.ofMillis(50);

  private final int number;
  private final Track main = new Track(Position.FIRST);
  private final List<Track> side = new ArrayList<>();

  /** Destinations whose next message is keyed, while the intake's backlog is not yet read. */
  private final Track held = new Track(Position.FIRST);

  private final Map<Integer, Integer> weights = new HashMap<>();
  private @Nullable String snapshot;
  private long lookedAt = System.nanoTime();
  private long sweptAt = System.nanoTime();
  private long mainRestsUntil = System.nanoTime();
  private boolean mainWaits;
  private int rounds;
  private int timesBusy;
  private boolean closed;
  private long failuresSeen;
  private boolean wary;

  Lane(int number) {
    this.number = number;
  }

  int number() {
    return number;
  }

  /** Tries to lock the lane, and rewinds to whatever has been committed behind the tracks. */
  LaneTable.Look look(Tx tx) {
    long now = System.nanoTime();
    if (now - lookedAt > LONGEST_ABSENCE.toNanos()
        || (now - sweptAt > SAFETY_SWEEP_EVERY.toNanos() && side.isEmpty())) {
      forget();
    }
    LaneTable.Look look = LaneTable.look(tx, number, snapshot);
    snapshot = look.snapshot();
    lookedAt = now;
    timesBusy = look.locked() ? 0 : timesBusy + 1;
    Position late = look.rewindTo();
    if (late != null) {
      Stream.concat(Stream.of(main, held), side.stream())
          .forEach(track -> track.from = track.from.orEarlier(late));
    }
    return look;
  }

  /** How long to leave the lane to whoever has it: briefly at first, longer during their burst. */
  long busyWaitMillis() {
    return Math.min(200, 1L << Math.min(timesBusy, 8));
  }

  /**
   * A server that has crashed or been replaced can give out transaction ids again, which the last
   * snapshot would take for ones that it has seen.
   */
  void noteFailures(long ofTheDatabase) {
    if (ofTheDatabase != failuresSeen) {
      failuresSeen = ofTheDatabase;
      wary = true;
      forget();
    }
  }

  /**
   * A full database lets a round claim and publish, but not record, so every round would publish
   * the same messages. After a failure the lane first finds out whether it can record.
   */
  void checkItCanRecord(Tx tx, List<TimerRow> due) {
    if (wary && !due.isEmpty()) {
      TimerTable.rehearseDelivery(tx, Ids.of(due, TimerRow::id));
      wary = false;
    }
  }

  /** Starts from the beginning of the lane, which is always right and sometimes slow. */
  void forget() {
    main.from = Position.FIRST;
    side.clear();
    held.destinations.clear();
    weights.clear();
    snapshot = null;
    sweptAt = System.nanoTime();
  }

  /** Locks up to about {@code limit} timers that are due, and returns them in the order to send. */
  List<TimerRow> claim(Tx tx, long now, int limit, boolean holdKeyed) {
    if (!holdKeyed && !held.destinations.isEmpty()) {
      main.from = main.from.orEarlier(held.from);
      held.destinations.clear();
    }
    long began = System.nanoTime();
    main.scanned = false;
    main.claimed = List.of();
    if (side.isEmpty() || began - mainRestsUntil >= 0) {
      Stream<Integer> elsewhere =
          Stream.concat(Stream.of(held), side.stream())
              .flatMap(track -> track.destinations.stream());
      scan(tx, main, now, elsewhere, side.isEmpty() ? limit : Math.max(1, limit / 2));
      long took = System.nanoTime() - began;
      mainRestsUntil = took > SLOW_SCAN.toNanos() ? began + 3 * took : began;
    }
    for (Track track : side) {
      scan(
          tx,
          track,
          now,
          track.destinations.stream(),
          Math.max(1, (limit - main.claimed.size()) / side.size()));
    }
    mainWaits = false;
    if (holdKeyed) {
      holdKeyed();
    }
    // A round of large bodies ends early, so the side tracks take turns at going first.
    List<Track> inTurn = new ArrayList<>(side);
    Collections.rotate(inTurn, rounds++);
    inTurn.add(0, main);
    return inTurn.stream().flatMap(track -> track.claimed.stream()).toList();
  }

  private void scan(Tx tx, Track track, long now, Stream<Integer> destinations, int limit) {
    track.claimed =
        LaneTable.claim(
            tx,
            number,
            snapshot,
            track.from,
            now,
            destinations.mapToInt(Integer::intValue).toArray(),
            !track.destinations.isEmpty(),
            limit);
    track.full = track.claimed.size() == limit;
    track.scanned = true;
  }

  /**
   * Sets aside each destination from its first keyed timer on, which keeps the order of the rest.
   */
  private void holdKeyed() {
    boolean anyKeyed =
        Stream.concat(Stream.of(main), side.stream())
            .flatMap(track -> track.claimed.stream())
            .anyMatch(TimerRow::keyed);
    if (!anyKeyed) {
      return;
    }
    side.forEach(track -> main.from = main.from.orEarlier(track.from));
    side.clear();
    held.from = held.destinations.isEmpty() ? main.from : held.from.orEarlier(main.from);
    List<TimerRow> free = new ArrayList<>();
    for (TimerRow timer : main.claimed) {
      if (timer.keyed()) {
        held.destinations.add(timer.destination());
      }
      if (!held.destinations.contains(timer.destination())) {
        free.add(timer);
      }
    }
    main.claimed = free;
    // The next round scans the same stretch again, without the destinations that are now held.
    main.scanned = false;
    mainWaits = held.destinations.size() > MOST_COUNTED;
  }

  /** Whether this round's claim took everything that was due in the lane. */
  boolean isCaughtUp() {
    return main.scanned && !main.full && side.isEmpty() && held.destinations.isEmpty();
  }

  LaneTable.Sequel claimAfter(Tx tx, long since, int limit) {
    return LaneTable.claimAfter(tx, number, since, snapshot, limit);
  }

  void extendClaim(List<TimerRow> more) {
    main.claimed.addAll(more);
  }

  /** Moves the tracks on after a commit, and says whether more is due. */
  boolean advance(long now, Set<Long> dealtWith, boolean inTurns) {
    boolean more = main.advance(now, dealtWith);
    for (Iterator<Track> tracks = side.iterator(); tracks.hasNext(); ) {
      if (tracks.next().advance(now, dealtWith)) {
        more = true;
      } else {
        tracks.remove();
      }
    }
    if (main.scanned && inTurns && (main.full || main.from.dueAt() <= now)) {
      divideBacklog(dealtWith);
    } else {
      weights.clear();
    }
    return more && !mainWaits;
  }

  private void divideBacklog(Set<Long> dealtWith) {
    int heavy = 0;
    int sent = 0;
    for (TimerRow timer : main.claimed) {
      if (dealtWith.contains(timer.id())) {
        sent++;
        heavy +=
            weights.merge(timer.destination(), 1 + timer.size() / BYTES_PER_WEIGHT, Integer::sum)
                    >= BACKLOG_WEIGHT
                ? 1
                : 0;
      }
    }
    if (heavy * 2 > sent && side.size() < MOST_SIDE_TRACKS) {
      Track track = new Track(main.from);
      weights.forEach(
          (destination, weight) -> {
            if (weight >= BACKLOG_WEIGHT / 2) {
              track.destinations.add(destination);
            }
          });
      side.add(track);
      weights.clear();
    } else if (weights.size() > MOST_COUNTED) {
      weights.clear();
    }
  }

  /** Whether the rule that this lane belonged to has gone. */
  boolean isClosed() {
    return closed;
  }

  void setClosed(boolean ruleIsGone) {
    closed = ruleIsGone;
  }
}
