package dev.embargo.release;

import dev.embargo.broker.Attempt;
import dev.embargo.message.Destination;
import dev.embargo.store.ClockReading;
import dev.embargo.store.Ids;
import dev.embargo.store.Tx;
import dev.embargo.store.messages.Position;
import dev.embargo.store.release.Claim;
import dev.embargo.store.release.LaneTable;
import dev.embargo.store.release.Lanes;
import dev.embargo.store.release.RefusalTable;
import dev.embargo.store.release.RefusingDestination;
import dev.embargo.store.release.ReleaseTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Gathers what a transaction learns of destinations, and stores what {@link Probing} makes of it.
 */
final class RefusingDestinations {
  private static final int MOST_LOOKED_AT = 200;

  /** What has been learnt of one destination. */
  private static final class News {
    @Nullable String refusal;
    @Nullable Position firstParked;
    boolean answered;
    boolean endedUnsent;
    boolean unconfirmed;
    boolean noLongerUnconfirmed;
  }

  private final Map<Destination, News> news = new HashMap<>();

  void note(Handled handled) {
    Claim claim = handled.claim();
    Attempt.Answer answer = handled.answer();
    if (handled.fate() == Fate.Plain.PARKED) {
      News own = of(claim.destination());
      own.firstParked =
          own.firstParked == null ? claim.position() : own.firstParked.orEarlier(claim.position());
    } else if (handled.fate() == Fate.Plain.DEFERRED) {
      of(claim.destination()).refusal =
          "queues do not confirm messages for many routing keys like it";
    } else if (handled.fate() == Fate.Plain.UNCONFIRMED) {
      of(claim.destination()).unconfirmed = true;
    } else if (answer != null && answer.verdict() == Attempt.Verdict.REFUSED) {
      of(claim.destination()).refusal = answer.words();
    } else if (answer != null
        && !answer.verdict().keepsItsTurn()
        && claim.standing() == Claim.Standing.PROBED) {
      of(claim.destination()).answered = true;
    } else if (handled.fate() instanceof Fate.End && claim.standing() == Claim.Standing.PROBED) {
      of(claim.destination()).endedUnsent = true;
    }
  }

  void noLongerUnconfirmed(Destination destination) {
    of(destination).noLongerUnconfirmed = true;
  }

  private News of(Destination destination) {
    return news.computeIfAbsent(destination, _ -> new News());
  }

  boolean hasNews() {
    return !news.isEmpty();
  }

  /** Call last in the transaction: these rows are locked after all others. */
  void save(Tx tx, Lanes lanes, BackOff backOff) {
    if (hasNews()) {
      List<RefusingDestination> rows = RefusalTable.lock(tx, news.keySet(), lanes);
      long now = ClockReading.now(tx);
      RefusalTable.save(tx, rows.stream().map(row -> updated(row, backOff, now)).toList(), lanes);
    }
  }

  private RefusingDestination updated(RefusingDestination before, BackOff backOff, long now) {
    News own = of(before.destination());
    RefusingDestination row = before;
    row = own.noLongerUnconfirmed ? Probing.noLongerUnconfirmed(row, now) : row;
    row = own.firstParked != null ? Probing.parked(row, own.firstParked) : row;
    if (own.unconfirmed) {
      return Probing.unconfirmed(row, now);
    }
    if (own.refusal != null) {
      return Probing.refused(row, own.refusal, backOff, now);
    }
    if (own.answered) {
      return Probing.answered(row, now);
    }
    return own.endedUnsent ? Probing.endedUnsent(row, now) : row;
  }

  /**
   * Returns parked timers to a hashed lane, for its destinations whose time has come. It holds the
   * lane's lock, so that no round parks more behind a row that this removes.
   */
  static void letThrough(Tx tx, int lane, Lanes lanes) {
    if (!LaneTable.tryLock(tx, lane)) {
      return;
    }
    long now = ClockReading.now(tx);
    List<RefusingDestination> rows = new ArrayList<>();
    int timers = 0;
    for (RefusingDestination row : RefusalTable.lockDue(tx, lane, now, MOST_LOOKED_AT)) {
      if (timers < Probing.LONGEST_STRIDE) {
        rows.add(row);
        timers += row.stride();
      }
    }
    Map<Destination, List<RefusalTable.Parked>> parked = RefusalTable.firstParked(tx, rows, lanes);
    Set<Long> freed = new HashSet<>();
    List<RefusingDestination> kept = new ArrayList<>();
    List<Destination> recovered = new ArrayList<>();
    for (RefusingDestination row : rows) {
      Probing.Step step = Probing.look(row, parked.getOrDefault(row.destination(), List.of()), now);
      step.letThrough().forEach(timer -> freed.add(timer.id()));
      if (step.next() == null) {
        recovered.add(row.destination());
      } else {
        kept.add(step.next());
      }
    }
    ReleaseTable.unpark(tx, Ids.of(freed), lane);
    RefusalTable.save(tx, kept, lanes);
    RefusalTable.delete(tx, recovered, lanes);
  }
}
