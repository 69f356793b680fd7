package dev.embargo.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.embargo.config.VirtualHosts;
import io.quarkus.flyway.FlywayConfigurationCustomizer;
import jakarta.inject.Singleton;
import java.util.HexFormat;
import java.util.Map;
import org.flywaydb.core.api.configuration.FluentConfiguration;

/** Tells the migrations which virtual host the messages of a database that knew none belong to. */
@Singleton
final class MigrationValues implements FlywayConfigurationCustomizer {
  private final VirtualHosts hosts;

  MigrationValues(VirtualHosts hosts) {
    this.hosts = hosts;
  }

  @Override
  public void customize(FluentConfiguration migration) {
    // In hex, since a placeholder is pasted into the SQL as it is.
    migration.placeholders(
        Map.of("vhost", HexFormat.of().formatHex(hosts.byDefault().stored().getBytes(UTF_8))));
  }
}
