package dev.embargo.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.cli.Binding.Filter;
import dev.embargo.message.Names;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The doctor's check for bindings by which a message gets past its embargo. */
final class EarlyQueueChecks {
  /** An exchange, with the filters that a source's message passes if it comes by there. */
  private record Stop(String exchange, Set<Filter> filters) {
    boolean mayTake(Binding binding) {
      return filters.stream().allMatch(binding.filter()::overlaps);
    }

    Stop along(Binding binding, String next) {
      Set<Filter> more = new HashSet<>(filters);
      more.add(binding.filter());
      return new Stop(next, more);
    }
  }

  private final Definitions definitions;
  private final Deployment deployment;
  private final Map<String, List<Binding>> outOf;
  private final Map<String, List<Binding>> into;
  private final List<Names> deployments = new ArrayList<>();
  private final Set<String> leadingToEmbargo = new HashSet<>();

  EarlyQueueChecks(Definitions definitions, Deployment deployment) {
    this.definitions = definitions;
    this.deployment = deployment;
    List<Binding> bindings = definitions.bindings(deployment.vhost());
    this.outOf = bindings.stream().collect(Collectors.groupingBy(Binding::source));
    this.into =
        bindings.stream()
            .filter(binding -> !binding.isToQueue())
            .collect(Collectors.groupingBy(Binding::destination));
    deployments.add(deployment.names());
    deployments.addAll(deploymentsWith(definitions.names(deployment.vhost(), "exchanges")));
    bindings.stream()
        .filter(this::endsInEmbargo)
        .forEach(binding -> markAsLeadingToEmbargo(binding.source()));
  }

  /** Other cells share the exchanges upstream, and the doctor may not have been told of them. */
  private static List<Names> deploymentsWith(Set<String> exchanges) {
    return exchanges.stream()
        .map(exchange -> new Names(exchange.replaceFirst("\\.[^.]*$", "")))
        .distinct()
        .filter(names -> exchanges.containsAll(List.of(names.control(), names.parked())))
        .toList();
  }

  private boolean endsInEmbargo(Binding binding) {
    return binding.isToQueue()
        && deployments.stream()
            .anyMatch(names -> Deployment.isQueueOf(names, binding.destination()));
  }

  private void markAsLeadingToEmbargo(String exchange) {
    if (leadingToEmbargo.add(exchange)) {
      into.getOrDefault(exchange, List.of())
          .forEach(binding -> markAsLeadingToEmbargo(binding.source()));
    }
  }

  List<Finding> findings() {
    List<Finding> findings = new ArrayList<>();
    for (JsonNode source : deployment.sources()) {
      String exchange = source.path("exchange").asText();
      String type = definitions.typeOf(deployment.vhost(), exchange);
      Set<Stop> entries = new LinkedHashSet<>();
      for (JsonNode key : source.path("routingKeys")) {
        goUpstream(new Stop(exchange, Set.of(new Filter(type, key.asText()))), entries);
      }
      Set<Stop> seen = new HashSet<>();
      Set<Binding> leaks = new LinkedHashSet<>();
      entries.forEach(entry -> goDownstream(entry, seen, leaks));
      leaks.forEach(leak -> findings.add(early(leak, Definitions.name(source))));
    }
    return findings;
  }

  /** Collects every exchange to which a producer could publish a message for the source. */
  private void goUpstream(Stop stop, Set<Stop> entries) {
    if (entries.add(stop)) {
      into.getOrDefault(stop.exchange(), List.of()).stream()
          .filter(stop::mayTake)
          .forEach(binding -> goUpstream(stop.along(binding, binding.source()), entries));
    }
  }

  /** An exchange with no queue counts too, since definitions leave out the temporary ones. */
  private void goDownstream(Stop stop, Set<Stop> seen, Set<Binding> leaks) {
    if (!seen.add(stop)) {
      return;
    }
    for (Binding binding : outOf.getOrDefault(stop.exchange(), List.of())) {
      if (!stop.mayTake(binding) || endsInEmbargo(binding)) {
        continue;
      }
      if (!binding.isToQueue() && leadingToEmbargo.contains(binding.destination())) {
        goDownstream(stop.along(binding, binding.destination()), seen, leaks);
      } else {
        leaks.add(binding);
      }
    }
  }

  private Finding early(Binding binding, String source) {
    return new Finding(
        "early-queue",
        "The %s %s on %s is bound to %s with '%s', so it gets the messages of source %s before their time."
            .formatted(
                binding.isToQueue() ? "queue" : "exchange",
                binding.destination(),
                deployment.vhost(),
                binding.source(),
                binding.filter().key(),
                source),
        "Unless it is meant to, bind it to the exchange that Embargo releases to instead.");
  }
}
