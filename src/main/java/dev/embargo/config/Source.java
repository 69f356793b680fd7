package dev.embargo.config;

import dev.embargo.message.Destination;
import dev.embargo.message.DirectiveName;
import dev.embargo.message.Names;
import dev.embargo.message.Refusal;
import dev.embargo.message.Times;
import dev.embargo.message.TopicPattern;
import dev.embargo.message.VirtualHost;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One intake: where it listens, and how it reads what arrives.
 *
 * @param defaultWindow how long a window without an end stays open, in milliseconds; zero for ever
 * @param releaseMargin the wait after a stated start, in milliseconds
 * @param backOff only for one that reads dead letters
 */
public record Source(
    VirtualHost vhost,
    String name,
    String exchange,
    List<String> routingKeys,
    String targetExchange,
    @Nullable String targetRoutingKey,
    List<Locator> inHeaders,
    List<Locator> inBody,
    @Nullable String tenant,
    @Nullable ZoneId zone,
    long defaultWindow,
    boolean requireWindow,
    long releaseMargin,
    @Nullable BackOffPlan backOff) {
  public static final String BUILT_IN = Names.BUILT_IN_SOURCE;
  public static final String GATEWAY = Names.GATEWAY_SOURCE;

  /** What gateways have redirected. Each message has a target of its own, and no body is read. */
  static Source ofGateway(VirtualHost vhost, Names names, String targetExchange) {
    return new Source(
        vhost,
        GATEWAY,
        names.gateway(),
        List.of("#"),
        targetExchange,
        null,
        List.of(),
        List.of(),
        null,
        null,
        0,
        false,
        0,
        null);
  }

  public boolean isGateway() {
    return name.equals(GATEWAY);
  }

  static Source of(VirtualHost vhost, String name, Settings.SourceSettings settings, Names names) {
    String setting = "embargo.sources." + name + ".";
    if (settings.exchange().isEmpty() && !name.equals(BUILT_IN)) {
      throw new WrongSetting(setting + "exchange", "must name the exchange to read from");
    }
    if (settings.releaseMargin().isNegative()) {
      throw new WrongSetting(setting + "release-margin", "must not be negative");
    }
    if (settings.defaultWindow().filter(length -> length.toMillis() <= 0).isPresent()) {
      throw new WrongSetting(setting + "default-window", "must be positive");
    }
    List<Locator> locators = new ArrayList<>();
    locators.add(Locator.parse(DirectiveName.START, setting + "from", settings.from()));
    locators.add(Locator.parse(DirectiveName.END, setting + "to", settings.to()));
    settings
        .key()
        .ifPresent(key -> locators.add(Locator.parse(DirectiveName.KEY, setting + "key", key)));
    return new Source(
        vhost,
        name,
        settings.exchange().orElse(names.intake()),
        settings.routingKeys().stream().map(String::strip).toList(),
        Destination.exchangeNamed(settings.targetExchange().orElse(names.outbound())),
        settings.targetRoutingKey().orElse(null),
        locators.stream().filter(locator -> locator.header() != null).toList(),
        locators.stream()
            .filter(locator -> locator.header() == null && settings.readBody())
            .toList(),
        settings.tenant().orElse(null),
        settings.zone().map(zone -> zone(setting + "zone", zone)).orElse(null),
        settings.defaultWindow().map(Duration::toMillis).orElse(0L),
        settings.requireWindow(),
        settings.releaseMargin().toMillis(),
        BackOffPlan.of(name, settings));
  }

  private static ZoneId zone(String setting, String name) {
    try {
      return Times.zone(setting, name);
    } catch (Refusal unknown) {
      throw new WrongSetting(setting, "must be a time zone such as Europe/Berlin");
    }
  }

  /** Whether this source's bindings take what is published to a destination. */
  public boolean listensTo(Destination destination) {
    return exchange.equals(destination.exchange())
        && routingKeys.stream()
            .anyMatch(binding -> TopicPattern.matches(binding, destination.routingKey()));
  }

  /** This source with a fixed tenant, or with null one that leaves the tenant to each message. */
  public Source forTenant(@Nullable String fixed) {
    return with(vhost, fixed);
  }

  Source on(VirtualHost other) {
    return with(other, tenant);
  }

  private Source with(VirtualHost host, @Nullable String fixed) {
    return new Source(
        host,
        name,
        exchange,
        routingKeys,
        targetExchange,
        targetRoutingKey,
        inHeaders,
        inBody,
        fixed,
        zone,
        defaultWindow,
        requireWindow,
        releaseMargin,
        backOff);
  }
}
