package dev.embargo.cli;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** RabbitMQ's definitions, of a whole cluster or of one virtual host. */
record Definitions(JsonNode root) {
  static final String FILE_HELP =
      "The broker's definitions; - is standard input. Default: ask rabbitmqctl.";

  private static final String DELAYED = "x-delayed-message";
  private static final String PLAIN_TYPE = "x-delayed-type";

  static Definitions read(@Nullable Path file, Rabbitmqctl rabbitmqctl) throws IOException {
    JsonNode root;
    try {
      if (file == null) {
        root =
            Json.MAPPER.readTree(String.join("\n", rabbitmqctl.run("", "export_definitions", "-")));
      } else {
        try (InputStream in = Inputs.open(file)) {
          root = Json.MAPPER.readTree(in);
        }
      }
    } catch (JsonProcessingException malformed) {
      // The parser's own words could quote a password's hash.
      throw Failure.wrongUse(
          "The definitions are not JSON"
              + (malformed.getLocation() == null
                  ? "."
                  : ", from line " + malformed.getLocation().getLineNr() + "."));
    }
    if (!root.path("exchanges").isArray() && !root.path("queues").isArray()) {
      throw Failure.wrongUse(
          "These are not RabbitMQ's definitions; rabbitmqctl export_definitions writes them.");
    }
    return new Definitions(root);
  }

  static String name(JsonNode entry) {
    return entry.path("name").asText();
  }

  /** As the broker matches the pattern of a policy or a right. */
  static boolean matches(String pattern, String name) {
    try {
      return Pattern.compile(pattern).matcher(name).find();
    } catch (PatternSyntaxException onlyInErlang) {
      throw Failure.wrongUse("The definitions have a pattern that Java cannot read: " + pattern);
    }
  }

  static boolean isMeantToDelay(JsonNode exchange) {
    return exchange.path("arguments").has(PLAIN_TYPE);
  }

  static String describe(JsonNode exchange) {
    return "Exchange "
        + name(exchange)
        + (exchange.has("vhost") ? " on " + exchange.path("vhost").asText() : "");
  }

  /** The entries of a section that are on a host. The export of one host does not name it. */
  List<JsonNode> on(String vhost, String section) {
    return Json.list(root.path(section)).stream()
        .filter(entry -> entry.path("vhost").asText(vhost).equals(vhost))
        .toList();
  }

  List<Binding> bindings(String vhost) {
    Map<String, String> types = new HashMap<>();
    on(vhost, "exchanges").forEach(exchange -> types.put(name(exchange), routingType(exchange)));
    List<Binding> bindings = new ArrayList<>();
    for (JsonNode binding : on(vhost, "bindings")) {
      String source = binding.path("source").asText();
      bindings.add(
          new Binding(
              source,
              new Binding.Filter(
                  types.getOrDefault(source, builtInType(source)),
                  binding.path("routing_key").asText()),
              binding.path("destination").asText(),
              binding.path("destination_type").asText().equals("queue")));
    }
    return bindings;
  }

  String typeOf(String vhost, String exchange) {
    return on(vhost, "exchanges").stream()
        .filter(declared -> name(declared).equals(exchange))
        .map(Definitions::routingType)
        .findFirst()
        .orElse(builtInType(exchange));
  }

  /** Definitions leave out the broker's own exchanges, which are named after their types. */
  private static String builtInType(String exchange) {
    return exchange.replaceFirst("^amq\\.", "");
  }

  Set<String> names(String vhost, String section) {
    return on(vhost, section).stream().map(Definitions::name).collect(Collectors.toSet());
  }

  List<JsonNode> delayedExchanges() {
    return Json.list(root.path("exchanges")).stream()
        .filter(exchange -> exchange.path("type").asText().equals(DELAYED))
        .toList();
  }

  /** How an exchange routes, whether or not it is a delayed one. */
  static String routingType(JsonNode exchange) {
    String type = exchange.path("type").asText();
    return type.equals(DELAYED) ? exchange.path("arguments").path(PLAIN_TYPE).asText() : type;
  }

  /** Returns those that it changed. The argument stays, as it does in a gateway's declaration. */
  List<JsonNode> makeDelayedExchangesPlain() {
    List<JsonNode> delayed = delayedExchanges();
    for (JsonNode exchange : delayed) {
      String type = routingType(exchange);
      if (type.isEmpty() || type.equals(DELAYED)) {
        throw Failure.wrongUse(
            describe(exchange) + " has no " + PLAIN_TYPE + " that says how it routes.");
      }
      ((ObjectNode) exchange).put("type", type);
    }
    return delayed;
  }
}
