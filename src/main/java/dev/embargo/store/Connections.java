package dev.embargo.store;

import dev.embargo.loop.Outage;
import dev.embargo.loop.Unavailable;
import dev.embargo.store.ConnectionShares.Use;
import dev.embargo.store.sealing.Keyring;
import io.agroal.api.AgroalDataSource;
import io.agroal.api.configuration.AgroalConnectionPoolConfiguration;
import io.quarkus.arc.ClientProxy;
import io.quarkus.runtime.ShutdownEvent;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.net.SocketTimeoutException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Lends the pool's connections, and decides what a failure on one of them means. */
@Singleton
final class Connections {
  private static final Logger LOG = Logger.getLogger(Connections.class);
  private static final Duration BETWEEN_WARNINGS = Duration.ofSeconds(30);

  private static final int TRIES = 8;
  private static final Set<String> LOST_A_RACE = Set.of("23505", "40P01", "40001");

  /** The classes of SQLSTATE that mean a fault in the statement or its data, not in the server. */
  private static final Pattern OUR_FAULT = Pattern.compile("(2[1-3]|0A|54|P0)...|42(?!501)...");

  /** The server works, but this statement took too long or lost every race. */
  private static final Set<String> BUSY = Set.of("57014", "55P03", "40P01", "40001");

  final Outage outage = new Outage("PostgreSQL");
  final AtomicLong failures = new AtomicLong();

  private final Keyring keys;
  private final AgroalDataSource pool;
  private final ConnectionShares shares;
  private final Event<Object> events;
  private final AtomicLong nextWarning = new AtomicLong(System.nanoTime());
  private volatile boolean stopping;

  Connections(AgroalDataSource pool, Event<Object> events, Keyring keys) {
    AgroalConnectionPoolConfiguration limits =
        pool.getConfiguration().connectionPoolConfiguration();
    // The proxy throws once the pool has been closed, where the pool itself reports it.
    this.pool = ClientProxy.unwrap(pool);
    this.shares = new ConnectionShares(limits.maxSize(), limits.acquisitionTimeout());
    this.events = events;
    this.keys = keys;
  }

  /** Runs work that takes one connection from the pool, once its kind may have one. */
  <T> T run(Use use, boolean atomic, Function<Tx, T> work) {
    try (ConnectionShares.Turn _ =
        shares.take(use).orElseThrow(() -> busy("no connection came free in time"))) {
      return withRetries(atomic, work);
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw new Unavailable("PostgreSQL", interrupted);
    }
  }

  /** A request that comes at the last moment can outlast the pool. */
  void stop(@Observes ShutdownEvent event) {
    stopping = true;
  }

  private <T> T withRetries(boolean atomic, Function<Tx, T> work) {
    for (int attempt = 1; ; attempt++) {
      @Nullable Tx tx = null;
      T result;
      try (Connection connection = pool.getConnection()) {
        tx = new Tx(connection, atomic, keys);
        result = tx.run(work);
      } catch (SQLException | SqlFailure failure) {
        SQLException cause =
            failure instanceof SqlFailure wrapped ? wrapped.sql() : (SQLException) failure;
        String state = stateOf(cause);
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
        RuntimeException thrown = failed(cause);
        if (staleConnection) {
          continue;
        }
        throw thrown;
      }

      tx.announcements().forEach(events::fire);
      return result;
    }
  }

  /** Begins an outage if that is what the failure means, and gives what to throw. */
  private RuntimeException failed(SQLException cause) {
    String state = stateOf(cause);
    if (OUR_FAULT.matcher(state).matches()) {
      return new IllegalStateException("SQLSTATE " + state + ": " + Outage.describe(cause));
    }
    if (BUSY.contains(state)) {
      return busy(Outage.describe(cause));
    }
    failures.incrementAndGet();
    outage.begin(Outage.describe(cause));
    if (!state.isEmpty() && !stopping) {
      // The other connections lead to the same server, which may be gone or no longer the primary.
      pool.flush(AgroalDataSource.FlushMode.IDLE);
    }
    return new Unavailable("PostgreSQL", cause);
  }

  private Unavailable busy(String why) {
    if (outage.cause() != null) {
      return new Unavailable("PostgreSQL is unavailable");
    }
    long now = System.nanoTime();
    long due = nextWarning.get();
    if (now - due >= 0 && nextWarning.compareAndSet(due, now + BETWEEN_WARNINGS.toNanos())) {
      LOG.warnf("PostgreSQL is busy: %s", why);
    }
    return new Unavailable("PostgreSQL is busy");
  }

  private static String stateOf(SQLException failure) {
    return Objects.requireNonNullElse(failure.getSQLState(), "");
  }
}
