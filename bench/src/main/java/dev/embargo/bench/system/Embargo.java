package dev.embargo.bench.system;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.bench.load.Http;
import dev.embargo.bench.load.Load;
import dev.embargo.bench.load.Messages;
import dev.embargo.bench.load.Shape;
import dev.embargo.bench.load.Time;
import dev.embargo.bench.rig.Cpu;
import dev.embargo.bench.rig.Jvm;
import dev.embargo.bench.rig.Servers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/** The service on a new database, seen only through its broker topology and its HTTP API. */
public final class Embargo extends Contender {
  public static final String API = "/api/v1";

  private static final int BATCH = 1_000;
  private static final int BATCH_CLIENTS = 4;
  private static final int SINGLE_CLIENTS = 64;

  private final Path jar;
  private final Path logs;
  private final Map<String, String> settings;
  private Replica replica;
  private long waiting;

  /** The name tells its log from those of the other instances in a run. */
  public Embargo(Path jar, Map<String, String> settings, Path logs, String name) throws Exception {
    super(Kind.EMBARGO);
    this.jar = jar;
    this.logs = logs;
    this.settings = settings;
    Servers.recreate(Servers.DATABASE);
    Servers.onBroker(
        Servers.broker(),
        channel -> {
          channel.queueDelete("embargo.intake");
          channel.queueDelete("embargo.gateway");
          channel.queueDelete("embargo.source.bench");
        });
    replica =
        new Replica(
            jar, Jvm.flags("BENCH_JAVA_OPTS"), settings, logs.resolve("embargo-" + name + ".log"));
  }

  /** Starts it again on the same database, with other settings. */
  public void restart(Map<String, String> changed) throws Exception {
    replica.close();
    replica =
        new Replica(
            jar, Jvm.flags("BENCH_JAVA_OPTS"), changed, logs.resolve("embargo-restarted.log"));
  }

  /** What the command line needs to reach it. */
  public Map<String, String> commandEnvironment() {
    return replica.commandEnvironment();
  }

  public Http connect() throws IOException {
    return replica.connect();
  }

  /** Times a second process, which leaves the first one warm for the measurements that follow. */
  public double secondsToStart() throws Exception {
    try (Replica second =
        new Replica(jar, List.of(), settings, logs.resolve("embargo-second.log"))) {
      return second.startSeconds();
    }
  }

  /** Starts a further replica on the same database. */
  public AutoCloseable another(String name) throws Exception {
    return new Replica(jar, List.of(), settings, logs.resolve("embargo-" + name + ".log"));
  }

  /** Starts a gateway as a process of its own. */
  public AutoCloseable gateway(int port) throws Exception {
    Map<String, String> alone = new HashMap<>(settings);
    alone.put("EMBARGO_GATEWAY_ALONE", "true");
    alone.put("EMBARGO_GATEWAY_HOST", "127.0.0.1");
    alone.put("EMBARGO_GATEWAY_PORT", Integer.toString(port));
    return new Replica(jar, Jvm.flags("BENCH_GATEWAY_OPTS"), alone, logs.resolve("gateway.log"));
  }

  public Way batches() {
    return new Way("batches", load -> post(load, BATCH_CLIENTS, BATCH));
  }

  public Way singles() {
    return new Way("singles", load -> post(load, SINGLE_CLIENTS, 1));
  }

  private void post(Load load, int clients, int size) throws Exception {
    Messages messages = new Messages(load);
    AtomicInteger next = new AtomicInteger();
    Callable<Boolean> client =
        () -> {
          try (Http http = connect()) {
            StringBuilder json = new StringBuilder();
            for (int from = next.getAndAdd(size);
                from < load.count();
                from = next.getAndAdd(size)) {
              json.setLength(0);
              if (size == 1) {
                http.call("POST", API + "/messages", messages.appendJson(json, from).toString());
              } else {
                postBatch(http, messages, from, Math.min(from + size, load.count()));
              }
            }
          }
          return true;
        };
    ExecutorService threads = Executors.newFixedThreadPool(clients);
    try {
      for (Future<Boolean> done : threads.invokeAll(Collections.nCopies(clients, client))) {
        done.get();
      }
    } finally {
      threads.shutdownNow();
    }
  }

  private static void postBatch(Http http, Messages messages, int from, int to) throws IOException {
    String reply = http.call("POST", API + "/messages/batch", messages.batchJson(from, to));
    int at = -1;
    for (int index = from; index < to; index++) {
      at = reply.indexOf("\"status\":201", at + 1);
      if (at < 0) {
        throw new IOException(
            "Not all of a batch was created: " + reply.substring(0, Math.min(reply.length(), 500)));
      }
    }
  }

  /** Adds messages that stay for the rest of the run, until this many are waiting. */
  public void fillTo(int size) throws Exception {
    while (waiting < size) {
      int step = (int) Math.min(size - waiting, 1_000_000);
      Cpu cpu = new Cpu(pid());
      double seconds = takeIn(batches(), Load.waiting(Shape.routed("waiting", 100), step));
      waiting += step;
      System.out.printf(
          "  %,d waiting, filled at %,.0f /s; %s%n", waiting, step / seconds, cpu.used());
    }
    Servers.execute(Servers.DATABASE, "vacuum analyze", "checkpoint");
  }

  public long count(String state) throws IOException {
    return counts().path(state).asLong();
  }

  /** Counts the records in every state. */
  @Override
  public long stored() throws IOException {
    long sum = 0;
    for (JsonNode count : counts()) {
      sum += count.asLong();
    }
    return sum;
  }

  private JsonNode counts() throws IOException {
    try (Http http = connect()) {
      return http.json("GET", API + "/stats", "").required("counts");
    }
  }

  /** Tells it of messages besides the fill that are meant to stay scheduled, or no longer are. */
  public void expectWaiting(long more) {
    waiting += more;
  }

  public long unexpectedlyWaiting() throws IOException {
    return count("scheduled") - waiting;
  }

  @Override
  public void settle() throws Exception {
    Time.awaitCount("(waiting less scheduled)", 0, () -> -unexpectedlyWaiting());
    if (unexpectedlyWaiting() != 0) {
      throw new IllegalStateException("Messages left that were not due");
    }
  }

  @Override
  public long pid() {
    return replica.pid();
  }

  @Override
  public void close() throws IOException {
    replica.close();
  }
}
