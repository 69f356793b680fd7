package dev.embargo.intake;

import dev.embargo.broker.Attempt;
import dev.embargo.broker.Broker;
import dev.embargo.broker.Publisher;
import dev.embargo.broker.Topology;
import dev.embargo.config.Names;
import dev.embargo.config.Sources;
import dev.embargo.loop.Loops;
import dev.embargo.loop.Unavailable;
import dev.embargo.store.Database;
import dev.embargo.store.RedeliveryTable;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/**
 * Knows whether the instructions that piled up during an outage have been read. Until then a keyed
 * message must wait, since its cancel may be among them. Another replica may be the one that reads,
 * so this one puts a marker at the back of each queue and waits for it to show in the database.
 */
@Singleton
public final class IntakeCatchUp {
  /** Announces that keyed messages may leave again. */
  public record Read() {}

  private static final Duration LONGEST_WAIT = Duration.ofMinutes(1);
  private static final Duration IDLE_WAIT = Duration.ofMillis(50);

  private final Broker broker;
  private final Topology topology;
  private final Database database;
  private final Outboxes outboxes;
  private final Names names;
  private final Loops loops;
  private final AtomicLong reconnects = new AtomicLong();
  private volatile long readAfterOutage = -1;

  IntakeCatchUp(
      Broker broker,
      Topology topology,
      Database database,
      Outboxes outboxes,
      Names names,
      Loops loops) {
    this.broker = broker;
    this.topology = topology;
    this.database = database;
    this.outboxes = outboxes;
    this.names = names;
    this.loops = loops;
  }

  /** Call after connecting to the broker, and before releasing anything. */
  public void mayHaveGrown() {
    reconnects.incrementAndGet();
  }

  public boolean isRead() {
    return readAfterOutage == outages();
  }

  private long outages() {
    return reconnects.get() + database.failures();
  }

  void start(@Observes StartupEvent event, Sources sources, Event<Read> read) {
    List<String> queues =
        sources.all().stream().map(source -> names.queueOf(source.name())).toList();
    List<String> detours =
        sources.all().stream().map(source -> names.detourOf(source.name())).toList();
    loops.start(
        "backlog",
        () -> {
          if (isRead() || database.trouble() != null) {
            loops.pause(IDLE_WAIT);
            return;
          }
          long deadline = System.nanoTime() + LONGEST_WAIT.toNanos();
          long outage;
          do {
            outage = outages();
            topology.declare();
            BooleanSupplier outboxesRead = outboxes.watchBacklog();
            // The detours come second, as reading a queue is what moves its expired messages there.
            await(mark(queues, deadline), outage, deadline);
            await(mark(detours, deadline), outage, deadline);
            await(outboxesRead, outage, deadline);
          } while (outage != outages() && System.nanoTime() - deadline < 0 && !loops.isStopping());
          if (!loops.isStopping()) {
            readAfterOutage = System.nanoTime() - deadline < 0 ? outage : outages();
            read.fire(new Read());
          }
        });
  }

  /** Publishes markers, and returns the test for whether they have been read. */
  private BooleanSupplier mark(List<String> queues, long deadline) throws InterruptedException {
    Map<String, Attempt> attempts = new HashMap<>();
    try (Publisher publisher = new Publisher(broker, names)) {
      while (!publisher.awaitAdmission(IDLE_WAIT)) {
        if (!publisher.isOpen() || loops.isStopping() || System.nanoTime() - deadline > 0) {
          throw new Unavailable("RabbitMQ takes no messages");
        }
      }
      for (String queue : queues) {
        String token = UUID.randomUUID().toString();
        attempts.put(token, publisher.mark(queue, token));
      }
      publisher.awaitVerdicts();
      if (!publisher.isOpen()) {
        throw new Unavailable("RabbitMQ takes no messages");
      }
    }
    // A queue that is missing has no backlog to wait for.
    attempts.values().removeIf(attempt -> attempt.verdict() != Attempt.Verdict.CONFIRMED);
    List<String> tokens = List.copyOf(attempts.keySet());
    return () -> database.statements(tx -> RedeliveryTable.hasMarkers(tx, tokens));
  }

  /** A further outage ends the wait: it needs new markers, and may have destroyed these. */
  private void await(BooleanSupplier condition, long outage, long deadline) {
    while (!condition.getAsBoolean() && System.nanoTime() - deadline < 0 && !loops.isStopping()) {
      loops.pause(IDLE_WAIT);
      if (outage != outages()) {
        return;
      }
    }
  }
}
