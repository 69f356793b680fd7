package dev.embargo.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.message.Destination;
import dev.embargo.message.Names;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "doctor",
    description = {
      "Compare the broker's definitions with what Embargo needs, and say what to do.",
      "It finds exchanges with the plugin's type, queues that get messages early, targets with no"
          + " queue, policies that weaken a promise, and missing rights. It changes nothing."
    },
    footer = "%nExample:%n  rabbitmqctl export_definitions - | embargo doctor -")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class DoctorCommand implements Callable<Integer> {
  @Parameters(arity = "0..1", paramLabel = "FILE", description = Definitions.FILE_HELP)
  @Nullable Path file;

  @Mixin Rabbitmqctl rabbitmqctl;
  @Mixin Terminal terminal;
  @Mixin Services services;

  @Override
  public Integer call() throws IOException {
    Definitions definitions = Definitions.read(file, rabbitmqctl);
    Services.Answers<List<Deployment>> answers = services.ask(terminal, DoctorCommand::deployments);
    Set<Finding> findings = new LinkedHashSet<>(RoutingChecks.pluginTypes(definitions));
    for (Deployment deployment : answers.values().stream().flatMap(List::stream).toList()) {
      findings.addAll(examine(definitions, deployment));
      if (!new RightsChecks(definitions, deployment).canJudge()) {
        terminal.note(
            "User "
                + deployment.user()
                + " is not in these definitions, so its rights are not checked.");
      }
    }
    for (Finding finding : findings) {
      terminal.result(
          Json.MAPPER.valueToTree(finding),
          () -> List.of(finding.problem(), "  " + finding.advice(), ""));
    }
    if (answers.exitCode() != 0) {
      terminal.note("Without Embargo's answer, the checks that need its settings were left out.");
      return answers.exitCode();
    }
    terminal.text(findings.isEmpty() ? "Nothing to do." : "Found: " + findings.size() + ".");
    return findings.isEmpty() ? 0 : Failure.REFUSED;
  }

  static List<Finding> examine(Definitions definitions, Deployment deployment) {
    RoutingChecks routing = new RoutingChecks(definitions, deployment);
    PolicyChecks policies = new PolicyChecks(definitions, deployment);
    RightsChecks rights = new RightsChecks(definitions, deployment);
    List<Finding> findings =
        new ArrayList<>(new EarlyQueueChecks(definitions, deployment).findings());
    findings.addAll(routing.targetsWithoutQueue());
    findings.addAll(policies.onQueues());
    findings.addAll(policies.onExchanges());
    if (rights.canJudge()) {
      findings.addAll(rights.ofEmbargo());
    }
    findings.addAll(rights.ofGatewayClients());
    return findings.stream().distinct().toList();
  }

  private static List<Deployment> deployments(Service service) {
    JsonNode topology = service.get("/topology", Map.of());
    List<JsonNode> waiting =
        Json.list(
            service.get("/messages", Map.of("state", "scheduled", "limit", "1000")).path("items"));
    List<Deployment> all = new ArrayList<>();
    String byDefault = topology.path("vhosts").path(0).path("name").asText();
    for (JsonNode host : topology.path("vhosts")) {
      String vhost = Definitions.name(host);
      all.add(
          new Deployment(
              vhost,
              topology.path("user").asText(),
              new Names(topology.path("prefix").asText()),
              topology.path("declaresTopology").asBoolean(),
              topology.path("hasGateway").asBoolean(),
              Json.list(host.path("sources")),
              waiting.stream()
                  .filter(record -> record.path("vhost").asText(byDefault).equals(vhost))
                  .map(record ->
                      new Destination(
                          record.path("exchange").asText(), record.path("routingKey").asText()))
                  .distinct()
                  .toList()));
    }
    return all;
  }
}
