package dev.embargo.harness;

import static dev.embargo.harness.Servers.setting;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A user's program in a process of its own, which finds the sandbox's broker in AMQP_URL. */
public final class Program implements AutoCloseable {
  private final ProcessBuilder builder;
  private final Path log;
  private Process process;

  private Program(Broker broker, List<String> interpreter, String... arguments) {
    List<String> command = new ArrayList<>(interpreter);
    command.addAll(List.of(arguments));
    log =
        Unchecked.get(() -> Files.createTempFile(Path.of("target", "it-logs"), "program", ".log"));
    builder = new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
    env(
        "AMQP_URL",
        "amqp://%s:%s@%s:%d/%s"
            .formatted(
                setting("RABBITMQ_USERNAME"),
                setting("RABBITMQ_PASSWORD"),
                setting("RABBITMQ_HOST"),
                Broker.port(),
                broker.virtualHost()));
  }

  public static Program python(Broker broker, String... arguments) {
    return new Program(broker, List.of(setting("CLIENTS_PYTHON"), "-u"), arguments);
  }

  public static Program node(Broker broker, String... arguments) {
    return new Program(broker, List.of("node"), arguments);
  }

  /** A source file, with the tests' libraries. */
  public static Program java(Broker broker, String file) {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    return new Program(broker, List.of(java, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"), file)
        .env("CLASSPATH", System.getProperty("java.class.path"));
  }

  public Program env(String name, String value) {
    builder.environment().put(name, value);
    return this;
  }

  public Program in(String directory) {
    builder.directory(Path.of(directory).toFile());
    return this;
  }

  public Program start() {
    process = Unchecked.get(builder::start);
    return this;
  }

  /** Runs it to a successful end, and returns what it printed. */
  public String run() {
    try (Program running = start()) {
      boolean ended = Unchecked.get(() -> process.waitFor(Wait.PATIENCE.toSeconds(), SECONDS));
      assertThat(ended && process.exitValue() == 0)
          .as("success of %s, which printed:%n%s", builder.command(), running.output())
          .isTrue();
      return output();
    }
  }

  public String output() {
    return new String(Unchecked.get(() -> Files.readAllBytes(log)), UTF_8);
  }

  @Override
  public void close() {
    Unchecked.run(() -> process.destroyForcibly().waitFor());
  }
}
