package dev.embargo.bench.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A Java process that the benchmark started, with its log. It ends when the benchmark does. */
public final class Jvm implements AutoCloseable {
  private final Process process;
  private final Path log;

  /** With {@code talks}, standard output is left for the caller to read. */
  public Jvm(List<String> arguments, Map<String, String> environment, Path log, boolean talks)
      throws IOException {
    this.log = log;
    List<String> command = new ArrayList<>(arguments);
    command.add(0, Path.of(System.getProperty("java.home"), "bin", "java").toString());
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().keySet().removeIf(name -> name.startsWith("EMBARGO_"));
    builder.environment().putAll(environment);
    if (talks) {
      builder.redirectError(log.toFile());
    } else {
      builder.redirectErrorStream(true).redirectOutput(log.toFile());
    }
    process = builder.start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
  }

  /** The JVM flags in an environment variable. */
  public static List<String> flags(String variable) {
    String flags = System.getenv().getOrDefault(variable, "").trim();
    return flags.isEmpty() ? List.of() : List.of(flags.split("\\s+"));
  }

  public Process process() {
    return process;
  }

  public IOException ended() {
    return new IOException("The process ended: see " + log);
  }

  @Override
  public void close() throws IOException {
    boolean survived = process.isAlive();
    process.destroy();
    process.onExit().completeOnTimeout(process, 30, TimeUnit.SECONDS).join();
    process.destroyForcibly().onExit().join();
    if (new String(Files.readAllBytes(log), UTF_8).contains("OutOfMemoryError")) {
      throw new IOException("The process ran out of memory: see " + log);
    }
    if (!survived) {
      throw ended();
    }
  }
}
