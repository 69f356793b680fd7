package dev.embargo.release;

import dev.embargo.intake.IntakeCatchUp;
import dev.embargo.store.TimerSet;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Hands each lane to one worker at a time, when something in it falls due. */
@Singleton
final class Lanes {
  /** Often enough that a lane misses neither a notice nor a timer too far ahead to have had one. */
  private static final long LONGEST_SLEEP_MILLIS = 20_000;

  private static final long NEGLECT_MILLIS = 3;

  private static final class Slot {
    final Lane lane;
    double wakeAt = Double.NEGATIVE_INFINITY;
    boolean busy;

    Slot(int number) {
      this.lane = new Lane(number);
    }
  }

  private final StoreClock clock;
  private final Map<Integer, Slot> slots = new HashMap<>();
  private final ReentrantLock lock = new ReentrantLock();
  private final Condition changed = lock.newCondition();

  /** Only one idle worker watches the clock, so that a due time wakes one thread and not all. */
  private final ReentrantLock watch = new ReentrantLock();

  Lanes(StoreClock clock) {
    this.clock = clock;
  }

  void wake(@Observes TimerSet timer) {
    update(
        () -> {
          Slot slot = slots.computeIfAbsent(timer.lane(), Slot::new);
          if (timer.dueAt() < slot.wakeAt) {
            slot.wakeAt = (double) timer.dueAt();
            changed.signal();
          }
        });
  }

  void wakeAll(@Observes IntakeCatchUp.Read read) {
    update(
        () -> {
          slots.values().forEach(slot -> slot.wakeAt = Double.NEGATIVE_INFINITY);
          changed.signal();
        });
  }

  /** Adds a lane if it is new, in which case it gets a round at once. */
  void include(int number) {
    update(
        () -> {
          if (!slots.containsKey(number)) {
            slots.put(number, new Slot(number));
            changed.signal();
          }
        });
  }

  /** The lane that has been due the longest, or null if none falls due in time. */
  @Nullable Lane take(Duration patience) throws InterruptedException {
    long deadline = System.nanoTime() + patience.toNanos();
    if (!watch.tryLock(patience.toNanos(), TimeUnit.NANOSECONDS)) {
      return null;
    }
    lock.lock();
    try {
      for (long left = patience.toNanos(); left > 0; left = deadline - System.nanoTime()) {
        Slot first = firstIdle();
        double now = clock.now();
        if (first != null && first.wakeAt <= now) {
          first.busy = true;
          first.wakeAt = Double.POSITIVE_INFINITY;
          return first.lane;
        }
        long unused =
            changed.awaitNanos(
                first == null ? left : (long) Math.min((double) left, (first.wakeAt - now) * 1e6));
      }
      return null;
    } finally {
      lock.unlock();
      watch.unlock();
    }
  }

  /** Whether a lane has been due for a while with no worker to take it. */
  boolean isAnyNeglected() {
    lock.lock();
    try {
      Slot first = firstIdle();
      return first != null && first.wakeAt < clock.now() - NEGLECT_MILLIS;
    } finally {
      lock.unlock();
    }
  }

  private @Nullable Slot firstIdle() {
    Slot first = null;
    for (Slot slot : slots.values()) {
      if (!slot.busy && (first == null || slot.wakeAt < first.wakeAt)) {
        first = slot;
      }
    }
    return first;
  }

  /** Ends a turn. A lane that has more to do queues behind the others that are due. */
  void giveBack(Lane lane, double wakeAt) {
    update(
        () -> {
          Slot slot = Objects.requireNonNull(slots.get(lane.number()));
          double now = clock.now();
          slot.busy = false;
          slot.wakeAt =
              Math.max(now, Math.min(Math.min(slot.wakeAt, wakeAt), now + LONGEST_SLEEP_MILLIS));
          if (lane.isClosed() && slot.wakeAt > now) {
            slots.remove(lane.number());
          }
          changed.signal();
        });
  }

  private void update(Runnable change) {
    lock.lock();
    try {
      change.run();
    } finally {
      lock.unlock();
    }
  }
}
