package dev.embargo.cli;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that choose messages. The service checks them. */
final class Filters {
  @Option(
      names = "--state",
      paramLabel = "STATE",
      description = "scheduled, delivered, expired, cancelled, replaced, failed or rejected.")
  @Nullable String state;

  @Option(names = "--exchange", paramLabel = "NAME", description = "Only to this exchange.")
  @Nullable String exchange;

  @Option(names = "--routing-key", paramLabel = "KEY", description = "Only with this routing key.")
  @Nullable String routingKey;

  @Option(names = "--tenant", paramLabel = "NAME", description = "Only of this tenant.")
  @Nullable String tenant;

  @Option(names = "--vhost", paramLabel = "NAME", description = "Only on this virtual host.")
  @Nullable String vhost;

  @Option(
      names = "--search",
      paramLabel = "TEXT",
      description = "An id, a key, a message id or a correlation id.")
  @Nullable String search;

  @Option(
      names = {"-f", "--filter"},
      paramLabel = "NAME=VALUE",
      description = "Any filter of the HTTP API, such as keyPrefix=story- or dueBefore=TIME.")
  Map<String, String> others = new LinkedHashMap<>();

  Map<String, String> query() {
    Map<String, String> query = new LinkedHashMap<>(others);
    add(query, "state", state);
    add(query, "exchange", exchange);
    add(query, "routingKey", routingKey);
    add(query, "tenant", tenant);
    add(query, "vhost", vhost);
    add(query, "search", search);
    return query;
  }

  static void add(Map<String, String> query, String name, @Nullable String value) {
    if (value != null) {
      query.put(name, value);
    }
  }
}
