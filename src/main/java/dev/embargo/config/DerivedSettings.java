package dev.embargo.config;

import dev.embargo.message.Names;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.config.Config;

/** Makes the plain values that are derived from the settings injectable. */
@Singleton
final class DerivedSettings {
  @Produces
  @Singleton
  Names names(Settings settings) {
    return new Names(settings.prefix());
  }

  @Produces
  @Singleton
  VirtualHosts virtualHosts(Settings settings, Config config) {
    return VirtualHosts.of(settings, config);
  }

  @Produces
  @Singleton
  Limits limits(Settings settings) {
    return Limits.of(settings.limits());
  }
}
