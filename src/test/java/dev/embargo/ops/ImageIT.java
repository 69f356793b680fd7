package dev.embargo.ops;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.abort;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Broker;
import dev.embargo.harness.Database;
import dev.embargo.harness.Fault;
import dev.embargo.harness.Http;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Replica;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Wait;
import java.io.File;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the image and the trial overlay would run, without a container. */
class ImageIT {
  private static final String TOKEN = Replica.secretOf("admin");
  private static final int USUAL_OTLP_PORT = 4317;
  private static final int ENDED_BY_SIGTERM = 143;

  @RegisterExtension static final Sandbox sandbox = Sandbox.withoutService();

  private static Image image;

  @BeforeAll
  static void build() {
    image = new Image(Path.of(System.getProperty("java.home")));
  }

  @AfterAll
  static void remove() {
    if (image != null) {
      image.close();
    }
  }

  private static Replica startPod() throws IOException {
    Replica pod = sandbox.newReplica().launchedBy(image.command(), image.folder);
    Properties settings = new Properties();
    settings.load(Files.newBufferedReader(Path.of("k8s/base/settings.env")));
    settings.load(Files.newBufferedReader(Path.of("k8s/trial/settings.env")));
    // Only the addresses differ here.
    assertThat(settings.remove("QUARKUS_DATASOURCE_JDBC_URL")).isNotNull();
    assertThat(settings.remove("RABBITMQ_HOST")).isNotNull();
    image.environment.forEach(pod::env);
    settings.stringPropertyNames().forEach(name -> pod.env(name, settings.getProperty(name)));
    return pod.without("EMBARGO_AUTH").env("EMBARGO_TOKENS_ADMIN_SECRET", TOKEN).start();
  }

  @Test
  void itAnswersTheProbesDeliversForTheTokenAndSendsNoTraceUnasked() throws IOException {
    JsonNode deployment = new YAMLMapper().readTree(new File("k8s/base/deployment.yaml"));
    assertThat(deployment.findValuesAsText("runAsUser")).containsExactly(image.user());
    try (ServerSocket collector = listenAsACollector()) {
      Replica pod = startPod();
      Http http = new Http(pod.url());
      RestMessage hello = RestMessage.to("demo.hello").body("hello");

      assertThat(deployment.findValues("httpGet"))
          .hasSize(3)
          .allSatisfy(
              probe -> pod.api().root().get(probe.get("path").asText()).then().statusCode(200));
      http.post("/messages", hello).expect(401);
      http.with(TOKEN)
          .send(
              "POST",
              "/messages",
              hello,
              "traceparent",
              "00-" + "a".repeat(32) + "-" + "b".repeat(16) + "-01")
          .expect(201);
      Wait.untilAsserted(() -> {
        assertThat(pod.log()).contains("Demo queue received demo.hello\n");
        assertThat(Scrape.of(pod.api()).value("embargo_lateness_seconds_count")).isOne();
      });
      assertThat(Scrape.of(pod.api()).series().keySet())
          .anyMatch(series -> series.matches("jvm_info.*version=\"25.*"));

      // Stopping would flush any span that was waiting.
      pod.stop();
      collector.setSoTimeout(1);
      assertThatThrownBy(collector::accept).isInstanceOf(SocketTimeoutException.class);
      // The JVM begins its own warnings so, as for a call that JDK 25 restricts.
      assertThat(pod.log()).doesNotContain("WARNING: ", "ERROR", "denied");
    }
  }

  private static ServerSocket listenAsACollector() throws IOException {
    try {
      return new ServerSocket(USUAL_OTLP_PORT, 8, InetAddress.getLoopbackAddress());
    } catch (BindException taken) {
      return abort("Another program has port " + USUAL_OTLP_PORT);
    }
  }

  @Test
  void sigtermLetsTheRequestTheBatchAndTheRoundInHandFinish() throws IOException {
    Database database = sandbox.database();
    Inbox inbox = sandbox.broker().inbox("leaving");
    Replica pod = startPod();
    Http http = new Http(pod.url(), TOKEN);
    // Loads the classes now, since the service gives a blocked statement only so long.
    http.schedule(RestMessage.to("later").waiting());
    CompletableFuture<String> request;

    try (Fault roundCannotCommit = database.blockWrites("outcome")) {
      sandbox.broker().publish(AmqpMessage.to("leaving").id("round"));
      inbox.await("round");
      try (Fault batchesCannotCommit = database.blockWrites("scheduled_message")) {
        sandbox.broker().publish(AmqpMessage.to("later").id("batch").header("x-delay", "1h"));
        request =
            CompletableFuture.supplyAsync(
                () -> http.schedule(RestMessage.to("later").id("request").waiting()));
        Wait.until("both writes to wait", () -> blockedCopies(database) == 2);

        ProcessHandle.of(pod.pid()).orElseThrow().destroy();
        Wait.until("the shutdown to begin", () -> pod.log().contains("Waiting for HTTP requests"));
      }
      assertThat(request.join()).isNotEmpty();
      Wait.until(
          "the intake to stop",
          () -> sandbox.broker().queue(Broker.INTAKE).orElseThrow().getConsumerCount() == 0);
      assertThat(pod.isRunning()).isTrue();
    }

    assertThat(pod.awaitExit()).isEqualTo(ENDED_BY_SIGTERM);
    assertThat(database.column("SELECT message_id || ' ' || state FROM message_record"))
        .containsAll(List.of("round delivered", "batch scheduled", "request scheduled"));
    assertThat(sandbox.broker().queue(Broker.INTAKE).orElseThrow().getMessageCount()).isZero();
  }

  private static long blockedCopies(Database database) {
    return database.number(
        """
        SELECT count(*) FROM pg_stat_activity
        WHERE datname = current_database() AND wait_event_type = 'Lock'
          AND query LIKE 'copy scheduled_message%'
        """);
  }
}
