package dev.embargo.intake;

import dev.embargo.admission.Admission;
import dev.embargo.broker.BrokerHosts;
import dev.embargo.config.Limits;
import dev.embargo.config.Settings;
import dev.embargo.config.Sources;
import dev.embargo.loop.ByteBudget;
import dev.embargo.loop.Loops;
import dev.embargo.message.Names;
import dev.embargo.message.VirtualHost;
import dev.embargo.store.Database;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads the queues of every virtual host, within one budget for the bodies in hand. */
@Singleton
public final class AmqpIntake {
  /** Two of the largest bodies by default, so that one arrives while the other is written. */
  private static final long BYTES_IN_HAND = 33L << 20;

  private final BrokerHosts hosts;
  private final Map<VirtualHost, HostIntake> intakes = new HashMap<>();

  AmqpIntake(
      BrokerHosts hosts,
      Database database,
      Admission admission,
      DeliveryReader deliveries,
      ReadProgress progress,
      Loops loops,
      Limits limits,
      Sources sources,
      Settings settings,
      Names names) {
    this.hosts = hosts;
    ByteBudget budget = new ByteBudget(BYTES_IN_HAND);
    for (BrokerHosts.BrokerHost host : hosts.all()) {
      intakes.put(
          host.vhost(),
          new HostIntake(
              host,
              budget,
              database,
              admission,
              deliveries,
              progress,
              loops,
              limits,
              sources,
              settings,
              names));
    }
  }

  void start(@Observes StartupEvent event) {
    intakes.values().forEach(HostIntake::start);
  }

  /** Why a queue is not being read, or null if all are. */
  public @Nullable String trouble() {
    return hosts.trouble(host -> Objects.requireNonNull(intakes.get(host.vhost())).trouble());
  }
}
