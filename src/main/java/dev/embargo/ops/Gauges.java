package dev.embargo.ops;

import dev.embargo.broker.BrokerHosts;
import dev.embargo.config.Source;
import dev.embargo.config.Sources;
import dev.embargo.message.Names;
import dev.embargo.message.Scope;
import dev.embargo.message.State;
import dev.embargo.store.ClockReading;
import dev.embargo.store.Database;
import dev.embargo.store.lookup.Counts;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** The state of the store, the broker's queues and the connections, read only when scraped. */
@Singleton
final class Gauges {
  private record Totals(Map<State, Long> byState, Counts.Overdue overdue) {}

  private final MeterRegistry registry;
  private final ExecutorService executor;

  Gauges(MeterRegistry registry, ExecutorService executor) {
    this.registry = registry;
    this.executor = executor;
  }

  void watchStore(@Observes StartupEvent event, Database database, Counts counts) {
    Sampled<Totals> store =
        new Sampled<>(
            () ->
                database.transaction(tx ->
                    new Totals(
                        counts.byState(tx, Scope.EVERYTHING),
                        counts.overdue(tx, Scope.EVERYTHING, ClockReading.now(tx)))),
            executor);
    for (State state : State.values()) {
      gauge(
          "embargo.messages",
          "Messages in the store; the scheduled ones are waiting",
          () -> store.value(totals -> totals.byState().getOrDefault(state, 0L)),
          "state",
          state.label());
    }
    gauge(
        "embargo.overdue.messages",
        "Scheduled messages that are due, held ones included",
        () -> store.value(totals -> totals.overdue().count()));
    gauge(
        "embargo.oldest.overdue.seconds",
        "How long the oldest message that nothing holds back has been due",
        () -> store.value(totals -> totals.overdue().oldestMillis() / 1000.0));
  }

  void watchQueues(@Observes StartupEvent event, BrokerHosts hosts, Names names, Sources sources) {
    hosts.all().forEach(host -> watchQueues(host, names, sources));
  }

  private void watchQueues(BrokerHosts.BrokerHost host, Names names, Sources sources) {
    Tags tags = host.suffix().isEmpty() ? Tags.empty() : Tags.of("vhost", host.vhost().name());
    List<String> queues = new ArrayList<>(List.of(names.parked()));
    Sampled<Map<String, Double>> broker =
        new Sampled<>(
            () -> queues.stream().collect(Collectors.toMap(queue -> queue, host.topology()::depth)),
            executor);
    for (Source source : sources.on(host.vhost())) {
      String queue = names.queueOf(source.name());
      queues.add(queue);
      gauge(
          "embargo.intake.backlog.messages",
          "Messages in a source's queue that no replica has begun to read",
          () -> broker.value(depths -> depths.getOrDefault(queue, Double.NaN)),
          tags.and("source", source.name()));
    }
    gauge(
        "embargo.parked.messages",
        "Messages over the size limit that wait in the parked queue",
        () -> broker.value(depths -> depths.getOrDefault(names.parked(), Double.NaN)),
        tags);
  }

  void watchComponents(@Observes StartupEvent event, Components components) {
    for (Components.Component component : components.all) {
      gauge(
          "embargo.component.up",
          "Whether a connection or a loop of this replica works",
          () -> component.trouble().get() == null ? 1 : 0,
          "component",
          component.name());
    }
  }

  void gauge(String name, String description, Supplier<Number> value, String... tags) {
    gauge(name, description, value, Tags.of(tags));
  }

  private void gauge(String name, String description, Supplier<Number> value, Tags tags) {
    Gauge.builder(name, value).description(description).tags(tags).register(registry);
  }
}
