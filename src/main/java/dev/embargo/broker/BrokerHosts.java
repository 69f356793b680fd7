package dev.embargo.broker;

import dev.embargo.config.Settings;
import dev.embargo.config.Sources;
import dev.embargo.loop.Loops;
import dev.embargo.message.Names;
import dev.embargo.message.VirtualHost;
import dev.embargo.store.Database;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;
import org.eclipse.microprofile.config.Config;
import org.jspecify.annotations.Nullable;

/** The served virtual hosts. Each has its own connections, so one that is down delays no other. */
@Singleton
public final class BrokerHosts {
  /**
   * One of them.
   *
   * @param suffix see {@link VirtualHosts#suffix}
   */
  public record BrokerHost(VirtualHost vhost, String suffix, Broker broker, Topology topology) {}

  private final List<BrokerHost> all = new ArrayList<>();

  BrokerHosts(Config config, Settings settings, Names names, Sources sources, Database database) {
    BrokerSettings connection = BrokerSettings.from(config);
    for (VirtualHost host : sources.hosts().all()) {
      String suffix = sources.hosts().suffix(host);
      Broker broker = new Broker(connection, host.name(), suffix);
      all.add(
          new BrokerHost(
              host,
              suffix,
              broker,
              new Topology(broker, host, names, sources, settings, database)));
    }
  }

  void start(@Observes StartupEvent event, Loops loops) {
    all.forEach(host -> host.topology().start(loops));
  }

  /** The default one first. */
  public List<BrokerHost> all() {
    return all;
  }

  public Optional<BrokerHost> of(VirtualHost vhost) {
    return all.stream().filter(host -> host.vhost().equals(vhost)).findFirst();
  }

  /** What is wrong on any of them, or null if nothing is. */
  public @Nullable String trouble(Function<BrokerHost, @Nullable String> ofOne) {
    StringJoiner troubles = new StringJoiner("; ");
    for (BrokerHost host : all) {
      String trouble = ofOne.apply(host);
      if (trouble != null) {
        troubles.add(trouble + host.suffix());
      }
    }
    return troubles.length() == 0 ? null : troubles.toString();
  }
}
