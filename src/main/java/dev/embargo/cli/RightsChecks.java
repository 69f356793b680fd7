package dev.embargo.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.message.Destination;
import dev.embargo.message.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * The doctor's checks on the rights of Embargo's user, and of those who delay through a gateway.
 */
record RightsChecks(Definitions definitions, Deployment deployment) {
  private static final String WRITE = "write";
  private static final String READ = "read";

  /** The rights of a user from LDAP or OAuth are not in the definitions. */
  boolean canJudge() {
    return Json.list(definitions.root().path("users")).stream()
        .anyMatch(user -> Definitions.name(user).equals(deployment.user()));
  }

  List<Finding> ofEmbargo() {
    String user = deployment.user();
    List<JsonNode> granted = granted("permissions", user);
    if (granted.isEmpty()) {
      return List.of(missing(user, "any right", "rabbitmqctl set_permissions"));
    }
    List<Finding> findings = new ArrayList<>();
    needed()
        .forEach((right, names) -> {
          List<String> lacking =
              names.stream().filter(name -> !allows(granted.getFirst(), right, name)).toList();
          if (!lacking.isEmpty()) {
            findings.add(
                missing(
                    user,
                    right + " on " + String.join(", ", lacking),
                    "rabbitmqctl set_permissions"));
          }
        });
    for (JsonNode topic : granted("topic_permissions", user)) {
      deployment.waiting().stream()
          .filter(target -> target.exchange().equals(topic.path("exchange").asText()))
          .filter(target -> !allows(topic, WRITE, target.routingKey()))
          .findFirst()
          .ifPresent(target ->
              findings.add(
                  missing(
                      user,
                      "write on %s with '%s'".formatted(target.exchange(), target.routingKey()),
                      "rabbitmqctl set_topic_permissions")));
    }
    return List.copyOf(findings);
  }

  List<Finding> ofGatewayClients() {
    String gateway = deployment.names().gateway();
    List<String> delayed = delayedExchanges();
    return definitions.on(deployment.vhost(), "permissions").stream()
        .filter(granted -> !granted.path("user").asText().equals(deployment.user()))
        .filter(granted -> delayed.stream().anyMatch(name -> allows(granted, WRITE, name)))
        .filter(granted -> !allows(granted, WRITE, gateway))
        .map(granted ->
            missing(
                granted.path("user").asText(),
                "write on " + gateway + ", without which it cannot delay through the gateway,",
                "rabbitmqctl set_permissions"))
        .toList();
  }

  private Map<String, Set<String>> needed() {
    Names names = deployment.names();
    Set<String> configure = new TreeSet<>();
    Set<String> write = new TreeSet<>(List.of(names.events(), names.control()));
    Set<String> read = new TreeSet<>(List.of(names.parked()));
    write.addAll(deployment.targetExchanges());
    deployment.waiting().forEach(target -> write.add(target.exchange()));
    write.addAll(delayedExchanges());
    if (write.remove("")) {
      write.add(Destination.DEFAULT_EXCHANGE);
    }
    for (JsonNode source : deployment.sources()) {
      String queue = source.path("queue").asText();
      read.add(queue);
      if (deployment.declaresTopology()) {
        // To bind takes write on the queue and read on the exchange.
        configure.addAll(List.of(queue, names.outbound(), names.parked()));
        write.add(queue);
        read.add(source.path("exchange").asText());
      }
    }
    return new TreeMap<>(Map.of("configure", configure, WRITE, write, READ, read));
  }

  /** Those that have the plugin's type, or were declared with it through a gateway. */
  private List<String> delayedExchanges() {
    return definitions.on(deployment.vhost(), "exchanges").stream()
        .filter(exchange -> deployment.hasGateway() && Definitions.isMeantToDelay(exchange))
        .map(Definitions::name)
        .toList();
  }

  private List<JsonNode> granted(String section, String user) {
    return definitions.on(deployment.vhost(), section).stream()
        .filter(entry -> entry.path("user").asText().equals(user))
        .toList();
  }

  /** To the broker, an empty pattern here allows nothing. */
  private static boolean allows(JsonNode granted, String right, String name) {
    String pattern = granted.path(right).asText();
    return Definitions.matches(pattern.isEmpty() ? "^$" : pattern, name);
  }

  private Finding missing(String user, String what, String command) {
    return new Finding(
        "rights",
        "User %s lacks %s on %s.".formatted(user, what, deployment.vhost()),
        "Add it with " + command + "; see \"Least rights\" in docs/security.md.");
  }
}
