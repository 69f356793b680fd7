package dev.embargo.release;

import dev.embargo.broker.Broker;
import dev.embargo.broker.Publisher;
import dev.embargo.broker.Topology;
import dev.embargo.config.Names;
import dev.embargo.intake.IntakeCatchUp;
import dev.embargo.loop.Loops;
import dev.embargo.loop.Outage;
import dev.embargo.store.Database;
import dev.embargo.store.LaneTable;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The workers that release the lanes, and the watch for what other replicas have scheduled. */
@Singleton
public final class Timer {
  private static final int WORKERS = 4;
  private static final Duration IDLE_WAIT = Duration.ofMillis(250);

  /** A replica wakes its own lanes at once, so this matters only when that one cannot release. */
  private static final Duration WATCH_EVERY = Duration.ofSeconds(1);

  private final Database database;
  private final Lanes lanes;
  private final Round round;
  private final StoreClock clock;
  private final Supplier<Publisher> connect;
  private final Outage alarm = new Outage("Publishing to RabbitMQ");
  private final List<Worker> workers = new CopyOnWriteArrayList<>();
  private @Nullable String snapshot;

  Timer(
      Database database,
      Lanes lanes,
      Round round,
      StoreClock clock,
      Broker broker,
      Names names,
      IntakeCatchUp backlog) {
    this.database = database;
    this.lanes = lanes;
    this.round = round;
    this.clock = clock;
    this.connect =
        () -> {
          Publisher publisher = new Publisher(broker, names);
          backlog.mayHaveGrown();
          return publisher;
        };
  }

  void start(@Observes StartupEvent event, Loops loops, Topology topology) {
    IntStream.range(0, database.lanes()).forEach(lanes::include);
    loops.start(
        "watch",
        () -> {
          database.checkRecovery();
          watch();
          for (int i = 0; i < WATCH_EVERY.dividedBy(IDLE_WAIT) && database.trouble() == null; i++) {
            loops.pause(IDLE_WAIT);
          }
        });
    for (int i = 0; i < WORKERS; i++) {
      Worker worker = new Worker(topology);
      workers.add(worker);
      loops.start("release " + i, worker::step, worker::disconnect);
    }
  }

  private void watch() {
    LaneTable.News news = database.statements(tx -> LaneTable.news(tx, snapshot));
    snapshot = news.snapshot();
    clock.learn(news.clock());
    news.timers().forEach(lanes::wake);
  }

  /** Why nothing can be released, or null if it can. */
  public @Nullable String trouble() {
    if (alarm.cause() != null) {
      return alarm.cause();
    }
    return workers.stream().anyMatch(worker -> worker.publisher != null)
        ? database.trouble()
        : "not connected to RabbitMQ";
  }

  private final class Worker {
    final Topology topology;
    volatile @Nullable Publisher publisher;

    Worker(Topology topology) {
      this.topology = topology;
    }

    void step() throws InterruptedException {
      Publisher current = connected();
      if (!current.awaitAdmission(IDLE_WAIT)) {
        Optional.ofNullable(current.blockedBy())
            .ifPresent(reason -> alarm.begin("the broker blocks publishers: " + reason));
        return;
      }
      alarm.end();
      Lane lane = lanes.take(IDLE_WAIT);
      if (lane == null) {
        return;
      }
      double next = Double.NEGATIVE_INFINITY;
      try {
        next = current.isOpen() ? round.run(lane, current) : next;
      } finally {
        lanes.giveBack(lane, next);
      }
    }

    private Publisher connected() {
      Publisher current = publisher;
      if (current == null || !current.isOpen()) {
        disconnect();
        topology.declare();
        current = connect.get();
        publisher = current;
      }
      return current;
    }

    void disconnect() {
      Publisher current = publisher;
      publisher = null;
      if (current != null) {
        current.close();
      }
    }
  }
}
