package dev.embargo.release;

import dev.embargo.store.LaneTable;
import dev.embargo.store.TimerRow;
import dev.embargo.store.Tx;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * Keeps a round going while timers fall due in quick succession. Confirms and a commit take longer
 * than the gap between them, so with a round each they would all wait for the one before.
 */
final class Encore {
  /** A longer gap is time enough to commit. */
  private static final int LONGEST_GAP_MILLIS = 5;

  /** A round that must end before long makes do with a shorter one. */
  private static final double LONGEST_LATE_GAP_MILLIS = 2.5;

  private static final int LATE_AFTER_MILLIS = 150;

  private static final int LARGEST_CLAIM = 200;

  private final Tx tx;
  private final Lane lane;
  private final Lanes lanes;
  private final StoreClock clock;
  private final Dispatch dispatch;
  private long claimedUntil;
  private long nextDue;

  Encore(Tx tx, Lane lane, Lanes lanes, StoreClock clock, Dispatch dispatch, long claimedUntil) {
    this.tx = tx;
    this.lane = lane;
    this.lanes = lanes;
    this.clock = clock;
    this.dispatch = dispatch;
    this.claimedUntil = claimedUntil;
    this.nextDue = LaneTable.nextDue(tx, lane.number(), claimedUntil);
  }

  /** Others wait for the lock on a keyed timer, and the rest need work that only a round does. */
  static boolean arePlain(List<TimerRow> timers) {
    return timers.stream().noneMatch(timer -> timer.keyed() || timer.closing() || timer.suspect());
  }

  /** Publishes up to {@code room} more timers, each when it falls due. */
  void play(int room) {
    int left = room;
    long lateFrom = claimedUntil + LATE_AFTER_MILLIS;
    while (left > 0
        && (double) nextDue - clock.now()
            <= (claimedUntil < lateFrom ? LONGEST_GAP_MILLIS : LONGEST_LATE_GAP_MILLIS)
        && dispatch.hasTime()
        && !lanes.isAnyNeglected()) {
      LockSupport.parkNanos((long) (((double) nextDue - clock.now()) * 1e6));
      LaneTable.Sequel sequel = lane.claimAfter(tx, claimedUntil, Math.min(left, LARGEST_CLAIM));
      clock.learn(sequel.clock());
      if (!sequel.whole() || !arePlain(sequel.timers())) {
        return;
      }
      lane.extendClaim(sequel.timers());
      claimedUntil = Math.max(claimedUntil, sequel.clock().whole());
      nextDue = sequel.nextDue();
      left -= sequel.timers().size();
      if (!dispatch.publish(sequel.timers(), sent -> {})) {
        return;
      }
    }
  }

  /** The round has claimed what was due up to and including this millisecond. */
  long claimedUntil() {
    return claimedUntil;
  }

  long nextDue() {
    return nextDue;
  }
}
