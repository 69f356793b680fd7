package dev.embargo.intake;

import dev.embargo.config.Settings;
import dev.embargo.config.Sources;
import dev.embargo.config.VirtualHosts;
import dev.embargo.loop.Loops;
import dev.embargo.message.WaysIn;
import dev.embargo.store.ClockReading;
import dev.embargo.store.Database;
import dev.embargo.store.intake.ReadProgressTable;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far each queue and outbox has been read, by whichever replica: the time up to which all that
 * it had confirmed is committed here. A keyed message waits for that, since its cancel may be
 * unread. Times are PostgreSQL's, and zero stands for "not known".
 */
@Singleton
public final class ReadProgress {
  /** Announces that a way in's keyed messages may leave up to a later due time. */
  public record Advanced() {}

  /** A cancel holds if it was confirmed this long before its message was due. */
  private static final long CANCEL_NOTICE_MILLIS = 2_000;

  /**
   * How often readers take their bearings and replicas share them. News takes up to three of these
   * to reach every replica, which must fit in the notice or keyed messages would be late.
   */
  static final Duration INTERVAL = Duration.ofMillis(500);

  /** Past this, the two clocks may have drifted apart. */
  private static final Duration LONGEST_USE_OF_CLOCK = Duration.ofSeconds(30);

  private final Database database;
  private final Event<Advanced> advanced;
  private final List<String> configured;
  private final VirtualHosts hosts;
  private final Map<String, Long> readUpTo = new ConcurrentHashMap<>();
  private volatile @Nullable ClockReading clock;

  ReadProgress(Database database, Event<Advanced> advanced, Sources sources, Settings settings) {
    this.database = database.forIntake();
    this.advanced = advanced;
    this.hosts = sources.hosts();
    this.configured =
        Stream.concat(
                sources.all().stream()
                    .map(source -> ReadProgressTable.wayOfSource(source.vhost(), source.name())),
                settings.outboxes().entrySet().stream()
                    .map(outbox ->
                        ReadProgressTable.on(
                            sources.ofOutbox(outbox.getKey(), outbox.getValue()).vhost(),
                            WaysIn.outbox(outbox.getKey()))))
            .toList();
    configured.forEach(way -> readUpTo.put(way, 0L));
  }

  void start(@Observes StartupEvent event, Loops loops) {
    loops.start(
        "read progress",
        () -> {
          share();
          loops.pause(INTERVAL);
        });
  }

  private void share() {
    SortedMap<String, Long> ours = new TreeMap<>();
    configured.forEach(way -> ours.put(way, readUpTo(way)));
    ReadProgressTable.Shared shared = database.statements(tx -> ReadProgressTable.share(tx, ours));
    // The table has refused what lies in the future, as after the clock was set back.
    ours.forEach((way, told) -> {
      if (shared.readUpTo().getOrDefault(way, 0L) < told) {
        readUpTo.replace(way, told, 0L);
      }
    });
    shared.readUpTo().forEach(this::advance);
    clock = shared.clock();
    for (String way : List.copyOf(readUpTo.keySet())) {
      if (!shared.readUpTo().containsKey(way)) {
        readUpTo.remove(way);
        advanced.fire(new Advanced());
      }
    }
  }

  /** Notes that all that a way in had confirmed by a time is committed. */
  void advance(String way, long time) {
    long before = readUpTo(way);
    if (readUpTo.merge(way, time, Math::max) > before) {
      advanced.fire(new Advanced());
    }
  }

  long readUpTo(String way) {
    return readUpTo.getOrDefault(way, 0L);
  }

  /** A time that has certainly come, to stamp a reader's bearings with; empty in an outage. */
  OptionalLong now() {
    ClockReading reading = clock;
    long nanos = System.nanoTime();
    return reading == null || nanos - reading.answeredNanos() > LONGEST_USE_OF_CLOCK.toNanos()
        ? OptionalLong.empty()
        : OptionalLong.of((long) reading.earliestAt(nanos));
  }

  /** The latest due time at which a message that waits for this way in may leave. */
  public long clearedUntil(@Nullable String way) {
    // Before PostgreSQL has answered, it is not known which ways in the other replicas read.
    return way != null && (clock == null || readUpTo.containsKey(way))
        ? readUpTo(way) + CANCEL_NOTICE_MILLIS
        : Long.MAX_VALUE;
  }

  /** The same for every way in that messages wait for. */
  public Map<String, Long> cleared() {
    return readUpTo.keySet().stream().collect(Collectors.toMap(way -> way, this::clearedUntil));
  }

  /** Which keyed messages would have to wait if they were due now, or null if none would. */
  public @Nullable String trouble() {
    OptionalLong now = now();
    if (now.isEmpty()) {
      return "waiting for PostgreSQL";
    }
    String behind =
        readUpTo.keySet().stream()
            .filter(way -> clearedUntil(way) < now.getAsLong())
            .map(way ->
                "keyed messages from "
                    + ReadProgressTable.describe(way, hosts)
                    + " wait, as it "
                    + lag(way, now.getAsLong()))
            .collect(Collectors.joining("; "));
    return behind.isEmpty() ? null : behind;
  }

  private String lag(String way, long now) {
    long time = readUpTo(way);
    return time == 0
        ? "has not been read yet"
        : "has been read only up to " + (now - time) / 1000 + " s ago";
  }
}
