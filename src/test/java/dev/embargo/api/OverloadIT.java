package dev.embargo.api;

import static dev.embargo.harness.Bytes.utf8;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.Fault;
import dev.embargo.harness.Http;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.RestMessage;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Servers;
import dev.embargo.harness.Wait;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Too many requests, and ones that stand still. The service ends if its 256 MB heap runs out. */
class OverloadIT {
  @RegisterExtension
  static final Sandbox sandbox =
      Sandbox.withService(
          replica -> replica.env("QUARKUS_DATASOURCE_JDBC_ACQUISITION_TIMEOUT", "1s"));

  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private final Http http = sandbox.http();
  private final List<Socket> stalled = new ArrayList<>();

  @AfterEach
  void hangUp() throws IOException {
    for (Socket socket : stalled) {
      socket.close();
    }
  }

  @Test
  void aFloodOfBatchesIsAnsweredAndLeavesNothingBehind() {
    byte[] valid = utf8("{\"routingKey\":\"a\",\"delay\":\"1h\",\"payload\":1}\n".repeat(10_000));
    byte[] invalid = utf8("{}\n".repeat(10_000));
    byte[] blank = utf8("{}" + " ".repeat(30 << 20));

    List<CompletableFuture<HttpResponse<Void>>> replies = new ArrayList<>();
    replies.addAll(several(5, post("/messages/batch", valid), BodyHandlers.discarding()));
    replies.addAll(several(64, post("/messages/batch", invalid), BodyHandlers.discarding()));
    replies.addAll(several(6, post("/messages/batch", blank), BodyHandlers.discarding()));

    assertThat(replies).allSatisfy(reply -> assertThat(reply.join().statusCode()).isEqualTo(200));
    String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
    String pid = Long.toString(sandbox.service().pid());
    Wait.untilAsserted(() ->
        assertThat(Servers.run(List.of(jcmd, pid, "GC.class_histogram")).lines())
            .anyMatch(line -> line.contains(RequestGate.class.getName()))
            .noneMatch(line -> line.endsWith(ItemResult.class.getName())));
  }

  @Test
  void moreStalledUploadsThanThereAreWorkersHoldUpNothing() throws IOException {
    String part = "[" + " ".repeat(0x7fff);
    for (int i = 0; i < 250; i++) {
      begin(
          "POST /api/v1/messages/batch", "Transfer-Encoding: chunked", "8000\r\n" + part + "\r\n");
    }

    http.schedule(RestMessage.to("beside").waiting().body("b".repeat(1 << 20)));

    assertReady();
    for (Socket upload : stalled) {
      assertThat(upload.getInputStream().available()).as("bytes of an answer").isZero();
    }
  }

  @Test
  void aStalledUploadIsRefusedOnceAnotherNeedsItsBytes() throws IOException {
    Socket upload =
        begin("POST /api/v1/messages/batch", "Content-Length: 60000000", " ".repeat(59_000_000));

    byte[] batch = utf8("{}" + " ".repeat(40 << 20));
    assertThat(several(1, post("/messages/batch", batch)).get(0).join().statusCode())
        .isEqualTo(200);

    assertThat(new String(upload.getInputStream().readNBytes(12), UTF_8)).endsWith("503");
  }

  @Test
  void uploadsThatShareAnHttp2ConnectionTakeTurnsWithoutStoppingEachOther() throws Exception {
    HttpClient client = HttpClient.newHttpClient();
    assertThat(client.send(request("/me").build(), BodyHandlers.discarding()).version())
        .isEqualTo(HttpClient.Version.HTTP_2);
    HttpRequest batch = post("/messages/batch", utf8("{}" + " ".repeat(30 << 20)));

    var replies = Stream.generate(() -> client.sendAsync(batch, BodyHandlers.ofString())).limit(4);

    assertThat(replies.toList().stream().map(reply -> reply.join().statusCode())).containsOnly(200);
  }

  @Test
  void stalledDownloadsHoldUpNoUploadAndAreBrokenOffOnceAnotherWaits() throws Exception {
    String body = "0123456789".repeat(1 << 20);
    String path =
        "/messages/" + http.schedule(RestMessage.to("d").waiting().body(body)) + "/payload";
    for (int i = 0; i < 16; i++) {
      Socket download = begin("GET /api/v1" + path, "Accept: */*", "");
      assertThat(new String(download.getInputStream().readNBytes(12), UTF_8)).endsWith("200");
    }

    http.schedule(RestMessage.to("beside").waiting().body("b".repeat(1 << 20)));
    String whole = HTTP.send(request(path).build(), BodyHandlers.ofString()).body();

    assertThat(whole.equals(body)).as("the body came whole").isTrue();
    assertThat(sandbox.service().log()).doesNotContain("ERROR");
  }

