package dev.embargo.cli;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "plugin",
    description = "Leave RabbitMQ's delayed-exchange plugin.",
    subcommands = {PluginMoveCommand.class, PluginCommands.Rewrite.class})
final class PluginCommands {
  @Command(
      name = "definitions",
      description = {
        "Print the broker's definitions with each delayed exchange as its plain type.",
        "Bindings and all else stay. It changes nothing on the broker."
      },
      footer = "%nExample:%n  embargo plugin definitions old.json > plain.json")
  @SuppressWarnings("NullAway.Init") // picocli sets the fields.
  static final class Rewrite implements Callable<Integer> {
    @Parameters(arity = "0..1", paramLabel = "FILE", description = Definitions.FILE_HELP)
    @Nullable Path file;

    @Mixin Rabbitmqctl rabbitmqctl;
    @Spec CommandSpec command;

    @Override
    public Integer call() throws IOException {
      Definitions definitions = Definitions.read(file, rabbitmqctl);
      List<JsonNode> changed = definitions.makeDelayedExchangesPlain();
      command.commandLine().getOut().println(definitions.root().toPrettyString());
      PrintWriter err = command.commandLine().getErr();
      for (JsonNode exchange : changed) {
        err.println(
            Terminal.printable(
                Definitions.describe(exchange)
                    + " gets the type "
                    + exchange.path("type").asText()
                    + "."));
      }
      if (changed.isEmpty()) {
        err.println("No exchange has the plugin's type.");
      }
      return 0;
    }
  }
}
