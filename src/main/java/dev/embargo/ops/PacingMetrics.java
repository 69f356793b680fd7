package dev.embargo.ops;

import dev.embargo.config.VirtualHosts;
import dev.embargo.control.BacklogForecast;
import dev.embargo.control.Destinations;
import dev.embargo.message.Caller;
import dev.embargo.recurring.Skipped;
import dev.embargo.store.Database;
import dev.embargo.store.recurring.ScheduleTable;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.Startup;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.stream.Stream;

/** The metrics of recurring schedules, and of what the settings of destinations hold back. */
@Startup
@Singleton
final class PacingMetrics {
  private final Counter skips;

  PacingMetrics(
      MeterRegistry registry,
      Gauges gauges,
      ExecutorService executor,
      Database database,
      Destinations destinations,
      VirtualHosts hosts) {
    skips =
        Counter.builder("embargo.schedule.skips")
            .description("How often a schedule passed over missed times without storing them")
            .register(registry);
    Sampled<Long> toNext =
        new Sampled<>(
            () -> database.statements(tx -> ScheduleTable.millisToNext(tx, hosts)), executor);
    gauges.gauge(
        "embargo.schedule.lag.seconds",
        "How long the oldest occurrence that is not yet stored has been due",
        () -> toNext.value(millis -> Math.max(0, -millis) / 1000.0));

    Sampled<List<Destinations.Status>> held =
        new Sampled<>(() -> destinations.all(null, Caller.service(null)), executor);
    gauges.gauge(
        "embargo.closed.destinations",
        "Destinations with settings that are paused or outside their hours",
        () -> held.value(all -> all.stream().filter(one -> !one.open()).count()));
    gauges.gauge(
        "embargo.held.messages",
        "Due messages that wait for a pause, open hours or a rate limit",
        () -> held.value(all -> backlogs(all).mapToLong(BacklogForecast::waiting).sum()));
    gauges.gauge(
        "embargo.held.expiring.messages",
        "Messages whose window will close while their destination holds them back",
        () -> held.value(PacingMetrics::expiring));
  }

  private static Stream<BacklogForecast> backlogs(List<Destinations.Status> all) {
    return all.stream().flatMap(one -> Stream.ofNullable(one.backlog()));
  }

  private static long expiring(List<Destinations.Status> all) {
    return backlogs(all).mapToLong(one -> Objects.requireNonNullElse(one.expiring(), 0L)).sum();
  }

  void skipped(@Observes Skipped skipped) {
    skips.increment((double) skipped.schedules());
  }
}
