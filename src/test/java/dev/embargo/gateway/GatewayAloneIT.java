package dev.embargo.gateway;

import static dev.embargo.gateway.Clients.publish;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import dev.embargo.access.Certificates;
import dev.embargo.harness.AmqpMessage;
import dev.embargo.harness.GatewayPort;
import dev.embargo.harness.Inbox;
import dev.embargo.harness.Replica;
import dev.embargo.harness.Sandbox;
import dev.embargo.harness.Servers;
import dev.embargo.harness.Unchecked;
import dev.embargo.harness.Wait;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The gateway as a process of its own, in a 256 MB heap, with no service and no database. */
class GatewayAloneIT {
  private static final byte[] PROTOCOL = {'A', 'M', 'Q', 'P', 0, 0, 9, 1};
  private static final int MIB = 1 << 20;

  @RegisterExtension static final Sandbox sandbox = Sandbox.withoutService();

  private final GatewayPort port = new GatewayPort();
  @RegisterExtension final Clients clients = new Clients(() -> port.factory(sandbox.broker()));

  private Replica gateway;

  @BeforeEach
  void standInForTheServicesQueue() {
    gateway = port.alone(sandbox.newReplica());
    sandbox.broker().onChannel(channel -> channel.exchangeDeclare("embargo.gateway", "fanout"));
  }

  private String get(String path) {
    return gateway.api().root().get(path).asString();
  }

  @Test
  void itCountsWhatPassesAndEndsOnlyTheConnectionThatSendsNonsense() throws IOException {
    gateway.launch().awaitReady();
    Inbox redirected = sandbox.broker().inbox("embargo.gateway", "");
    Channel channel = clients.channel();

    assertThat(answerTo("GET / HTTP/1.1\r\n\r\n".getBytes(UTF_8))).isEqualTo("AMQP\0\0\11\1");
    assertThat(answerTo(PROTOCOL, new byte[] {1, 0, 0, 127, 0, 0, 0}))
        .contains("FRAME_ERROR - a frame of 2130706432 bytes is over the limit");
    AmqpMessage message = AmqpMessage.to("a").via("amq.topic");
    publish(channel, message, message, message.header("x-delay", 1));

    assertThat(redirected.awaitOne().headers()).containsKey("x-embargo-target");
    assertThat(get("/q/health/live")).contains("\"UP\"", "\"broker\":\"up\"");
    assertThat(get("/q/metrics"))
        .contains(
            "embargo_gateway_publishes_total{result=\"passed\",} 2.0",
            "embargo_gateway_publishes_total{result=\"delayed\",} 1.0",
            "embargo_gateway_failures_total 2.0");
    assertThat(gateway.log()).contains("The gateway listens on", "FRAME_ERROR");
  }

