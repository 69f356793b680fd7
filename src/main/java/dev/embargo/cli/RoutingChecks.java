package dev.embargo.cli;

import dev.embargo.message.Destination;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The doctor's checks on where messages go: to the plugin, or nowhere. */
final class RoutingChecks {
  private final Deployment deployment;
  private final Set<String> exchanges;
  private final Set<String> queues;
  private final Map<String, List<Binding>> bindings;

  RoutingChecks(Definitions definitions, Deployment deployment) {
    this.deployment = deployment;
    String vhost = deployment.vhost();
    this.exchanges = definitions.names(vhost, "exchanges");
    this.queues = definitions.names(vhost, "queues");
    this.bindings =
        definitions.bindings(vhost).stream().collect(Collectors.groupingBy(Binding::source));
  }

  static List<Finding> pluginTypes(Definitions definitions) {
    return definitions.delayedExchanges().stream()
        .map(exchange ->
            new Finding(
                "plugin-type",
                Definitions.describe(exchange)
                    + " still has the plugin's type, which RabbitMQ 4.3 cannot load.",
                "Run embargo plugin move, then embargo plugin definitions; see docs/leaving-the-plugin.md."))
        .toList();
  }

  List<Finding> targetsWithoutQueue() {
    List<Finding> findings = new ArrayList<>();
    Set<String> reported = new HashSet<>();
    for (String exchange : deployment.targetExchanges()) {
      if (!exchange.isEmpty() && !reachesQueue(exchange, null, new HashSet<>())) {
        reported.add(exchange);
        findings.add(noQueue(exchange, "Embargo releases to " + exchange));
      }
    }
    for (Destination target : deployment.waiting()) {
      boolean reached =
          target.isDefaultExchange()
              ? queues.contains(target.routingKey())
              : reachesQueue(target.exchange(), target.routingKey(), new HashSet<>());
      if (!reached && !reported.contains(target.exchange())) {
        String exchange =
            target.isDefaultExchange() ? Destination.DEFAULT_EXCHANGE : target.exchange();
        findings.add(
            noQueue(
                exchange,
                "Messages wait for %s with '%s'".formatted(exchange, target.routingKey())));
      }
    }
    return findings;
  }

  private Finding noQueue(String exchange, String subject) {
    // Definitions leave out the broker's own exchanges.
    boolean exists = exchanges.contains(exchange) || exchange.startsWith("amq.");
    return new Finding(
        "no-queue",
        "%s on %s, and %s."
            .formatted(
                subject,
                deployment.vhost(),
                exists ? "no lasting queue gets them" : "there is no such exchange"),
        (exists ? "Bind a durable queue" : "Declare it and bind a durable queue")
            + ". Until then, messages that fall due are tried again, and in the end kept as failed.");
  }

  /** With no routing key, whether any could. */
  private boolean reachesQueue(String exchange, @Nullable String routingKey, Set<String> seen) {
    return seen.add(exchange)
        && bindings.getOrDefault(exchange, List.of()).stream()
            .filter(binding -> routingKey == null || binding.filter().takes(routingKey))
            .anyMatch(binding ->
                binding.isToQueue() || reachesQueue(binding.destination(), routingKey, seen));
  }
}
