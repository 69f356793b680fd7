package dev.embargo.ops;

import dev.embargo.harness.Servers;
import dev.embargo.harness.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The last stage of the Dockerfile, carried out in a read-only folder outside the checkout. */
final class Image implements AutoCloseable {
  final Path folder = Unchecked.get(() -> Files.createTempDirectory("embargo-image"));
  final Map<String, String> environment = new HashMap<>();
  private final List<String> entryPoint = new ArrayList<>();
  private String user;

  Image(Path javaHome) {
    String file = Unchecked.get(() -> Files.readString(Path.of("src/main/docker/Dockerfile")));
    file.substring(file.lastIndexOf("\nFROM ") + 1)
        .lines()
        .filter(line -> !line.startsWith("#"))
        .map(line -> line.split(" ", 2))
        .forEach(words -> follow(words[0], words[1]));
    environment.put("PATH", javaHome.resolve("bin").toString());
    Servers.run(List.of("chmod", "-R", "a=rX", folder.toString()));
  }

  private void follow(String instruction, String argument) {
    switch (instruction) {
      case "COPY" -> {
        String[] paths = argument.replace("--from=build /build/", "").split(" ", -1);
        Servers.run(List.of("cp", "-R", paths[0], folder.resolve(paths[1]).toString()));
      }
      case "ENV" -> {
        String[] variable = argument.split("=", 2);
        environment.put(variable[0], variable[1].replace("\"", ""));
      }
      case "USER" -> user = argument.split(":", -1)[0];
      case "ENTRYPOINT" ->
          entryPoint.addAll(List.of(argument.replaceAll("[\\[\\]\"]", "").split(", ", -1)));
      case "FROM", "WORKDIR", "EXPOSE" -> {}
      default -> throw new IllegalStateException("This test cannot follow " + instruction);
    }
  }

  String user() {
    return user;
  }

  /** Only root can become the image's user; anyone else is unprivileged already. */
  List<String> command() {
    List<String> command =
        new ArrayList<>(
            System.getProperty("user.name").equals("root")
                ? List.of(
                    "setpriv", "--reuid", user, "--regid", user, "--clear-groups", "--no-new-privs")
                : List.of("env"));
    command.addAll(entryPoint);
    return command;
  }

  @Override
  public void close() {
    Servers.run(List.of("chmod", "-R", "u+w", folder.toString()));
    Servers.run(List.of("rm", "-r", folder.toString()));
  }
}