  private String answerTo(byte[]... parts) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port.number())) {
      socket.setSoTimeout((int) Wait.PATIENCE.toMillis());
      for (byte[] part : parts) {
        socket.getOutputStream().write(part);
      }
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }

  @Test
  void withoutABrokerItSaysSoToClientsAndInItsHealth() throws IOException {
    gateway.env("RABBITMQ_PORT", "" + Replica.freePort()).launch().awaitReady();

    assertThat(answerTo(PROTOCOL)).contains("cannot reach RabbitMQ");
    assertThat(get("/q/health/ready")).contains("down: 127.0.0.1");
  }

  @Test
  void aShutdownTellsClientsToReconnectAndLosesNothingThatTheyHadSent() throws IOException {
    gateway.launch().awaitReady();
    Inbox redirected = sandbox.broker().inbox("embargo.gateway", "");
    Channel channel = clients.channel().getConnection().createChannel();
    for (int i = 0; i < 2000; i++) {
      AmqpMessage.to("user." + i).via("amq.topic").header("x-delay", 1).publishOn(channel);
    }

    gateway.stop();

    Wait.until("the client to notice", () -> !channel.isOpen());
    assertThat(channel.getCloseReason()).hasMessageContainingAll("320", "shutting down");
    assertThat(redirected.await(2000)).hasSize(2000);
  }

  @Test
  void theLargestBodiesStreamThroughFromManyClientsAtOnce() throws Exception {
    gateway.launch().awaitReady();
    Inbox redirected = sandbox.broker().inbox("embargo.gateway", "large");
    byte[] body = new byte[16 * MIB];
    new Random(1).nextBytes(body);
    AmqpMessage large = AmqpMessage.to("large").via("amq.topic").body(body);
    ExecutorService threads = Executors.newCachedThreadPool();
    List<Future<?>> sent = new ArrayList<>();

    for (int i = 0; i < 20; i++) {
      Channel channel = clients.channel();
      AmqpMessage message = i == 0 ? large.header("x-delay", 1) : large;
      sent.add(threads.submit(() -> publish(channel, message)));
    }
    for (Future<?> one : sent) {
      one.get();
    }
    threads.shutdown();

    assertThat(redirected.awaitOne().body()).isEqualTo(body);
    Channel channel = clients.channel();
    String queue = channel.queueDeclare().getQueue();
    publish(channel, AmqpMessage.to(queue).via("").body(body));
    assertThat(channel.basicGet(queue, true).getBody()).isEqualTo(body);
  }

  /**
   * Its library stops reading while it is busy, and a trial's answer lies behind the deliveries.
   */
  @Test
  void aConsumerWithNoPrefetchCanDelayEverythingThatItReceives() throws IOException {
    gateway.launch().awaitReady();
    Channel channel = clients.channel();
    String sink = channel.queueDeclare("", false, true, true, Map.of("x-max-length", 0)).getQueue();
    channel.queueBind(sink, "embargo.gateway", "");
    String work = channel.queueDeclare().getQueue();
    AmqpMessage job = AmqpMessage.to(work).via("").body(new byte[4096]);
    publish(channel, Collections.nCopies(6000, job).toArray(AmqpMessage[]::new));
    AtomicInteger done = new AtomicInteger();

    channel.basicConsume(
        work,
        true,
        (tag, delivery) -> {
          AmqpMessage retry = AmqpMessage.to("retry." + done.get()).via("amq.topic");
          retry.body(new byte[8192]).header("x-delay", 1).publishOn(channel);
          done.incrementAndGet();
        },
        tag -> {});

    try {
      Wait.untilAsserted(() -> assertThat(done).hasValue(6000));
      publish(channel);
      assertThat(get("/q/metrics")).contains("{result=\"delayed\",} 6000.0");
    } finally {
      // A client that is stuck in a write could not be closed.
      gateway.kill();
    }
  }

  @Test
  void itSpeaksTlsToBothSidesAndChecksTheBrokersName(@TempDir Path folder) throws Exception {
    Certificates certificates = Certificates.in(folder);
    int brokerPort = Replica.freePort();
    Servers.erlang(
        """
        ok = rabbit_networking:start_ssl_listener({"127.0.0.1", %d},
          [{certfile, "%s"}, {keyfile, "%s"}, {verify, verify_none}], 1)\
        """
            .formatted(brokerPort, certificates.certificate(), certificates.key()));
    ConnectionFactory factory = port.factory(sandbox.broker());
    factory.setHost("localhost");
    factory.useSslProtocol(certificates.trustingContext());
    factory.enableHostnameVerification();
    gateway
        .env("EMBARGO_GATEWAY_CERTIFICATE", certificates.certificate().toString())
        .env("EMBARGO_GATEWAY_KEY", certificates.key().toString())
        .env("RABBITMQ_SSL", "true")
        .env("RABBITMQ_TRUST_STORE_PATH", certificates.authority().toString())
        .env("RABBITMQ_PORT", "" + brokerPort);
    try {
      gateway.launch().awaitReady();
      assertThatThrownBy(factory::newConnection).isInstanceOf(IOException.class);
      assertThat(get("/q/health/ready")).contains("No subject alternative names");
      gateway.kill();

      gateway.env("RABBITMQ_HOST", "localhost").launch().awaitReady();
      Inbox redirected = sandbox.broker().inbox("embargo.gateway", "");
      AmqpMessage message = AmqpMessage.to("a").via("amq.topic").body(new byte[MIB]);
      publish(clients.channel(factory), message.header("x-delay", 1));

      assertThat(redirected.awaitOne().body()).hasSize(MIB);
      assertThatThrownBy(clients::channel).hasCauseInstanceOf(IOException.class);
    } finally {
      Servers.erlang(
          "rabbit_networking:stop_tcp_listener({\"127.0.0.1\", %d})".formatted(brokerPort));
    }
  }

  /** A listener stands in for the broker, which would need far more memory than the gateway. */
  @Test
  void fiveThousandIdleConnectionsFitAndASideThatDoesNotReadHoldsTheOtherBack() throws Exception {
    List<Socket> sockets = new ArrayList<>();
    try (ServerSocket broker = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
      broker.setSoTimeout((int) Wait.PATIENCE.toMillis());
      gateway.env("RABBITMQ_PORT", "" + broker.getLocalPort()).launch().awaitReady();
      byte[] frame = Frames.bytes(Frames.body(0, 20_000));
      for (int i = 0; i < 5000; i++) {
        Socket client = new Socket(InetAddress.getLoopbackAddress(), port.number());
        sockets.add(client);
        client.getOutputStream().write(PROTOCOL);
        Socket server = broker.accept();
        sockets.add(server);
        server.getInputStream().skipNBytes(PROTOCOL.length);
        server.getOutputStream().write(frame);
        client.getInputStream().skipNBytes(frame.length);
      }
      assertThat(get("/q/metrics")).contains("embargo_gateway_connections 5000.0");

      assertHeldBack(sockets.get(0), sockets.get(1), frame);
      assertHeldBack(sockets.get(3), sockets.get(2), frame);
    } finally {
      sockets.forEach(socket -> Unchecked.run(socket::close));
    }
  }

  /** Twice the heap is written, and read only once the writer has come to a stop. */
  private static void assertHeldBack(Socket writer, Socket reader, byte[] frame) throws Exception {
    long total = 512L * MIB / frame.length * frame.length;
    AtomicLong written = new AtomicLong();
    new Thread(
            () -> {
              while (written.get() < total) {
                Unchecked.run(() -> writer.getOutputStream().write(frame));
                written.addAndGet(frame.length);
              }
            })
        .start();
    AtomicLong seen = new AtomicLong();
    Wait.until("a stop", () -> written.get() > 0 && seen.getAndSet(written.get()) == written.get());

    assertThat(written.get()).isLessThan(64L * MIB);
    reader.setSoTimeout((int) Wait.PATIENCE.toMillis());
    byte[] chunk = new byte[frame.length];
    for (long read = 0; read < total; read += chunk.length) {
      assertThat(reader.getInputStream().readNBytes(chunk, 0, chunk.length))
          .isEqualTo(chunk.length);
    }
  }
}
