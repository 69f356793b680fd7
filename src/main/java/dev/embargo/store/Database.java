package dev.embargo.store;

import dev.embargo.loop.Unavailable;
import dev.embargo.store.ConnectionShares.Use;
import dev.embargo.store.release.LaneDirectory;
import dev.embargo.store.release.LaneTable;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs work on PostgreSQL, and knows whether it is answering. As injected it uses the connections
 * of HTTP requests; other work asks for its own.
 */
@Singleton
public final class Database {
  private final Connections connections;
  private final Use use;
  private final LaneDirectory lanes;

  @Inject
  Database(Connections connections) {
    this.connections = connections;
    this.use = Use.REQUESTS;
    this.lanes = new LaneDirectory(this);
  }

  private Database(Connections connections, Use use, LaneDirectory lanes) {
    this.connections = connections;
    this.use = use;
    this.lanes = lanes;
  }

  public Database forRelease() {
    return with(Use.RELEASE);
  }

  /** For queues, outboxes and the occurrences of schedules. */
  public Database forIntake() {
    return with(Use.INTAKE);
  }

  /** For reads that may look at many rows to find few. */
  public Database forSearches() {
    return with(Use.SEARCHES);
  }

  public Database forChores() {
    return with(Use.CHORES);
  }

  private Database with(Use other) {
    return new Database(connections, other, lanes);
  }

  /**
   * Runs work in a transaction, and again from the start if it loses a race with another one.
   *
   * @throws Unavailable if the database is busy, or if it fails, in which case the work may or may
   *     not be committed
   */
  public <T> T transaction(Function<Tx, T> work) {
    return connections.run(use, true, work);
  }

  /**
   * Commits inserts for a caller that is in a transaction itself. It gets a connection even if all
   * the usual ones are waiting for that caller's locks. A few rows take one round trip, as a single
   * request commits as a whole.
   */
  public void insertBeside(boolean few, Consumer<Tx> inserts) {
    connections.run(
        Use.BESIDE,
        !few,
        tx -> {
          if (few) {
            tx.gathering(inserts);
          } else {
            // A copy cannot carry the settings.
            tx.update("select");
            inserts.accept(tx);
          }
          return true;
        });
  }

  public void change(Consumer<Tx> work) {
    transaction(tx -> {
      work.accept(tx);
      return true;
    });
  }

  /** Runs work whose statements each commit by themselves, which saves a round trip. */
  public <T> T statements(Function<Tx, T> work) {
    return connections.run(use, false, work);
  }

  /**
   * Ends an outage if the database takes a write. Reads prove too little: a standby answers them.
   */
  public void checkRecovery() {
    if (trouble() != null) {
      change(tx -> LaneTable.wake(tx, 0));
      connections.outage.end();
    }
  }

  public boolean isUnicode() {
    return statements(tx ->
        tx.one(
            "select current_setting('server_encoding') in ('UTF8', 'SQL_ASCII')",
            row -> row.getBoolean(1)));
  }

  /** Why the database is unavailable, or null if it is not. A busy one is not. */
  public @Nullable String trouble() {
    return connections.outage.cause();
  }

  /**
   * Rises with every failure, so that a reader can tell that there was one since it last looked.
   */
  public long failures() {
    return connections.failures.get();
  }

  public LaneDirectory lanes() {
    return lanes;
  }
}
