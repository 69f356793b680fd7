package dev.embargo.config;

import java.util.List;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.Config;

/**
 * The virtual hosts that this deployment serves.
 *
 * @param all the default one first
 */
public record VirtualHosts(List<String> all) {
  public static VirtualHosts of(Settings settings, Config config) {
    String first = config.getOptionalValue("rabbitmq-virtual-host", String.class).orElse("/");
    Stream<String> further = settings.virtualHosts().orElse(List.of()).stream().map(String::strip);
    return new VirtualHosts(Stream.concat(Stream.of(first), further).distinct().toList());
  }

  /** The one for whatever names none. */
  public String byDefault() {
    return all.get(0);
  }

  public boolean serves(String host) {
    return all.contains(host);
  }
}
