package dev.embargo.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.message.Destination;
import java.util.List;

/**
 * What one deployment uses on one virtual host.
 *
 * @param sources as {@code GET /topology} gives them
 * @param waiting where the messages go that are due next
 */
record Deployment(
    String vhost,
    String user,
    String prefix,
    boolean declaresTopology,
    boolean hasGateway,
    List<JsonNode> sources,
    List<Destination> waiting) {
  boolean owns(String name) {
    return name.startsWith(prefix + ".") && !name.equals(prefix + ".demo");
  }

  /** Behind a gateway, the outbound exchange may well be unused. */
  List<String> targetExchanges() {
    return sources.stream()
        .filter(source -> source.hasNonNull("targetExchange"))
        .map(source -> source.path("targetExchange").asText())
        .filter(exchange -> !(hasGateway && exchange.equals(prefix + ".outbound")))
        .distinct()
        .toList();
  }
}
