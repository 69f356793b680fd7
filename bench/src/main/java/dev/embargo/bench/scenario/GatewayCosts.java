package dev.embargo.bench.scenario;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import dev.embargo.bench.load.Load;
import dev.embargo.bench.load.Producer;
import dev.embargo.bench.load.Receiver;
import dev.embargo.bench.load.Shape;
import dev.embargo.bench.load.Time;
import dev.embargo.bench.report.Figure;
import dev.embargo.bench.rig.Cpu;
import dev.embargo.bench.rig.Servers;
import dev.embargo.bench.scenario.Bursts.Phase;
import dev.embargo.bench.system.Embargo;
import dev.embargo.bench.system.Way;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** What the gateway costs, each time beside the same load without it. */
record GatewayCosts(Embargo embargo, Trials trials) {
  private static final int ORDINARY = 100_000;
  private static final int DELAYED = 60_000;
  private static final int SINGLES = 2_000;
  private static final double LEAST_SHARE = 0.85;
  private static final Figure ADDED =
      Figure.millis("Gateway: added from publish to arrival, median").atMost(0.5);

  static Map<String, String> settings() {
    return Map.of("EMBARGO_GATEWAY_SECRET", UUID.randomUUID().toString());
  }

  void measure() throws Exception {
    ConnectionFactory direct = Servers.broker();
    ConnectionFactory through = Servers.broker();
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      through.setPort(free.getLocalPort());
    }
    Way delayed =
        new Way(
            "gateway",
            load -> {
              try (Producer producer = new Producer(through, embargo.outbound(), false)) {
                producer.flood(load);
              }
            });
    Shape perUser = Shape.routed("users", DELAYED);
    try (AutoCloseable gateway = embargo.gateway(through.getPort())) {
      // A first turn is not reported if the compiler is to warm up.
      for (int turn = trials.effort().warmUp() ? -1 : 0; turn < trials.effort().repeats(); turn++) {
        boolean counts = turn >= 0;
        compare("ordinary traffic against direct", counts, ordinary(direct), ordinary(through));
        double without = medianMillis(direct);
        double with = medianMillis(through);
        if (counts) {
          trials.report(ADDED, with - without, "%.3f against %.3f".formatted(with, without));
        }
        compare(
            "delayed against AMQP intake",
            counts,
            intake(embargo.amqp(), Shape.PLAIN),
            intake(delayed, Shape.PLAIN));
        compare(
            "delayed against AMQP intake, a routing key each",
            counts,
            intake(embargo.amqp(), perUser),
            intake(delayed, perUser));
      }
    }
  }

  private void compare(String name, boolean counts, Phase without, Phase with) {
    if (counts) {
      trials.report(
          new Figure("Gateway: " + name, "x").atLeast(LEAST_SHARE),
          with.rate() / without.rate(),
          with.detail() + "; against " + without.detail());
    }
  }

  /**
   * Its messages have a delay that is spent, so the gateway reads their headers and passes them.
   */
  private Phase ordinary(ConnectionFactory address) throws Exception {
    Load load = Load.burst(Shape.PLAIN, trials.effort().of(ORDINARY), Time.millis());
    try (Receiver receiver = new Receiver(address, "amq.topic", load);
        Producer producer = new Producer(address, "amq.topic", true)) {
      Cpu cpu = new Cpu(embargo.pid());
      long began = Time.micros();
      producer.flood(load);
      receiver.await(load.count());
      Phase phase = new Phase(load.count(), Time.secondsSince(began), cpu.used());
      receiver.verify(load.count());
      return phase;
    }
  }

  private Phase intake(Way way, Shape shape) throws Exception {
    try (var burst = trials.bursts().store(way, shape, trials.effort().of(DELAYED))) {
      burst.finish();
      return burst.intake();
    }
  }

  private double medianMillis(ConnectionFactory address) throws Exception {
    long[] nanos = new long[trials.effort().of(SINGLES)];
    BlockingQueue<Long> arrivals = new LinkedBlockingQueue<>();
    AMQP.BasicProperties properties =
        new AMQP.BasicProperties.Builder().headers(Map.of("kind", "ordinary")).build();
    try (Connection consuming = address.newConnection();
        Connection producing = address.newConnection()) {
      Channel consumer = consuming.createChannel();
      Channel producer = producing.createChannel();
      String queue = consumer.queueDeclare().getQueue();
      consumer.basicConsume(queue, true, (tag, one) -> arrivals.add(System.nanoTime()), tag -> {});
      for (int i = 0; i < nanos.length; i++) {
        Time.sleepUntil(Time.millis() + 1);
        long sent = System.nanoTime();
        producer.basicPublish("", queue, properties, new byte[Shape.PLAIN.bytes()]);
        nanos[i] = Objects.requireNonNull(arrivals.poll(1, TimeUnit.MINUTES), "an arrival") - sent;
      }
    }
    Arrays.sort(nanos);
    return nanos[nanos.length / 2] / 1e6;
  }
}
