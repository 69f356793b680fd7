package dev.embargo.config;

import dev.embargo.message.Caller;
import dev.embargo.message.Refusal;
import dev.embargo.message.VirtualHost;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.Config;
import org.jspecify.annotations.Nullable;

/**
 * The virtual hosts that this deployment serves.
 *
 * @param all the default one first
 */
public record VirtualHosts(List<VirtualHost> all) {
  public static VirtualHosts of(Settings settings, Config config) {
    String first = defaultName(config);
    Stream<String> further = settings.virtualHosts().orElse(List.of()).stream().map(String::strip);
    List<String> names = Stream.concat(Stream.of(first), further).distinct().toList();
    if (names.stream()
        .anyMatch(name -> name.isEmpty() || name.chars().anyMatch(Character::isISOControl))) {
      throw new WrongSetting(
          "embargo.virtual-hosts",
          "and rabbitmq-virtual-host must hold names that are not empty and have no control character");
    }
    return new VirtualHosts(
        names.stream().map(name -> new VirtualHost(name, settings.prefix())).toList());
  }

  static String defaultName(Config config) {
    return config.getOptionalValue("rabbitmq-virtual-host", String.class).orElse("/");
  }

  /** The one for whatever names none. */
  public VirtualHost byDefault() {
    return all.getFirst();
  }

  public boolean serves(String name) {
    return all.contains(named(name));
  }

  /** Whether or not it is served. */
  public VirtualHost named(String name) {
    return new VirtualHost(name, byDefault().prefix());
  }

  /** The served host that a request means: the one that it names, its caller's, or the default. */
  public VirtualHost meant(@Nullable String name, Caller caller) {
    caller.refuseOtherHost(name);
    VirtualHost host =
        name != null ? named(name) : Objects.requireNonNullElse(caller.vhost(), byDefault());
    if (!all.contains(host)) {
      throw Refusal.invalid(
          "vhost",
          host.name(),
          "is not a virtual host that Embargo serves (embargo.virtual-hosts)");
    }
    return host;
  }

  /** The served host that a setting names. */
  public VirtualHost configured(String setting, String name) {
    if (!serves(name.strip())) {
      throw new WrongSetting(
          setting, "must be rabbitmq-virtual-host or one of embargo.virtual-hosts");
    }
    return named(name.strip());
  }

  /** Words to put after the name of something on a host, where there is more than one. */
  public String suffix(VirtualHost host) {
    return all.equals(List.of(host)) ? "" : " on virtual host " + host.name();
  }

  public String[] stored() {
    return all.stream().map(VirtualHost::stored).toArray(String[]::new);
  }
}
