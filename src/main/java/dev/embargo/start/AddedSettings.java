package dev.embargo.start;

import java.util.List;
import org.eclipse.microprofile.config.spi.ConfigSource;
import org.eclipse.microprofile.config.spi.ConfigSourceProvider;

/**
 * Hands Quarkus the settings that {@link Preflight} has worked out. It has none during a build,
 * where Quarkus would write them, secrets included, into the jar.
 */
public final class AddedSettings implements ConfigSourceProvider {
  /** Above every source. What is added has already been weighed against them all. */
  static final int ORDINAL = 450;

  private static volatile List<ConfigSource> sources = List.of();

  static void set(List<ConfigSource> added) {
    sources = List.copyOf(added);
  }

  @Override
  public List<ConfigSource> getConfigSources(ClassLoader loader) {
    return sources;
  }
}
