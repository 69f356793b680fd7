package dev.embargo.store;

import dev.embargo.loop.Outage;
import dev.embargo.loop.Unavailable;
import io.agroal.api.AgroalDataSource;
import io.agroal.api.configuration.AgroalConnectionPoolConfiguration;
import jakarta.enterprise.event.Event;
import jakarta.inject.Singleton;
import java.net.SocketTimeoutException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Runs work on the datasource, and knows whether PostgreSQL is answering. */
@Singleton
public final class Database {
  private static final int TRIES = 8;
  private static final Set<String> LOST_A_RACE = Set.of("23505", "40P01", "40001");

  /** The classes of SQLSTATE that mean a fault in the statement or its data, not in the server. */
  private static final Pattern OUR_FAULT = Pattern.compile("(2[1-3]|0A|54|P0)...|42(?!501)...");

  /** Connections that only {@link #beside} may use. */
  private static final int RESERVE = 2;

  private final AgroalDataSource pool;
  private final Semaphore unreserved;
  private final Duration patience;
  private final Event<Object> events;
  private final Outage outage = new Outage("PostgreSQL");
  private final AtomicLong failures = new AtomicLong();
  private volatile int lanes;

  Database(AgroalDataSource pool, Event<Object> events) {
    this.pool = pool;
    AgroalConnectionPoolConfiguration limits =
        pool.getConfiguration().connectionPoolConfiguration();
    this.unreserved = new Semaphore(Math.max(1, limits.maxSize() - RESERVE), true);
    this.patience = limits.acquisitionTimeout();
    this.events = events;
  }

  /**
   * Runs work in a transaction, and again from the start if it loses a race with another one.
   *
   * @throws Unavailable if the database fails, in which case the work may or may not be committed
   */
  public <T> T transaction(Function<Tx, T> work) {
    return inTurn(work, true);
  }

  /**
   * Commits work for a caller that is in a transaction itself. It gets a connection even if all the
   * usual ones are waiting for that caller's locks.
   */
  public <T> T beside(Function<Tx, T> work) {
    return run(work, true);
  }

  public void change(Consumer<Tx> work) {
    transaction(
        tx -> {
          work.accept(tx);
          return true;
        });
  }

  /** Runs work whose statements each commit by themselves, which saves a round trip. */
  public <T> T statements(Function<Tx, T> work) {
    return inTurn(work, false);
  }

  private <T> T inTurn(Function<Tx, T> work, boolean atomic) {
    try {
      if (!unreserved.tryAcquire(patience.toNanos(), TimeUnit.NANOSECONDS)) {
        throw failed(new SQLException("every connection is in use"), "");
      }
    } catch (InterruptedException stopping) {
      Thread.currentThread().interrupt();
      throw new Unavailable("PostgreSQL", stopping);
    }
    try {
      return run(work, atomic);
    } finally {
      unreserved.release();
    }
  }

  private <T> T run(Function<Tx, T> work, boolean atomic) {
    for (int attempt = 1; ; attempt++) {
      @Nullable Tx tx = null;
      T result;
      try (Connection connection = pool.getConnection()) {
        tx = new Tx(connection, atomic);
        result = tx.run(work);
      } catch (SQLException | SqlFailure failure) {
        SQLException cause =
            failure instanceof SqlFailure wrapped ? wrapped.sql() : (SQLException) failure;
        String state = Objects.requireNonNullElse(cause.getSQLState(), "");
        if (LOST_A_RACE.contains(state) && attempt < TRIES) {
          continue;
        }
        // After a restart of the server, the pool's connections are dead though the server is not.
        // A silent link is another matter: a second try would only double the wait.
        boolean staleConnection =
            attempt == 1
                && atomic
                && tx != null
                && !tx.hasBegun()
                && !(cause.getCause() instanceof SocketTimeoutException)
                && (state.startsWith("08") || state.startsWith("57P"));
        RuntimeException thrown = failed(cause, state);
        if (staleConnection) {
          continue;
        }
        throw thrown;
      }

      tx.announcements().forEach(events::fire);
      return result;
    }
  }

  private RuntimeException failed(SQLException cause, String state) {
    if (OUR_FAULT.matcher(state).matches()) {
      return new IllegalStateException("SQLSTATE " + state + ": " + Outage.describe(cause));
    }
    failures.incrementAndGet();
    outage.begin(Outage.describe(cause));
    if (!state.isEmpty()) {
      // The other connections lead to the same server, which may be gone or no longer the primary.
      pool.flush(AgroalDataSource.FlushMode.IDLE);
    }
    return new Unavailable("PostgreSQL", cause);
  }

  /**
   * Ends an outage if the database takes a write. Reads prove too little: a standby answers them.
   */
  public void checkRecovery() {
    if (outage.cause() != null) {
      change(tx -> LaneTable.wake(tx, 0));
      outage.end();
    }
  }

  public boolean isUnicode() {
    return statements(
        tx ->
            tx.one(
                "select current_setting('server_encoding') in ('UTF8', 'SQL_ASCII')",
                row -> row.getBoolean(1)));
  }

  /** Why the database is unavailable, or null if it is not. */
  public @Nullable String trouble() {
    return outage.cause();
  }

  /**
   * Rises with every failure, so that a reader can tell that there was one since it last looked.
   */
  public long failures() {
    return failures.get();
  }

  /** How many lanes the destinations are hashed into; they are numbered from zero. */
  public int lanes() {
    if (lanes == 0) {
      lanes = statements(tx -> tx.one("select lanes from lane_count", row -> row.getInt(1)));
    }
    return lanes;
  }
}
