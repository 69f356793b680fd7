package dev.embargo.config;

import dev.embargo.message.Addressing;
import dev.embargo.message.Destination;
import dev.embargo.message.DirectiveName;
import dev.embargo.message.Names;
import dev.embargo.message.QueueKeys;
import dev.embargo.message.Reason;
import dev.embargo.message.Refusal;
import dev.embargo.message.VirtualHost;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The configured sources, and the destinations that messages may name. */
@Singleton
public final class Sources {
  private final Names names;
  private final VirtualHosts hosts;
  private final List<Source> all = new ArrayList<>();
  private final Source builtIn;
  private final Wildcards allowedExchanges;
  private final Wildcards allowedQueues;

  public Sources(Settings settings, Names names, VirtualHosts hosts) {
    this.names = names;
    this.hosts = hosts;
    Settings.SourceSettings intake =
        Objects.requireNonNull(settings.sources().get(Source.BUILT_IN));
    if (intake.vhost().isPresent()) {
      throw new WrongSetting(
          "embargo.sources.intake.vhost",
          "cannot be set, since every virtual host has that source");
    }
    this.builtIn = Source.of(hosts.byDefault(), Source.BUILT_IN, intake, names);
    hosts.all().forEach(host -> all.add(builtIn.on(host)));
    new TreeMap<>(settings.sources())
        .forEach((name, source) -> {
          if (!name.equals(Source.BUILT_IN)) {
            VirtualHost host =
                source
                    .vhost()
                    .map(vhost -> hosts.configured("embargo.sources." + name + ".vhost", vhost))
                    .orElse(hosts.byDefault());
            all.add(Source.of(host, name, source, names));
          }
        });
    this.allowedExchanges = Wildcards.of(settings.allowedExchanges());
    this.allowedQueues = Wildcards.of(settings.allowedQueues());
    if (all.stream().anyMatch(Source::isGateway)) {
      throw new WrongSetting("A source cannot be named " + Source.GATEWAY);
    }
    all.forEach(this::refuseToFeedASource);
    if (settings.gateway().secret().isPresent()) {
      hosts.all().forEach(host -> all.add(ofGateway(host, names.gateway())));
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
      Source reader = readerOf(source.vhost(), target);
      if (reader != null) {
        throw new WrongSetting(
            "embargo.sources." + reader.name() + ".exchange",
            "is where source "
                + source.name()
                + " releases its messages, so Embargo would feed itself; read another exchange, or other routing-keys than are released there");
      }
    }
  }

  /** The built-in source, and that of the gateway, are there once for each host. */
  public List<Source> all() {
    return all;
  }

  public List<Source> on(VirtualHost host) {
    return all.stream().filter(source -> source.vhost().equals(host)).toList();
  }

  public Names names() {
    return names;
  }

  public VirtualHosts hosts() {
    return hosts;
  }

  /** That of the default host. */
  public Source builtIn() {
    return builtIn;
  }

  public Source builtIn(VirtualHost host) {
    return host.equals(builtIn.vhost()) ? builtIn : builtIn.on(host);
  }

  /** The source of that name, or the built-in one if it is no longer configured. */
  public Source named(VirtualHost host, String name) {
    return all.stream()
        .filter(source -> source.name().equals(name) && source.vhost().equals(host))
        .findFirst()
        .orElseGet(() -> builtIn(host));
  }

  /** The source by which an outbox's rows are read. */
  public Source ofOutbox(String name, Settings.OutboxSettings outbox) {
    String setting = "embargo.outboxes." + name + ".";
    Optional<VirtualHost> host =
        outbox.vhost().map(vhost -> hosts.configured(setting + "vhost", vhost));
    return all.stream()
        .filter(source ->
            source.name().equals(outbox.source()) && host.map(source.vhost()::equals).orElse(true))
        .findFirst()
        .orElseThrow(() ->
            new WrongSetting(
                setting + "source",
                "names no configured source" + host.map(hosts::suffix).orElse("")));
  }

  /** The source of a stored message. One from a gateway may go to the exchange that it has. */
  public Source of(Addressing addressing) {
    return addressing.source().equals(Source.GATEWAY)
        ? ofGateway(addressing.vhost(), addressing.destination().exchange())
        : named(addressing.vhost(), addressing.source());
  }

  public Source ofGateway(VirtualHost host, String targetExchange) {
    return Source.ofGateway(host, names, targetExchange);
  }

  /** Whether a message of that source may be published to an exchange. */
  public boolean allows(Source source, String exchange) {
    return exchange.equals(source.targetExchange())
        || exchange.equals(names.outbound())
        || allowedExchanges.match(exchange.isEmpty() ? Destination.DEFAULT_EXCHANGE : exchange);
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
    refuseLoop(source.vhost(), destination, field, destination.exchange());
    return destination;
  }

  /** Refuses a stored message whose exchange, or whose one queue, is not allowed. */
  public void checkTarget(Addressing addressing) {
    Source source = of(addressing);
    String queue = addressing.queue();
    BackOffPlan plan = source.backOff();
    if (queue == null) {
      checked(source, addressing.destination(), DirectiveName.EXCHANGE.field());
    } else {
      checkedQueue(
          plan != null && plan.queues().match(queue) ? plan.queues() : allowedQueues,
          queue,
          "embargo.allowed-queues");
    }
  }

  /** Refuses a queue that a setting does not list, and Embargo's own whatever it lists. */
  public String checkedQueue(Wildcards listed, String queue, String setting) {
    if (names.isInternal(QueueKeys.checkedName(queue)) || !listed.match(queue)) {
      throw Refusal.invalid(
          Reason.QUEUE_NOT_ALLOWED,
          "queue",
          queue,
          names.isInternal(queue)
              ? "is one of Embargo's own"
              : "is not one that " + setting + " allows");
    }
    return queue;
  }

  /** Refuses a closing event that would come back into Embargo. */
  public void checkClosingEvent(Addressing addressing) {
    Destination closing = addressing.closingDestination();
    if (closing != null) {
      refuseLoop(addressing.vhost(), closing, DirectiveName.ON_CLOSE.field(), closing.routingKey());
    }
  }

  private void refuseLoop(VirtualHost host, Destination destination, String field, String value) {
    if (leadsIntoEmbargo(host, destination)) {
      throw Refusal.invalid(
          Reason.LOOP, field, value, "leads back into Embargo, which would be a loop");
    }
  }

  public boolean leadsIntoEmbargo(VirtualHost host, Destination destination) {
    return isInternal(destination) || readerOf(host, destination) != null;
  }

  private boolean isInternal(Destination destination) {
    return names.isInternal(
        destination.isDefaultExchange() ? destination.routingKey() : destination.exchange());
  }

  private @Nullable Source readerOf(VirtualHost host, Destination destination) {
    for (Source source : all) {
      if (source.listensTo(destination) && source.vhost().equals(host)) {
        return source;
      }
    }
    return null;
  }
}
