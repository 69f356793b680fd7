package dev.embargo.ops;

import dev.embargo.config.Settings;
import dev.embargo.gateway.Gateway;
import dev.embargo.gateway.ListenerSettings;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.config.Config;
import org.jspecify.annotations.Nullable;

/** Runs the gateway inside the service, if it has a port. */
@Singleton
final class GatewayInService {
  private volatile @Nullable Gateway gateway;

  void start(
      @Observes StartupEvent event, Settings settings, Config config, MeterRegistry registry) {
    gateway =
        ListenerSettings.of(settings.gateway())
            .map(listening -> new Gateway(listening, settings, config, registry))
            .orElse(null);
  }

  /** Why its last client could not be connected to the broker, or null. */
  @Nullable String trouble() {
    Gateway running = gateway;
    return running == null ? null : running.trouble();
  }

  void stop(@Observes @Priority(0) ShutdownEvent event) {
    Gateway running = gateway;
    if (running != null) {
      running.close();
    }
  }
}