  @Test
  void requestsThatFillThePoolAreToldThatItIsBusyAndTheReleaseGoesOn() {
    Inbox inbox = sandbox.broker().inbox("punctual");
    String locked = http.schedule(RestMessage.to("locked").waiting());
    HttpRequest cancel = request("/messages/" + locked).DELETE().build();

    List<CompletableFuture<HttpResponse<String>>> replies;
    try (Fault stall = sandbox.database().lockTimer(locked)) {
      replies = several(30, cancel);
      sandbox.database().awaitBlockedWriter();
      sandbox.broker().publish(AmqpMessage.to("punctual").header("x-delay", 100));
      inbox.awaitOne();
      assertThat(sandbox.database().blockedWriters()).as("cancels that still wait").isPositive();
      Wait.until("a refusal", () -> replies.stream().anyMatch(CompletableFuture::isDone));
      assertReady();
    }

    assertThat(replies.stream().map(CompletableFuture::join).filter(r -> r.statusCode() == 503))
        .isNotEmpty()
        .allSatisfy(reply -> assertThat(reply.body()).contains("PostgreSQL is busy"));
    assertThat(sandbox.service().log()).doesNotContain("PostgreSQL is unavailable");
  }

  @Test
  void aStatementThatIsCancelledAsAtItsTimeOutIsNoOutage() {
    String locked = http.schedule(RestMessage.to("locked").waiting());

    try (Fault stall = sandbox.database().lockTimer(locked)) {
      var reply = several(1, request("/messages/" + locked).DELETE().build()).get(0);
      sandbox.database().awaitBlockedWriter();
      sandbox
          .database()
          .execute(
              "select pg_cancel_backend(pid) from pg_stat_activity"
                  + " where datname = current_database() and wait_event_type = 'Lock'");

      assertThat(reply.join().statusCode()).isEqualTo(503);
      assertThat(reply.join().body()).contains("PostgreSQL is busy");
    }
    assertThat(sandbox.service().log()).doesNotContain("PostgreSQL is unavailable");
  }

  @Test
  void keyedPostsThatWaitForAReleaseHoldUpNoOtherPost() {
    String locked = http.schedule(RestMessage.to("waits").key("waits").waiting());
    byte[] correction = utf8("{\"routingKey\":\"waits\",\"key\":\"waits\",\"payload\":2}");

    List<CompletableFuture<HttpResponse<String>>> replies;
    try (Fault round = sandbox.database().lockTimer(locked)) {
      replies = several(20, post("/messages", correction));
      sandbox.database().awaitBlockedWriter();
      http.schedule(RestMessage.to("beside").waiting());
      http.schedule(RestMessage.to("beside").key("another").waiting());
      assertThat(replies).noneMatch(CompletableFuture::isDone);
    }

    assertThat(replies.stream().map(reply -> reply.join().statusCode())).containsOnly(201);
    assertThat(http.state(locked)).isEqualTo("replaced");
  }

  @Test
  void keyedBatchesWaitForTheirLockWithoutAConnection() {
    String locked = http.schedule(RestMessage.to("turns").key("turns").waiting());
    byte[] batch = utf8("{\"routingKey\":\"turns\",\"key\":\"turns\",\"payload\":2}");

    List<CompletableFuture<HttpResponse<String>>> replies;
    try (Fault round = sandbox.database().lockTimer(locked)) {
      replies = several(32, post("/messages/batch", batch));
      sandbox.database().awaitBlockedWriter();
      // For longer than a request may wait for a connection.
      Wait.untilPast(Wait.inSeconds(1.3));
      http.schedule(RestMessage.to("beside").waiting());
      assertThat(sandbox.database().blockedWriters()).isOne();
    }

    assertThat(replies.stream().map(reply -> reply.join().statusCode())).containsOnly(200);
  }

  private static void assertReady() {
    assertThat(sandbox.api().root().get("/q/health/ready").statusCode()).isEqualTo(200);
  }

  /** Sends the beginning of a request, and reads nothing. */
  private Socket begin(String requestLine, String header, String body) throws IOException {
    Socket socket = new Socket();
    stalled.add(socket);
    socket.setReceiveBufferSize(4096);
    socket.setSoTimeout((int) Wait.PATIENCE.toMillis());
    int port = URI.create(sandbox.service().url()).getPort();
    socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
    String head = requestLine + " HTTP/1.1\r\nHost: localhost\r\n" + header + "\r\n\r\n";
    socket.getOutputStream().write(utf8(head + body));
    return socket;
  }

  private static HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create(sandbox.service().url() + "/api/v1" + path))
        .timeout(Wait.PATIENCE);
  }

  private static HttpRequest post(String path, byte[] body) {
    return request(path)
        .POST(
            BodyPublishers.fromPublisher(
                BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(body)), body.length))
        .build();
  }

  private static List<CompletableFuture<HttpResponse<String>>> several(
      int count, HttpRequest call) {
    return several(count, call, BodyHandlers.ofString());
  }

  private static <T> List<CompletableFuture<HttpResponse<T>>> several(
      int count, HttpRequest call, HttpResponse.BodyHandler<T> reader) {
    return Stream.generate(() -> HTTP.sendAsync(call, reader)).limit(count).toList();
  }
}
