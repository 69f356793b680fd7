package dev.embargo.config;

import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;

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
  Limits limits(Settings settings) {
    return Limits.of(settings.limits());
  }
}
