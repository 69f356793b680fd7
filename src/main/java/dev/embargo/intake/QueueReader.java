package dev.embargo.intake;

import dev.embargo.loop.Outage;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps a session on one queue, and starts another whenever one ends. */
final class QueueReader {
  /** Reads a queue for as long as one subscription lasts. */
  interface Session extends AutoCloseable {
    /** Takes in the next batch, and says whether more may be waiting. */
    boolean readBatch() throws InterruptedException;

    @Override
    void close();
  }

  private final String queue;
  private final Supplier<Session> subscribe;
  private final Runnable subscribed;
  private final Outage outage;
  private volatile @Nullable Session session;
  private volatile boolean idle;

  QueueReader(String queue, String hostSuffix, Supplier<Session> subscribe, Runnable subscribed) {
    this.queue = queue;
    this.subscribe = subscribe;
    this.subscribed = subscribed;
    this.outage = new Outage("Intake from " + queue + hostSuffix);
  }

  String queue() {
    return queue;
  }

  void step() throws InterruptedException {
    try {
      Session current = session;
      if (current == null) {
        current = subscribe.get();
        session = current;
        outage.end();
        subscribed.run();
      }
      idle = !current.readBatch();
    } catch (RuntimeException | Error failure) {
      // What was not acknowledged goes back to the queue, in order, and waits there.
      disconnect();
      outage.begin(Outage.describe(failure));
      throw failure;
    }
  }

  boolean isSubscribed() {
    return session != null;
  }

  /** Whether it is subscribed and has nothing left to read. */
  boolean isIdle() {
    return idle;
  }

  /** Why the queue is not being read, or null if it is. */
  @Nullable String trouble() {
    return isSubscribed()
        ? null
        : queue + ": " + Objects.requireNonNullElse(outage.cause(), "not yet connected");
  }

  void disconnect() {
    Session current = session;
    session = null;
    idle = false;
    if (current != null) {
      current.close();
    }
  }
}
