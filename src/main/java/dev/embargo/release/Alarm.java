package dev.embargo.release;

import dev.embargo.message.Window;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Wakes a lane's worker, and keeps the earliest due time that it has been told of since it looked.
 */
final class Alarm {
  private final AtomicLong earliest = new AtomicLong(Window.NEVER);
  private final Semaphore rings = new Semaphore(0);

  void set(long dueAt) {
    if (dueAt < earliest.getAndAccumulate(dueAt, Math::min)) {
      ring();
    }
  }

  long earliest() {
    return earliest.get();
  }

  /** Call just before a look, which will see all that has been set so far. */
  void clear() {
    earliest.set(Window.NEVER);
  }

  void ring() {
    rings.release();
  }

  /** Returns after so long, or sooner if it rings or has rung since the last sleep. */
  void sleep(double millis) {
    try {
      if (rings.tryAcquire((long) (millis * 1e6), TimeUnit.NANOSECONDS)) {
        rings.drainPermits();
      }
    } catch (InterruptedException stopping) {
      Thread.currentThread().interrupt();
    }
  }
}
