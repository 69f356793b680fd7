package dev.embargo.cli;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands for one message, which they look for in every cell. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
abstract class MessageCommands implements Callable<Integer> {
  record Found(Service service, JsonNode record) {}

  @Command(name = "show", description = "Show a message with its history.")
  static final class Show extends MessageCommands {
    @Option(names = "--body", description = "Print only its body, byte for byte.")
    boolean body;

    @Override
    public Integer call() throws IOException {
      Services.Answers<Found> answers = everywhere("GET");
      for (Found found : answers.values()) {
        if (body) {
          String path = "/messages/" + found.record().path("id").asText() + "/payload";
          try (InputStream in = found.service().download(path, Map.of())) {
            in.transferTo(System.out);
          }
          System.out.flush();
        } else {
          terminal.result(found.record(), () -> RecordText.whole(found.record()));
        }
      }
      return answers.exitCode();
    }
  }

  @Command(
      name = "cancel",
      description = "Cancel a message, or discard one that failed or was rejected.")
  static final class Cancel extends MessageCommands {
    @Override
    public Integer call() {
      if (key == null && services.all().size() > 1) {
        Services.Answers<Found> holders = everywhere("GET");
        if (holders.values().size() > 1) {
          throw Failure.wrongUse(
              "Several cells have a message with this id; name one with --url, and give each cell its own embargo.cell.");
        }
        if (holders.exitCode() != 0 && holders.values().isEmpty()) {
          return holders.exitCode();
        }
        services.urls = List.of(holders.values().getFirst().service().url());
      }
      Services.Answers<Found> answers = everywhere("DELETE");
      for (Found found : answers.values()) {
        terminal.result(found.record(), () -> List.of(RecordText.sentence(found.record())));
      }
      return answers.exitCode();
    }
  }

  @Parameters(arity = "0..1", paramLabel = "ID", description = "Embargo's id, as list gives it.")
  @Nullable String id;

  @Option(names = "--key", paramLabel = "KEY", description = "The latest message under this key.")
  @Nullable String key;

  @Option(names = "--tenant", paramLabel = "NAME", description = "The key's tenant.")
  @Nullable String tenant;

  @Option(names = "--vhost", paramLabel = "NAME", description = "The key's virtual host.")
  @Nullable String vhost;

  @Mixin Terminal terminal;
  @Mixin Services services;

  /** Has no values only if some cell did not answer. */
  final Services.Answers<Found> everywhere(String method) {
    Map<String, String> query = new HashMap<>();
    Filters.add(query, "tenant", tenant);
    Filters.add(query, "vhost", vhost);
    String path = path();
    Services.Answers<Optional<Found>> answers =
        services.ask(
            terminal,
            service ->
                service.findMessage(method, path, query).map(record -> new Found(service, record)));
    List<Found> found = answers.values().stream().flatMap(Optional::stream).toList();
    if (found.isEmpty() && answers.exitCode() == 0) {
      throw Failure.refused(
          key == null
              ? "There is no message with that id. For a key give --key; list --search finds a message id."
              : "There is no message under that key.");
    }
    return new Services.Answers<>(found, answers.exitCode());
  }

  private String path() {
    if (key != null && id == null) {
      return "/keys/" + Service.encode(key);
    }
    if (id != null && key == null && id.strip().matches("\\d+")) {
      return "/messages/" + id.strip();
    }
    throw Failure.wrongUse("Give either an id, which is a number, or --key.");
  }
}
