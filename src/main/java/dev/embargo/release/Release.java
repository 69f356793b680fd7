package dev.embargo.release;

import dev.embargo.broker.BrokerHosts;
import dev.embargo.broker.Publisher;
import dev.embargo.config.Settings;
import dev.embargo.intake.ReadProgress;
import dev.embargo.lifecycle.ClosingEvents;
import dev.embargo.loop.ByteBudget;
import dev.embargo.loop.Loops;
import dev.embargo.message.Names;
import dev.embargo.message.VirtualHost;
import dev.embargo.store.Database;
import dev.embargo.store.messages.TimerSet;
import dev.embargo.store.release.Gates;
import dev.embargo.store.release.LaneTable;
import dev.embargo.store.release.RefusalTable;
import dev.embargo.store.release.RefusingDestination;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Starts the release for each broker host, and tells it what this and other replicas have set. */
@Singleton
public final class Release {
  private static final Duration IDLE_WAIT = Duration.ofMillis(250);

  /** A replica wakes its own lanes at once, so this matters only when that one cannot release. */
  private static final Duration WATCH_EVERY = Duration.ofSeconds(1);

  private static final int MOST_NAMED = 10;

  private final Database database;
  private final ReadProgress progress;
  private final StoreClock clock = new StoreClock();
  private final ByteBudget largeBodies = new ByteBudget(17L << 20);
  private final BrokerHosts brokers;
  private final Map<VirtualHost, HostRelease> hosts = new ConcurrentHashMap<>();
  private volatile Map<VirtualHost, List<RefusingDestination>> refusing = Map.of();
  private @Nullable String snapshot;

  Release(Database database, ReadProgress progress, BrokerHosts brokers) {
    this.database = database.forRelease();
    this.progress = progress;
    this.brokers = brokers;
  }

  void start(
      @Observes StartupEvent event,
      Loops loops,
      Names names,
      ClosingEvents closingEvents,
      BackOff backOff,
      Settings settings) {
    for (BrokerHosts.BrokerHost host : brokers.all()) {
      hosts.put(
          host.vhost(),
          new HostRelease(
              new Host(
                  "release" + host.suffix(),
                  database.lanes().of(host.vhost()),
                  onAnswers -> {
                    host.topology().declare();
                    return new Publisher(host.broker(), names, onAnswers);
                  },
                  database,
                  loops,
                  clock,
                  this::gates,
                  closingEvents,
                  backOff,
                  largeBodies,
                  settings.impersonate())));
    }
    hosts.values().forEach(HostRelease::start);
    loops.start(
        "watch",
        () -> {
          database.checkRecovery();
          watch();
          for (int i = 0; i < WATCH_EVERY.dividedBy(IDLE_WAIT) && database.trouble() == null; i++) {
            loops.pause(IDLE_WAIT);
          }
        });
  }

  private Gates gates() {
    // First, since it opens only once the ways in of all replicas are listed.
    long otherwise = progress.clearedUntil("");
    return new Gates(progress.cleared(), otherwise);
  }

  private void watch() {
    LaneTable.News news = database.statements(tx -> LaneTable.news(tx, snapshot));
    snapshot = news.snapshot();
    clock.learn(news.clock());
    news.timers().forEach(this::wake);
    refusing =
        news.anyRefusing()
            ? database.statements(tx ->
                hosts.keySet().stream()
                    .collect(
                        Collectors.toMap(
                            host -> host,
                            host -> RefusalTable.stillRefusing(tx, host, MOST_NAMED + 1))))
            : Map.of();
  }

  void wake(@Observes TimerSet timer) {
    hosts.values().forEach(host -> host.wake(timer));
  }

  void checkGates(@Observes ReadProgress.Advanced advanced) {
    hosts.values().forEach(HostRelease::checkGates);
  }

  /** Why something cannot be released at all, or null if it can. */
  public @Nullable String trouble() {
    String trouble =
        brokers.trouble(host ->
            Optional.ofNullable(hosts.get(host.vhost())).map(HostRelease::trouble).orElse(null));
    return trouble == null ? database.trouble() : trouble;
  }

  /** Some of the destinations whose queues refuse messages or are stuck, as last read. */
  public List<RefusingDestination> refusing(VirtualHost host) {
    return refusing.getOrDefault(host, List.of());
  }

  /** Names the destinations whose queues refuse messages or are stuck, or null if none does. */
  public @Nullable String refusingDestinations() {
    return brokers.trouble(host -> describe(refusing(host.vhost())));
  }

  private static @Nullable String describe(List<RefusingDestination> some) {
    return some.isEmpty()
        ? null
        : some.stream()
            .limit(MOST_NAMED)
            .map(one ->
                "routing key '%s' on exchange '%s': %s"
                    .formatted(
                        one.destination().routingKey(), one.destination().exchange(), one.words()))
            .collect(Collectors.joining("; ", "", some.size() > MOST_NAMED ? "; and more" : ""));
  }
}
