package dev.embargo.store;

import dev.embargo.config.WrongSetting;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * Divides the pool, so that no kind of work can leave another without a connection. Each kind has
 * connections of its own, and may borrow from those that are left over.
 */
final class ConnectionShares {
  /** A kind of work, with the twentieths of the pool that are its own. */
  enum Use {
    RELEASE(7),
    INTAKE(2),
    REQUESTS(4),
    /** Never borrows: a search can keep a core of the server busy for as long as it runs. */
    SEARCHES(2),
    CHORES(1),
    /** A transaction that is begun inside another. */
    BESIDE(2);

    private final int twentieths;

    Use(int twentieths) {
      this.twentieths = twentieths;
    }
  }

  /** The right to one connection. */
  record Turn(Semaphore from) implements AutoCloseable {
    @Override
    public void close() {
      from.release();
    }
  }

  private static final int SMALLEST_POOL = 8;

  private final Map<Use, Semaphore> own = new EnumMap<>(Use.class);
  private final Semaphore spare;
  private final Duration patience;

  ConnectionShares(int poolSize, Duration patience) {
    if (poolSize < SMALLEST_POOL) {
      throw new WrongSetting(
          "quarkus.datasource.jdbc.max-size", "must be at least " + SMALLEST_POOL);
    }
    int left = poolSize;
    for (Use use : Use.values()) {
      int share = Math.max(1, poolSize * use.twentieths / 20);
      own.put(use, new Semaphore(share, true));
      left -= share;
    }
    this.spare = new Semaphore(left);
    this.patience = patience;
  }

  /** Empty if none of this kind's connections came free in time. */
  Optional<Turn> take(Use use) throws InterruptedException {
    Semaphore share = Objects.requireNonNull(own.get(use));
    // Unlike the untimed form, this one does not overtake those who wait.
    if (share.tryAcquire(0, TimeUnit.NANOSECONDS)) {
      return Optional.of(new Turn(share));
    }
    if (use != Use.SEARCHES && spare.tryAcquire()) {
      return Optional.of(new Turn(spare));
    }
    return share.tryAcquire(patience.toNanos(), TimeUnit.NANOSECONDS)
        ? Optional.of(new Turn(share))
        : Optional.empty();
  }
}
