package dev.embargo.ops;

import dev.embargo.broker.BrokerHosts;
import dev.embargo.config.Settings;
import dev.embargo.intake.AmqpIntake;
import dev.embargo.intake.Outboxes;
import dev.embargo.intake.ReadProgress;
import dev.embargo.release.Release;
import dev.embargo.store.Database;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The connections and loops that can be down, by their names in health and metrics. */
@Singleton
final class Components {
  /** Says why something is down, or null if it is up. It never waits. */
  @FunctionalInterface
  interface Trouble {
    @Nullable String get();
  }

  record Component(String name, Trouble trouble) {}

  final List<Component> all;

  Components(
      Database database,
      BrokerHosts hosts,
      AmqpIntake intake,
      Outboxes outboxes,
      ReadProgress progress,
      Release release,
      GatewayInService gateway,
      Settings settings) {
    all =
        new ArrayList<>(
            List.of(
                new Component("database", database::trouble),
                new Component("broker", () -> hosts.trouble(host -> host.broker().trouble())),
                new Component("topology", () -> hosts.trouble(host -> host.topology().trouble())),
                new Component("intake", intake::trouble),
                new Component("outboxes", outboxes::trouble),
                new Component("keys", progress::trouble),
                new Component("timer", release::trouble),
                new Component("destinations", release::refusingDestinations)));
    if (settings.gateway().port().isPresent()) {
      all.add(new Component("gateway", gateway::trouble));
    }
  }
}
