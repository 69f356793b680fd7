package dev.embargo.config;

import dev.embargo.message.Addressing;
import dev.embargo.message.Destination;
import dev.embargo.message.DirectiveName;
import dev.embargo.message.Reason;
import dev.embargo.message.Refusal;
import jakarta.inject.Singleton;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The configured sources, and the destinations that messages may name. */
@Singleton
public final class Sources {
  private final Names names;
  private final Map<String, Source> byName = new TreeMap<>();
  private final Source builtIn;
  private final Pattern allowedExchanges;

  public Sources(Settings settings, Names names) {
    this.names = names;
    this.builtIn =
        Source.of(
            Source.BUILT_IN,
            Objects.requireNonNull(settings.sources().get(Source.BUILT_IN)),
            names);
    settings.sources().forEach((name, source) -> byName.put(name, Source.of(name, source, names)));
    byName.put(Source.BUILT_IN, builtIn);
    this.allowedExchanges =
        Pattern.compile(
            settings.allowedExchanges().orElse(List.of()).stream()
                .map(glob -> Pattern.quote(glob.strip()).replace("*", "\\E.*\\Q"))
                .collect(Collectors.joining("|")));
    if (byName.containsKey(Source.GATEWAY)) {
      throw new WrongSetting("A source cannot be named " + Source.GATEWAY);
    }
    byName.values().forEach(this::refuseToFeedASource);
    if (settings.gateway().secret().isPresent()) {
      byName.put(Source.GATEWAY, ofGateway(names.gateway()));
    }
  }

  private void refuseToFeedASource(Source source) {
    // Without a target key a message keeps its own, which is one that the source's bindings match.
    List<String> keys =
        source.targetRoutingKey() == null
            ? source.routingKeys()
            : List.of(source.targetRoutingKey());
    for (String key : keys) {
      Destination target = new Destination(source.targetExchange(), key);
      if (isInternal(target)) {
        throw new WrongSetting(
            "embargo.sources." + source.name() + ".target-exchange",
            "is one of Embargo's own, so Embargo would feed itself");
      }
      Source reader = readerOf(target);
      if (reader != null) {
        throw new WrongSetting(
            "embargo.sources." + reader.name() + ".exchange",
            "is where source "
                + source.name()
                + " releases its messages, so Embargo would feed itself; read another exchange, or other routing-keys than are released there");
      }
    }
  }

  public Collection<Source> all() {
    return byName.values();
  }

  public Source builtIn() {
    return builtIn;
  }

  /** The source of that name, or the built-in one if it is no longer configured. */
  public Source named(String name) {
    return byName.getOrDefault(name, builtIn);
  }

  /** The source of a stored message. One from a gateway may go to the exchange that it has. */
  public Source of(Addressing addressing) {
    return addressing.source().equals(Source.GATEWAY)
        ? ofGateway(addressing.destination().exchange())
        : named(addressing.source());
  }

  public Source ofGateway(String targetExchange) {
    return Source.ofGateway(names, targetExchange);
  }

  /** Whether a message of that source may be published to an exchange. */
  public boolean allows(Source source, String exchange) {
    return exchange.equals(source.targetExchange())
        || exchange.equals(names.outbound())
        || allowedExchanges
            .matcher(exchange.isEmpty() ? Destination.DEFAULT_EXCHANGE : exchange)
            .matches();
  }

  /** Refuses a destination that is not allowed, naming {@code field} as the cause. */
  public Destination checked(Source source, Destination destination, String field) {
    if (!allows(source, destination.exchange())) {
      throw Refusal.invalid(
          Reason.EXCHANGE_NOT_ALLOWED,
          field,
          destination.exchange(),
          "names an exchange that embargo.allowed-exchanges does not allow");
    }
    refuseLoop(destination, field, destination.exchange());
    return destination;
  }

  /** Refuses a closing event that would come back into Embargo. */
  public void checkClosingEvent(Addressing addressing) {
    Destination closing = addressing.closingDestination();
    if (closing != null) {
      refuseLoop(closing, DirectiveName.ON_CLOSE.field(), closing.routingKey());
    }
  }

  private void refuseLoop(Destination destination, String field, String value) {
    if (leadsIntoEmbargo(destination)) {
      throw Refusal.invalid(
          Reason.LOOP, field, value, "leads back into Embargo, which would be a loop");
    }
  }

  public boolean leadsIntoEmbargo(Destination destination) {
    return isInternal(destination) || readerOf(destination) != null;
  }

  private boolean isInternal(Destination destination) {
    return names.isInternal(
        destination.isDefaultExchange() ? destination.routingKey() : destination.exchange());
  }

  private @Nullable Source readerOf(Destination destination) {
    for (Source source : byName.values()) {
      if (source.listensTo(destination)) {
        return source;
      }
    }
    return null;
  }
}
