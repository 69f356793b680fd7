package dev.embargo.bench.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.Delivery;
import com.zaxxer.hikari.HikariDataSource;
import dev.embargo.bench.load.ConfirmedChannel;
import dev.embargo.bench.rig.Servers;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import javax.sql.DataSource;

/**
 * The process of one peer: reads an intake queue like Embargo's, stores before it acknowledges, and
 * publishes with confirms. It answers each line of its input with the number of messages stored.
 */
public final class PeerMain {
  private static final int BATCH = Integer.getInteger("batch", 1_000);
  private static final int PREFETCH = Integer.getInteger("prefetch", 2_000);

  private PeerMain() {}

  public static void main(String[] arguments) throws Exception {
    Thread.setDefaultUncaughtExceptionHandler(PeerMain::die);
    String name = arguments[0];
    var channel = new ConfirmedChannel(Servers.broker().newConnection(), true);
    Consumer<byte[]> release = parcel -> Parcel.release(parcel, channel, name + ".outbound");
    Peer peer =
        switch (name) {
          case "db-scheduler" -> new DbSchedulerPeer(pool(), release);
          case "jobrunr" -> new JobRunrPeer(pool(), release);
          case "quartz" -> new QuartzPeer(pool(), release);
          default -> throw new IllegalArgumentException("No such peer: " + name);
        };
    AtomicLong stored = new AtomicLong();
    new Thread(() -> takeIn(name + ".intake", peer, stored)).start();
    var questions = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    while (questions.readLine() != null) {
      System.out.println(stored.get());
    }
    System.exit(0);
  }

  /** Batches form by themselves: whatever arrived during one write goes into the next. */
  private static void takeIn(String queue, Peer peer, AtomicLong stored) {
    try (Connection connection = Servers.broker().newConnection()) {
      Channel channel = connection.createChannel();
      BlockingQueue<Delivery> arrived = new LinkedBlockingQueue<>();
      channel.basicQos(PREFETCH);
      channel.basicConsume(queue, false, (tag, delivery) -> arrived.add(delivery), tag -> {});
      while (channel.isOpen()) {
        List<Delivery> batch = new ArrayList<>(List.of(arrived.take()));
        arrived.drainTo(batch, BATCH - 1);
        peer.store(batch.stream().map(Parcel::new).toList());
        channel.basicAck(batch.getLast().getEnvelope().getDeliveryTag(), true);
        stored.addAndGet(batch.size());
      }
    } catch (Exception e) {
      throw new IllegalStateException("The intake stopped", e);
    }
  }

  private static DataSource pool() {
    var pool = new HikariDataSource();
    pool.setJdbcUrl(Servers.jdbcUrl(Servers.DATABASE));
    pool.setUsername(Servers.username());
    pool.setPassword(Servers.password());
    pool.setMaximumPoolSize(Integer.getInteger("connections", 50));
    pool.addDataSourceProperty("reWriteBatchedInserts", "true");
    // A job table swings between empty and full, and a plan made while it was empty scans it.
    pool.setConnectionInitSql(
        "set enable_seqscan = off; set enable_bitmapscan = off; set jit = off");
    return pool;
  }

  private static void die(Thread thread, Throwable cause) {
    System.err.print(thread.getName() + ": ");
    cause.printStackTrace(System.err);
    Runtime.getRuntime().halt(1);
  }
}
