package dev.embargo.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.message.Destination;
import dev.embargo.message.Names;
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
    Names names,
    boolean declaresTopology,
    boolean hasGateway,
    List<JsonNode> sources,
    List<Destination> waiting) {
  boolean owns(String queue) {
    return isQueueOf(names, queue);
  }

  /** The events have only an exchange, so a queue of that name is a consumer's. */
  static boolean isQueueOf(Names names, String queue) {
    return names.isInternal(queue) && !queue.equals(names.events());
  }

  /** Behind a gateway, the outbound exchange may well be unused. */
  List<String> targetExchanges() {
    return sources.stream()
        .filter(source -> source.hasNonNull("targetExchange"))
        .map(source -> source.path("targetExchange").asText())
        .filter(exchange -> !(hasGateway && exchange.equals(names.outbound())))
        .distinct()
        .toList();
  }
}
