package dev.embargo.bench.scenario;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.embargo.bench.load.Http;
import dev.embargo.bench.load.Shape;
import dev.embargo.bench.load.Time;
import dev.embargo.bench.report.Figure;
import dev.embargo.bench.system.Embargo;
import dev.embargo.bench.system.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/** Exports mixed messages with the command line, imports them into an empty store, and compares. */
final class RoundTrip {
  private static final int MESSAGES = 1_000_000;
  private static final int BATCH = 1_000;
  private static final int ROUTING_KEYS = 8;
  private static final double LEAST_SHARE_OF_BATCH_INTAKE = 0.5;
  private static final String QUEUE = "bench.round-trip";

  private final Path command;
  private final Path file;
  private double batchRate;
  private Map<String, Long> delivered = Map.of();

  RoundTrip(Path project, Path logs) {
    this.command = project.resolve("target/quarkus-app/embargo");
    this.file = logs.resolve("export.jsonl");
  }

  void export(Embargo embargo, Trials trials) throws Exception {
    int count = trials.effort().of(MESSAGES);
    trials.warmUp(embargo.batches(), Kind.EMBARGO.burst());
    try (Bursts.Burst burst =
        trials
            .bursts()
            .store(embargo.batches(), Shape.PLAIN, trials.effort().of(Kind.EMBARGO.burst()))) {
      burst.finish();
      batchRate = burst.intake().rate();
    }
    Bystanders bystanders = new Bystanders(embargo, trials);
    bystanders.measureQuiet();
    fill(embargo, count);
    // The others must not get into the file, so their lateness is measured in a run of its own.
    besideOthers(embargo, trials, bystanders, "Export", "export", "--dry-run");
    report(trials, "Export", count / run(embargo, "export", "--output", file.toString()));
    delivered = deliveries(embargo, count);
  }

  void importAndCompare(Embargo embargo, Trials trials) throws Exception {
    int count = trials.effort().of(MESSAGES);
    try {
      // The first lines come before the others do, since only a store that is new keeps the ids.
      try (Stream<String> lines = Files.lines(file);
          Http http = embargo.connect()) {
        http.call(
            "POST",
            Embargo.API + "/import",
            String.join("\n", lines.limit(ROUTING_KEYS + 2).toList()));
      }
      Bystanders bystanders = new Bystanders(embargo, trials);
      bystanders.measureQuiet();
      report(
          trials,
          "Import",
          count / besideOthers(embargo, trials, bystanders, "Import", "import", file.toString()));
    } finally {
      Files.deleteIfExists(file);
    }
    if (!deliveries(embargo, count).equals(delivered)) {
      throw new IllegalStateException("The imported messages were not delivered as the exported");
    }
  }

  private void report(Trials trials, String what, double rate) {
    trials.report(
        new Figure(what + " of mixed messages, against REST batch intake", "x")
            .atLeast(LEAST_SHARE_OF_BATCH_INTAKE),
        rate / batchRate,
        "%,.0f /s against %,.0f /s".formatted(rate, batchRate));
  }

  private double besideOthers(
      Embargo embargo, Trials trials, Bystanders bystanders, String what, String... arguments)
      throws Exception {
    long from = trials.soon();
    try (Others others = new Others(embargo, Others.SHAPE, from)) {
      double seconds = run(embargo, arguments);
      bystanders.report(what, others.until(Math.max(from, Time.millis())));
      return seconds;
    }
  }

  /** Returns the seconds that it took, with its start. Its heap is far smaller than the file. */
  private double run(Embargo embargo, String... arguments) throws Exception {
    List<String> words = new ArrayList<>(List.of(command.toString()));
    words.addAll(List.of(arguments));
    ProcessBuilder builder = new ProcessBuilder(words).redirectErrorStream(true);
    builder.environment().putAll(embargo.commandEnvironment());
    builder.environment().put("EMBARGO_JAVA_OPTIONS", "-Xmx96m");
    long began = Time.micros();
    Process process = builder.start();
    String said = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0) {
      throw new IOException(words + " failed: " + said.substring(0, Math.min(said.length(), 500)));
    }
    return Time.secondsSince(began);
  }

  /** All are due, and a pause holds them. */
  private static void fill(Embargo embargo, int count) throws IOException {
    try (Http http = embargo.connect()) {
      setPaused(http, true);
      for (int from = 0; from < count; from += BATCH) {
        StringBuilder lines = new StringBuilder();
        for (int index = from; index < Math.min(count, from + BATCH); index++) {
          lines.append(request(index)).append('\n');
        }
        if (http.call("POST", Embargo.API + "/messages/batch", lines.toString())
            .contains("\"problem\"")) {
          throw new IOException("Not all of a batch was created");
        }
      }
    }
  }

  private static String request(int index) {
    String text = "Grüße " + Integer.toHexString(index).repeat(index % 100 == 0 ? 800 : 20);
    String more =
        switch (index % 10) {
          case 0 -> "'key':'key-" + index + "','version':3,'payloadText':'" + text + "'";
          case 1 -> "'visibleTo':'2099-01-01T00:00:00Z','payloadText':'" + text + "'";
          case 2, 3 ->
              "'headers':{'n':"
                  + index
                  + ",'f':1.5,'t':{'l':[true,'x']}},'payload':{'text':'"
                  + text
                  + "'}";
          case 4, 5 ->
              "'payloadBase64':'" + Base64.getEncoder().encodeToString(text.getBytes(UTF_16)) + "'";
          default -> "'messageId':'m-" + index + "','payloadText':'" + text + "'";
        };
    return ("{'routingKey':'trip."
            + index % ROUTING_KEYS
            + "','tenant':'t"
            + index % 3
            + "','delay':1,"
            + more
            + "}")
        .replace('\'', '"');
  }

  private static void setPaused(Http http, boolean paused) throws IOException {
    for (int key = 0; key < ROUTING_KEYS; key++) {
      http.call(
          "PUT",
          Embargo.API + "/destinations?routingKey=trip." + key,
          "{\"paused\":" + paused + "}");
    }
  }

  /** For each routing key, a digest of all its properties, headers and bodies in their order. */
  private static Map<String, Long> deliveries(Embargo embargo, int count) throws Exception {
    Map<String, Long> digests = new ConcurrentHashMap<>();
    AtomicLong arrived = new AtomicLong();
    try (Connection connection = embargo.broker().newConnection();
        Http http = embargo.connect()) {
      Channel channel = connection.createChannel();
      channel.queueDeclare(QUEUE, false, true, true, null);
      channel.queueBind(QUEUE, "embargo.outbound", "trip.*");
      channel.basicConsume(
          QUEUE,
          true,
          (tag, delivery) -> {
            // The time that is left of a window differs from one release to the next.
            AMQP.BasicProperties properties =
                delivery.getProperties().builder().expiration(null).build();
            CRC32C checksum = new CRC32C();
            checksum.update(properties.toFrame(0, 0).getPayload());
            checksum.update(delivery.getBody());
            digests.merge(
                delivery.getEnvelope().getRoutingKey(),
                checksum.getValue(),
                (before, next) -> before * 31 + next);
            arrived.incrementAndGet();
          },
          tag -> {});
      setPaused(http, false);
      Time.awaitCount("deliveries", count, arrived::get);
      embargo.settle();
    }
    return digests;
  }
}
