package dev.embargo.harness;

import static dev.embargo.harness.Servers.setting;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/** One process of the packaged service. It keeps its port and its log across restarts. */
public final class Replica {
  static List<String> command(String option) {
    return List.of(
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "-Xmx256m",
        "-XX:+ExitOnOutOfMemoryError",
        // A test's process is too short-lived for the optimising compiler to pay for itself.
        "-XX:TieredStopAtLevel=1",
        "-XX:+UseSerialGC",
        option,
        // What the packaged launcher sets.
        "-Djava.util.logging.manager=org.jboss.logmanager.LogManager",
        "--add-opens=java.base/java.lang=ALL-UNNAMED",
        "--add-opens=java.base/java.nio=ALL-UNNAMED",
        "-cp",
        ClassArchive.classPath(),
        "dev.embargo.start.Main");
  }

  /** A replica that has not started yet does not hold its port. */
  private static final Set<Integer> PORTS_GIVEN_OUT = ConcurrentHashMap.newKeySet();

  static {
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> ProcessHandle.current().children().forEach(ProcessHandle::destroyForcibly)));
  }

  private final Map<String, String> environment = new HashMap<>();
  private final int port = freePort();
  private final Path log;
  private final Database database;
  private final Broker broker;
  private TcpProxy databaseLink;
  private TcpProxy brokerLink;
  private Process process;
  private List<String> command;
  private Path folder = Path.of(".");

  public Replica(String name, Database database, Broker broker) {
    this.log = Path.of("target", "it-logs", name + ".log");
    this.database = database;
    this.broker = broker;
    Unchecked.run(() -> Files.createDirectories(log.getParent()));
    Unchecked.run(() -> Files.writeString(log, ""));
    List.of(
            "QUARKUS_DATASOURCE_USERNAME",
            "QUARKUS_DATASOURCE_PASSWORD",
            "RABBITMQ_HOST",
            "RABBITMQ_PORT",
            "RABBITMQ_USERNAME",
            "RABBITMQ_PASSWORD")
        .forEach(inherited -> env(inherited, setting(inherited)));
    env("QUARKUS_DATASOURCE_JDBC_URL", database.url());
    env("RABBITMQ_VIRTUAL_HOST", broker.virtualHost());
    env("QUARKUS_HTTP_HOST", "127.0.0.1");
    env("QUARKUS_HTTP_PORT", Integer.toString(port));
    env("EMBARGO_AUTH", "none");
    env("LC_ALL", "C.UTF-8");
  }

  /** Sets a variable for the next start. The process inherits none. */
  public Replica env(String name, String value) {
    environment.put(name, value);
    return this;
  }

  public Replica without(String name) {
    environment.remove(name);
    return this;
  }

  /** Turns the login on, and adds a token whose secret is {@link #secretOf} its name. */
  public Replica withToken(String name, String role) {
    String token = "EMBARGO_TOKENS_" + name.toUpperCase(Locale.ROOT);
    return without("EMBARGO_AUTH")
        .env(token + "_SECRET", secretOf(name))
        .env(token + "_ROLE", role);
  }

  public static String secretOf(String token) {
    return "secret-of-a-test-" + token;
  }

  /** Makes it reach its servers by {@link #databaseLink} and {@link #brokerLink}. */
  public Replica behindProxies() {
    databaseLink = new TcpProxy(Database.port());
    brokerLink = new TcpProxy(Broker.port());
    return env("QUARKUS_DATASOURCE_JDBC_URL", database.urlThrough(databaseLink))
        .env("RABBITMQ_PORT", Integer.toString(brokerLink.port()));
  }

  public Replica launchedBy(List<String> otherCommand, Path otherFolder) {
    command = otherCommand;
    folder = otherFolder;
    return this;
  }

  /** Gives it a wall clock that is ahead by so much, or behind if negative. */
  public Replica withClockOff(Duration skew) {
    return env("LD_PRELOAD", setting("FAKETIME_LIBRARY"))
        .env("FAKETIME", "%+d".formatted(skew.toSeconds()))
        .env("FAKETIME_DONT_FAKE_MONOTONIC", "1")
        // With the jars' times changed too, the JVM would refuse its class archive.
        .env("NO_FAKE_STAT", "1")
        // With this work-around of the library's on, every timed wait in a JVM returns at once.
        .env("FAKETIME_FORCE_MONOTONIC_FIX", "0");
  }

  public TcpProxy databaseLink() {
    return databaseLink;
  }

  public TcpProxy brokerLink() {
    return brokerLink;
  }

  /** Returns once it is ready and the intake queue is being read. */
  public Replica start() {
    launch().awaitReady();
    broker.awaitConsumer(Broker.INTAKE);
    return this;
  }

  /** Starts the process and waits for nothing. */
  public Replica launch() {
    if (isRunning()) {
      throw new IllegalStateException("already running");
    }
    ProcessBuilder builder =
        new ProcessBuilder(command != null ? command : command(ClassArchive.option()))
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
    builder.environment().clear();
    builder.environment().putAll(environment);
    process = Unchecked.get(builder::start);
    return this;
  }

  public Replica awaitReady() {
    Wait.until("readiness; see " + log, this::isReady);
    return this;
  }

  /** Waits for the process to end, and returns its exit code. */
  public int awaitExit() {
    if (!Unchecked.get(() -> process.waitFor(Wait.PATIENCE.toSeconds(), SECONDS))) {
      throw new AssertionError("The service has not ended; see " + log);
    }
    return process.exitValue();
  }

  /** SIGTERM. */
  public void stop() {
    process.destroy();
    awaitExit();
  }

  /** SIGKILL. */
  public void kill() {
    process.destroyForcibly();
    awaitExit();
  }

  /** SIGSTOP, then SIGCONT when the block ends. */
  public Fault freeze() {
    signal("STOP");
    return () -> signal("CONT");
  }

  public boolean isRunning() {
    return process != null && process.isAlive();
  }

  public long pid() {
    return process.pid();
  }

  public String url() {
    return "http://127.0.0.1:" + port;
  }

  public Api api() {
    return new Api(url());
  }

  public String log() {
    return new String(Unchecked.get(() -> Files.readAllBytes(log)), UTF_8);
  }

  public void discard() {
    if (isRunning()) {
      kill();
    }
    if (databaseLink != null) {
      databaseLink.close();
      brokerLink.close();
    }
  }

  private void signal(String name) {
    if (isRunning()) {
      Servers.run(List.of("kill", "-" + name, Long.toString(pid())));
    }
  }

  private boolean isReady() {
    if (!isRunning()) {
      throw new IllegalStateException("The service ended:\n" + log());
    }
    try {
      var probe =
          (HttpURLConnection) URI.create(url() + "/q/health/ready").toURL().openConnection();
      probe.setReadTimeout(10_000);
      int status = probe.getResponseCode();
      probe.disconnect();
      return status == 200;
    } catch (IOException notListeningYet) {
      return false;
    }
  }

  // Below the range of outgoing connections, one of which could take the port during a restart.
  public static int freePort() {
    int candidate = ThreadLocalRandom.current().nextInt(20_000, 32_000);
    try (ServerSocket socket = new ServerSocket(candidate, 1, InetAddress.getLoopbackAddress())) {
      return PORTS_GIVEN_OUT.add(candidate) ? socket.getLocalPort() : freePort();
    } catch (IOException taken) {
      return freePort();
    }
  }
}
