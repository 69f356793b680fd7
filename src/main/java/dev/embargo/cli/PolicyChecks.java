package dev.embargo.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.message.Destination;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The doctor's checks on the policies that docs/guarantees.md warns of. */
record PolicyChecks(Definitions definitions, Deployment deployment) {
  private static final Set<String> FOR_OUR_QUEUES = Set.of("all", "queues", "quorum_queues");
  private static final Set<String> FOR_EXCHANGES = Set.of("all", "exchanges");
  private static final String ALTERNATE = "alternate-exchange";

  /** Harmless only to queues that have the arguments which Embargo gives them. */
  private static final List<String> LIMITS =
      List.of("message-ttl", "max-length", "max-length-bytes");

  List<Finding> onQueues() {
    List<Finding> findings = new ArrayList<>();
    for (JsonNode queue : definitions.on(deployment.vhost(), "queues")) {
      String name = Definitions.name(queue);
      if (deployment.owns(name)) {
        boolean keepsDeadLetters = queue.path("arguments").has("x-dead-letter-strategy");
        Stream.of(policies(), operatorPolicies())
            .flatMap(kind -> inForce(kind, name, FOR_OUR_QUEUES).stream())
            .forEach(policy ->
                harmful(policy.path("definition"), keepsDeadLetters)
                    .forEach(key -> findings.add(dropping(policy, key))));
      }
    }
    return findings;
  }

  private static List<String> harmful(JsonNode definition, boolean keepsDeadLetters) {
    return definition.properties().stream()
        .filter(entry ->
            entry.getKey().equals("expires")
                || (entry.getKey().equals("overflow")
                    && entry.getValue().asText().equals("drop-head"))
                || (!keepsDeadLetters && LIMITS.contains(entry.getKey())))
        .map(entry -> entry.getKey() + ": " + entry.getValue().asText())
        .toList();
  }

  private Finding dropping(JsonNode policy, String setting) {
    return new Finding(
        "policy",
        "Policy %s on %s sets %s on Embargo's queues, so confirmed messages are lost if Embargo is away for long enough."
            .formatted(Definitions.name(policy), deployment.vhost(), setting),
        "Make its pattern leave out the names that begin with "
            + deployment.names().prefix()
            + ".");
  }

  List<Finding> onExchanges() {
    String parked = deployment.names().parked();
    List<String> used =
        Stream.of(
                Stream.of(parked),
                deployment.targetExchanges().stream(),
                deployment.waiting().stream().map(Destination::exchange))
            .flatMap(names -> names)
            .toList();
    List<Finding> findings = new ArrayList<>();
    for (JsonNode exchange : definitions.on(deployment.vhost(), "exchanges")) {
      String name = Definitions.name(exchange);
      Optional<String> cause =
          exchange.path("arguments").has(ALTERNATE)
              ? Optional.of("its arguments")
              : inForce(policies(), name, FOR_EXCHANGES)
                  .filter(policy -> policy.path("definition").has(ALTERNATE))
                  .map(policy -> "policy " + Definitions.name(policy));
      if (used.contains(name) && cause.isPresent()) {
        findings.add(
            new Finding(
                "policy",
                "%s has an alternate exchange from %s, %s."
                    .formatted(
                        Definitions.describe(exchange),
                        cause.get(),
                        name.equals(parked)
                            ? "which can get messages that are still under embargo"
                            : "so a message whose queue is missing counts as delivered and is not tried again"),
                "Take the alternate exchange off it."));
      }
    }
    return findings;
  }

  private List<JsonNode> policies() {
    return definitions.on(deployment.vhost(), "policies");
  }

  /** These are stored as parameters, and hold beside the ordinary policy. */
  private List<JsonNode> operatorPolicies() {
    return definitions.on(deployment.vhost(), "parameters").stream()
        .filter(parameter -> parameter.path("component").asText().equals("operator_policy"))
        .<JsonNode>map(parameter -> {
          var policy = Json.object().put("name", Definitions.name(parameter));
          parameter
              .path("value")
              .properties()
              .forEach(field -> policy.set(field.getKey(), field.getValue()));
          return policy;
        })
        .toList();
  }

  /** Of the policies that match, the broker applies only the one with the highest priority. */
  private static Optional<JsonNode> inForce(
      List<JsonNode> policies, String name, Set<String> kinds) {
    return policies.stream()
        .filter(policy -> kinds.contains(policy.path("apply-to").asText("all")))
        .filter(policy -> Definitions.matches(policy.path("pattern").asText(), name))
        .max(Comparator.comparingInt(policy -> policy.path("priority").asInt()));
  }
}
