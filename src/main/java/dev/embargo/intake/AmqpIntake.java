package dev.embargo.intake;

import dev.embargo.broker.Broker;
import dev.embargo.broker.Subscription;
import dev.embargo.broker.Topology;
import dev.embargo.config.Limits;
import dev.embargo.config.Source;
import dev.embargo.config.Sources;
import dev.embargo.loop.ByteBudget;
import dev.embargo.loop.Loops;
import dev.embargo.loop.Outage;
import dev.embargo.loop.Unavailable;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** Keeps a session on every source's queues, and starts another whenever one ends. */
@Singleton
public final class AmqpIntake {
  /** Two of the largest bodies by default, so that one arrives while the other is written. */
  private static final long BYTES_IN_HAND = 33L << 20;

  private static final Duration LONGEST_WAIT_FOR_DETOUR = Duration.ofSeconds(10);
  private static final Duration SHORT_WAIT = Duration.ofMillis(20);

  private final QueueSession.Tools tools;
  private final Broker broker;
  private final Topology topology;
  private final IntakeCatchUp backlog;
  private final Loops loops;
  private final int largestBody;
  private final ByteBudget budget = new ByteBudget(BYTES_IN_HAND);
  private final List<QueueReader> readers = new CopyOnWriteArrayList<>();

  AmqpIntake(
      QueueSession.Tools tools,
      Broker broker,
      Topology topology,
      IntakeCatchUp backlog,
      Loops loops,
      Limits limits) {
    this.tools = tools;
    this.broker = broker;
    this.topology = topology;
    this.backlog = backlog;
    this.loops = loops;
    this.largestBody = limits.body();
  }

  void start(@Observes StartupEvent event, Sources sources) {
    for (Source source : sources.all()) {
      QueueReader detour = new QueueReader(source, tools.names.detourOf(source.name()), null);
      readers.addAll(
          List.of(new QueueReader(source, tools.names.queueOf(source.name()), detour), detour));
    }
    readers.forEach(
        reader -> loops.start("intake " + reader.queue, reader::step, reader::disconnect));
  }

  /** Why a queue is not being read, or null if all are. */
  public @Nullable String trouble() {
    return readers.stream()
        .filter(reader -> reader.session == null)
        .map(
            reader ->
                reader.queue
                    + ": "
                    + Objects.requireNonNullElse(reader.outage.cause(), "not yet connected"))
        .findFirst()
        .orElse(null);
  }

  private final class QueueReader {
    final Source source;
    final String queue;
    final Outage outage;
    final @Nullable QueueReader detour;
    volatile @Nullable QueueSession session;
    volatile boolean idle;

    QueueReader(Source source, String queue, @Nullable QueueReader detour) {
      this.source = source;
      this.queue = queue;
      this.detour = detour;
      this.outage = new Outage("Intake from " + queue);
    }

    void step() throws InterruptedException {
      try {
        QueueSession current = session;
        idle = !(current == null ? connect() : current).readBatch();
      } catch (RuntimeException | Error failure) {
        // What was not acknowledged goes back to the queue, in order, and waits there.
        disconnect();
        outage.begin(Outage.describe(failure));
        throw failure;
      }
    }

    private QueueSession connect() {
      if (tools.database.trouble() != null) {
        throw new Unavailable("waiting for PostgreSQL");
      }
      topology.declare();
      letTheDetourGoFirst();
      QueueSession opened =
          new QueueSession(
              tools, new Subscription(broker, queue, budget, largestBody), source, queue);
      session = opened;
      backlog.mayHaveGrown();
      outage.end();
      return opened;
    }

    /** What expired during an outage is older than what still waits, and may be cancelled by it. */
    private void letTheDetourGoFirst() {
      long deadline = System.nanoTime() + LONGEST_WAIT_FOR_DETOUR.toNanos();
      while (detour != null
          && !detour.idle
          && !loops.isStopping()
          && System.nanoTime() - deadline < 0) {
        loops.pause(SHORT_WAIT);
      }
    }

    void disconnect() {
      QueueSession current = session;
      session = null;
      idle = false;
      if (current != null) {
        current.close();
      }
    }
  }
}
