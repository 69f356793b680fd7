package dev.embargo.intake;

import dev.embargo.admission.Admission;
import dev.embargo.broker.Broker;
import dev.embargo.broker.BrokerHosts;
import dev.embargo.broker.MarkerSender;
import dev.embargo.broker.Subscription;
import dev.embargo.broker.Topology;
import dev.embargo.config.Limits;
import dev.embargo.config.Settings;
import dev.embargo.config.Source;
import dev.embargo.config.Sources;
import dev.embargo.intake.IntakeQueue.Stage;
import dev.embargo.loop.ByteBudget;
import dev.embargo.loop.Loops;
import dev.embargo.loop.Unavailable;
import dev.embargo.message.Names;
import dev.embargo.store.Database;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the queues of the sources on one virtual host, and sends their markers. */
final class HostIntake {

  private static final Duration LONGEST_WAIT = Duration.ofSeconds(10);
  private static final Duration SHORT_WAIT = Duration.ofMillis(20);

  private final Broker broker;
  private final Topology topology;
  private final Database database;
  private final Admission admission;
  private final DeliveryReader deliveries;
  private final ReadProgress progress;
  private final Loops loops;
  private final int largestBody;
  private final ByteBudget budget;
  private final String suffix;
  private final Map<QueueReader, QueueReader> detours = new HashMap<>();
  private final List<QueueReader> readers = new ArrayList<>();
  private final MarkerLoop markers;

  HostIntake(
      BrokerHosts.BrokerHost host,
      ByteBudget budget,
      Database database,
      Admission admission,
      DeliveryReader deliveries,
      ReadProgress progress,
      Loops loops,
      Limits limits,
      Sources sources,
      Settings settings,
      Names names) {
    this.broker = host.broker();
    this.topology = host.topology();
    this.suffix = host.suffix();
    this.budget = budget;
    this.database = database.forIntake();
    this.admission = admission;
    this.deliveries = deliveries;
    this.progress = progress;
    this.loops = loops;
    this.largestBody = limits.body();
    this.markers = new MarkerLoop(() -> new MarkerSender(broker, names), this::toMark, progress);
    // Whoever declares the topology by hand has no rescue queue.
    if (settings.declareTopology()) {
      readers.add(reader(IntakeQueue.of(sources.builtIn(host.vhost()), Stage.RESCUE, names), null));
    }
    for (Source source : sources.on(host.vhost())) {
      QueueReader detour = reader(IntakeQueue.of(source, Stage.DETOUR, names), null);
      QueueReader own = reader(IntakeQueue.of(source, Stage.OWN, names), detour);
      readers.addAll(List.of(own, detour));
      detours.put(own, detour);
    }
  }

  void start() {
    readers.forEach(reader ->
        loops.start("intake " + reader.queue() + suffix, reader::step, reader::disconnect));
    loops.start("markers" + suffix, markers::step, markers::disconnect);
  }

  /** Why a queue is not being read, or null if all are. */
  @Nullable String trouble() {
    return Stream.concat(readers.stream().map(QueueReader::trouble), Stream.of(markers.trouble()))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  /** Markers would pile up in a queue that no one reads. */
  private List<String> toMark() {
    return detours.entrySet().stream()
        .filter(pair -> pair.getKey().isSubscribed() && pair.getValue().isSubscribed())
        .map(pair -> pair.getKey().queue())
        .toList();
  }

  private QueueReader reader(IntakeQueue queue, @Nullable QueueReader detour) {
    return new QueueReader(
        queue.name(),
        suffix,
        () -> {
          if (database.trouble() != null) {
            throw new Unavailable("waiting for PostgreSQL");
          }
          topology.declare();
          awaitBriefly(() -> progress.now().isPresent());
          // What expired during an outage is older than what still waits, so it goes first.
          awaitBriefly(() -> detour == null || detour.isIdle());
          Subscription subscription = new Subscription(broker, queue.name(), budget, largestBody);
          return new QueueSession(
              queue, subscription, deliveries, database, admission, progress, markers);
        },
        markers::sendNow);
  }

  private void awaitBriefly(BooleanSupplier condition) {
    long deadline = System.nanoTime() + LONGEST_WAIT.toNanos();
    while (!condition.getAsBoolean() && !loops.isStopping() && System.nanoTime() - deadline < 0) {
      loops.pause(SHORT_WAIT);
    }
  }
}
