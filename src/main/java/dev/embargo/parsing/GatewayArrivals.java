package dev.embargo.parsing;

import dev.embargo.config.Sources;
import dev.embargo.message.DirectiveName;
import dev.embargo.message.Names;
import dev.embargo.message.Reason;
import dev.embargo.message.Refusal;
import jakarta.inject.Singleton;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Gives what came through the gateway's queue the target that a gateway signed. One without a true
 * signature keeps that queue's own exchange as its target, where nothing can be released.
 */
@Singleton
public final class GatewayArrivals {
  private final SignedTargets targets;
  private final Sources sources;

  private final Names names;

  public GatewayArrivals(SignedTargets targets, Sources sources, Names names) {
    this.targets = targets;
    this.sources = sources;

    this.names = names;
  }

  /** Any other arrival is returned as it is. */
  Arrival opened(Arrival arrival) {
    if (!isUnsigned(arrival)) {
      return arrival;
    }
    // A retry names the routing key in a field.
    Object routingKey =
        arrival.fields().getOrDefault(DirectiveName.ROUTING_KEY, arrival.routingKey());
    String exchange =
        targets.open(
            arrival.envelope(), arrival.source().vhost().name(), Objects.toString(routingKey, ""));
    Map<DirectiveName, Object> fields = new EnumMap<>(DirectiveName.class);
    fields.putAll(arrival.fields());
    // A stranger's headers may not even file its rejection under a key or a tenant.
    Set<DirectiveName> overridden = EnumSet.allOf(DirectiveName.class);
    if (exchange != null) {
      fields.put(DirectiveName.EXCHANGE, exchange);
      overridden = EnumSet.of(DirectiveName.EXCHANGE, DirectiveName.ROUTING_KEY);
      overridden.addAll(arrival.overridden());
    }
    return arrival.opened(
        exchange == null ? arrival.source() : sources.ofGateway(arrival.source().vhost(), exchange),
        fields,
        overridden);
  }

  void refuseIfUnsigned(Arrival opened) {
    if (isUnsigned(opened)) {
      throw Refusal.invalid(
          Reason.UNSIGNED,
          SignedTargets.HEADER,
          null,
          "is missing or was not signed with embargo.gateway.secret; only a gateway publishes to "
              + names.gateway());
    }
  }

  private boolean isUnsigned(Arrival arrival) {
    return arrival.source().isGateway()
        && arrival.source().targetExchange().equals(names.gateway());
  }
}
