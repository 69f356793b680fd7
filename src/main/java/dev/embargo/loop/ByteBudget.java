package dev.embargo.loop;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Bounds the memory that bodies in hand take. One that is larger than the budget goes alone. */
public final class ByteBudget {
  private final int total;
  private final Semaphore free;

  public ByteBudget(long bytes) {
    this.total = (int) Math.min(bytes, Integer.MAX_VALUE);
    this.free = new Semaphore(total, true);
  }

  /** Waits its turn for room, and says whether it came in time. */
  public boolean take(long bytes, Duration patience) {
    try {
      return free.tryAcquire(share(bytes), patience.toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  public void giveBack(long bytes) {
    free.release(share(bytes));
  }

  private int share(long bytes) {
    return (int) Math.min(bytes, total);
  }
}
