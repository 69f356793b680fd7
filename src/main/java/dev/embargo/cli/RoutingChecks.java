package dev.embargo.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.message.Destination;
import dev.embargo.message.TopicPattern;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The doctor's checks on where messages go: past their embargo, or nowhere. */
final class RoutingChecks {
  private final Deployment deployment;
  private final Map<String, JsonNode> exchanges;
  private final Map<String, List<JsonNode>> bindings;
  private final Set<String> queues;

  RoutingChecks(Definitions definitions, Deployment deployment) {
    this.deployment = deployment;
    String vhost = deployment.vhost();
    this.exchanges =
        definitions.on(vhost, "exchanges").stream()
            .collect(Collectors.toMap(Definitions::name, entry -> entry, (first, again) -> first));
    this.bindings =
        definitions.on(vhost, "bindings").stream()
            .collect(Collectors.groupingBy(binding -> binding.path("source").asText()));
    this.queues =
        definitions.on(vhost, "queues").stream().map(Definitions::name).collect(Collectors.toSet());
  }

  static List<Finding> pluginTypes(Definitions definitions) {
    return definitions.delayedExchanges().stream()
        .map(
            exchange ->
                new Finding(
                    "plugin-type",
                    Definitions.describe(exchange)
                        + " still has the plugin's type, which RabbitMQ 4.3 cannot load.",
                    "Run embargo plugin move, then embargo plugin definitions; see docs/leaving-the-plugin.md."))
        .toList();
  }

  List<Finding> earlyQueues() {
    List<Finding> findings = new ArrayList<>();
    for (JsonNode source : deployment.sources()) {
      String exchange = source.path("exchange").asText();
      for (JsonNode binding : bindings.getOrDefault(exchange, List.of())) {
        String other = binding.path("destination").asText();
        String key = binding.path("routing_key").asText();
        if (!deployment.owns(other)
            && Json.list(source.path("routingKeys")).stream()
                .anyMatch(own -> overlap(typeOf(exchange), own.asText(), key))) {
          findings.add(
              new Finding(
                  "early-queue",
                  "The %s %s on %s is bound to %s with '%s', so it gets the messages of source %s before their time."
                      .formatted(
                          binding.path("destination_type").asText(),
                          other,
                          deployment.vhost(),
                          exchange,
                          key,
                          Definitions.name(source)),
                  "Unless it is meant to, bind it to the exchange that Embargo releases to instead."));
        }
      }
    }
    return findings;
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
    boolean exists = exchanges.containsKey(exchange) || exchange.startsWith("amq.");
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

  /** With no routing key, whether any could. A type that routes by something else may. */
  private boolean reachesQueue(String exchange, @Nullable String routingKey, Set<String> seen) {
    return seen.add(exchange)
        && bindings.getOrDefault(exchange, List.of()).stream()
            .filter(
                binding ->
                    routingKey == null
                        || takes(
                            typeOf(exchange), binding.path("routing_key").asText(), routingKey))
            .anyMatch(
                binding ->
                    binding.path("destination_type").asText().equals("queue")
                        || reachesQueue(binding.path("destination").asText(), routingKey, seen));
  }

  private String typeOf(String exchange) {
    JsonNode declared = exchanges.get(exchange);
    return declared == null
        ? exchange.replaceFirst("^amq\\.", "")
        : Definitions.routingType(declared);
  }

  private static boolean takes(String type, String binding, String routingKey) {
    return switch (type) {
      case "direct" -> binding.equals(routingKey);
      case "topic" -> TopicPattern.matches(binding, routingKey);
      default -> true;
    };
  }

  /** Whether some message takes both bindings. */
  static boolean overlap(String type, String one, String other) {
    if (!type.equals("topic")) {
      return takes(type, one, other);
    }
    String[] left = one.split("\\.", -1);
    String[] right = other.split("\\.", -1);
    // Whether the words from i on and those from j on can match the same key.
    boolean[][] meet = new boolean[left.length + 1][right.length + 1];
    for (int i = left.length; i >= 0; i--) {
      for (int j = right.length; j >= 0; j--) {
        boolean moreLeft = i < left.length;
        boolean moreRight = j < right.length;
        if ((moreLeft && left[i].equals("#")) || (moreRight && right[j].equals("#"))) {
          meet[i][j] = (moreLeft && meet[i + 1][j]) || (moreRight && meet[i][j + 1]);
        } else if (moreLeft && moreRight) {
          meet[i][j] =
              meet[i + 1][j + 1]
                  && (left[i].equals("*") || right[j].equals("*") || left[i].equals(right[j]));
        } else {
          meet[i][j] = !moreLeft && !moreRight;
        }
      }
    }
    return meet[0][0];
  }
}
