package dev.embargo.bench.system;

import dev.embargo.bench.load.Http;
import dev.embargo.bench.load.Time;
import dev.embargo.bench.rig.Jvm;
import dev.embargo.bench.rig.Servers;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** One process of the packaged service, on its defaults in a heap of 256 MB. */
public final class Replica implements AutoCloseable {
  // The one place that knows how the benchmark logs in.
  private static final String TOKEN = UUID.randomUUID().toString();
  private static final Map<String, String> LOGIN_SETTINGS =
      Map.of("EMBARGO_TOKENS_BENCH_SECRET", TOKEN, "EMBARGO_TOKENS_BENCH_ROLE", "operator");
  private static final String LOGIN_HEADERS = "Authorization: Bearer " + TOKEN + "\r\n";

  private final Jvm jvm;
  private final int port;
  private final double startSeconds;

  /** Returns once it is ready. */
  Replica(Path jar, List<String> flags, Map<String, String> settings, Path log) throws Exception {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    Map<String, String> environment = new HashMap<>(settings);
    environment.putAll(LOGIN_SETTINGS);
    environment.putIfAbsent("QUARKUS_DATASOURCE_JDBC_URL", Servers.jdbcUrl(Servers.DATABASE));
    environment.put("QUARKUS_HTTP_HOST", InetAddress.getLoopbackAddress().getHostAddress());
    environment.put("QUARKUS_HTTP_PORT", String.valueOf(port));
    List<String> arguments = new ArrayList<>(List.of("-Xmx256m"));
    arguments.addAll(flags);
    arguments.addAll(List.of("-jar", jar.toString()));
    long began = Time.micros();
    jvm = new Jvm(arguments, environment, log, false);
    try {
      Time.awaitCount("replicas ready; see " + log, 1, () -> isReady() ? 1L : 0L);
    } catch (IllegalStateException neverReady) {
      jvm.close();
      throw neverReady;
    }
    startSeconds = Time.secondsSince(began);
  }

  private boolean isReady() throws IOException {
    try (Http http = connect()) {
      http.call("GET", "/q/health/ready", "");
      return true;
    } catch (IOException notYet) {
      if (!jvm.process().isAlive()) {
        throw jvm.ended();
      }
      return false;
    }
  }

  Http connect() throws IOException {
    return new Http(port, LOGIN_HEADERS);
  }

  Map<String, String> commandEnvironment() {
    return Map.of("EMBARGO_URL", "http://localhost:" + port, "EMBARGO_TOKEN", TOKEN);
  }

  double startSeconds() {
    return startSeconds;
  }

  long pid() {
    return jvm.process().pid();
  }

  @Override
  public void close() throws IOException {
    jvm.close();
  }
}
