package dev.embargo.faults;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.ShutdownSignalException;
import dev.embargo.harness.Arrival;
import dev.embargo.harness.Http;
import dev.embargo.harness.Replica;
import dev.embargo.harness.Wait;
import java.io.IOException;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/**
 * A consumer that rejects every message each time, and an operator who replays each last attempt to
 * a second queue. Every attempt and every replay must come, to its own queue and after its wait.
 */
final class Returns implements AutoCloseable {
  private static final String QUEUE = "picky";
  private static final String REPLAYED = "picky.replayed";
  private static final String DEAD = "amq.fanout";
  private static final int WAIT_MILLIS = 200;
  private static final int ATTEMPTS = 3;

  private final Site site;
  private final String appId;
  private final Findings findings;
  private final Set<String> confirmed = ConcurrentHashMap.newKeySet();
  private final Map<List<Object>, Long> firstRejections = new ConcurrentHashMap<>();
  private final Set<String> records = ConcurrentHashMap.newKeySet();
  private final BlockingQueue<String> toReplay = new LinkedBlockingQueue<>();
  private final Set<String> replays = ConcurrentHashMap.newKeySet();
  private final Set<String> replaysSeen = ConcurrentHashMap.newKeySet();
  private final List<Thread> threads =
      List.of(new Thread(this::stayConnected, "picky"), new Thread(this::replay, "replays"));
  private volatile boolean sending = true;
  private int sent;

  static Replica configured(Replica replica) {
    return replica
        .env("EMBARGO_SOURCES_PICKY_EXCHANGE", DEAD)
        .env("EMBARGO_SOURCES_PICKY_BACKOFF", WAIT_MILLIS + "ms," + WAIT_MILLIS + "ms")
        .env("EMBARGO_SOURCES_PICKY_QUEUES", QUEUE)
        .env("EMBARGO_ALLOWED_QUEUES", REPLAYED);
  }

  Returns(Site site, String trial, Findings findings) {
    this.site = site;
    this.appId = trial + "-returns";
    this.findings = findings;
    site.broker.onChannel(channel -> {
      Sink.declare(channel, REPLAYED, Map.of());
      return Sink.declare(
          channel,
          QUEUE,
          Map.of(
              "x-dead-letter-exchange",
              DEAD,
              "x-dead-letter-strategy",
              "at-least-once",
              "x-overflow",
              "reject-publish"));
    });
    for (Thread thread : threads) {
      thread.setDaemon(true);
      thread.start();
    }
  }

  private void stayConnected() {
    try {
      while (true) {
        work();
        Thread.sleep(50);
      }
    } catch (InterruptedException closed) {
      // The trial is over.
    }
  }

  /** It publishes on a connection of its own, which an alarm blocks. */
  private void work() throws InterruptedException {
    List<Connection> connections = new ArrayList<>();
    try {
      connections.add(site.connectToBroker());
      connections.add(site.connectToBroker());
      Channel in = connections.get(0).createChannel();
      in.basicConsume(QUEUE, false, (tag, delivery) -> reject(in, delivery), tag -> in.abort());
      in.basicConsume(REPLAYED, false, (tag, delivery) -> accept(in, delivery), tag -> in.abort());
      Channel out = connections.get(1).createChannel();
      out.confirmSelect();
      while (in.isOpen()) {
        if (sending) {
          String id = appId + sent++;
          out.basicPublish(
              "",
              QUEUE,
              new AMQP.BasicProperties.Builder().deliveryMode(2).appId(appId).messageId(id).build(),
              new byte[1]);
          if (out.waitForConfirms(Wait.PATIENCE.toMillis())) {
            confirmed.add(id);
          }
        }
        Thread.sleep(200);
      }
    } catch (IOException | TimeoutException | ShutdownSignalException brokerIsAway) {
      // The caller tries again.
    } finally {
      connections.forEach(connection -> connection.abort(1_000));
    }
  }

  private void reject(Channel channel, Delivery delivery) throws IOException {
    long now = System.currentTimeMillis();
    Arrival arrival = new Arrival(Instant.ofEpochMilli(now), delivery);
    int attempt = (Integer) arrival.headers().getOrDefault("x-embargo-attempt", 1);
    if (appId.equals(arrival.properties().getAppId())) {
      Long before = firstRejections.get(List.of(arrival.messageId(), attempt - 1));
      if (attempt > 1 && (before == null || now < before + WAIT_MILLIS)) {
        findings.add(Breach.EARLY, "attempt " + attempt + " of " + arrival);
      }
      if (attempt > ATTEMPTS
          || !arrival.routingKey().equals(QUEUE)
          || arrival.header("x-embargo-replays") != null) {
        findings.add(Breach.MISDIRECTED, "attempt " + attempt + " of " + arrival);
      }
      firstRejections.putIfAbsent(List.of(arrival.messageId(), attempt), now);
      if (arrival.header("x-embargo-id") instanceof String id
          && records.add(id)
          && attempt == ATTEMPTS) {
        toReplay.add(id);
      }
    }
    if (channel.isOpen()) {
      channel.basicReject(delivery.getEnvelope().getDeliveryTag(), false);
    }
  }

  private void accept(Channel channel, Delivery delivery) throws IOException {
    replaysSeen.add(delivery.getProperties().getHeaders().get("x-embargo-id").toString());
    if (channel.isOpen()) {
      channel.basicAck(delivery.getEnvelope().getDeliveryTag(), false);
    }
  }

  /** Only an acknowledged replay is owed, so a request that fails is not repeated. */
  private void replay() {
    try {
      for (int turn = 0; ; turn++) {
        String id = toReplay.take();
        // A delivery is recorded a moment after it has arrived.
        Thread.sleep(100);
        try {
          Http.Reply reply =
              new Http(site.replicas.get(turn % Site.REPLICAS).url())
                  .post("/messages/" + id + "/replay", Map.of("queue", REPLAYED));
          if (reply.status() == 201) {
            replays.add(reply.body().required("id").asText());
          }
        } catch (RuntimeException replicaIsAway) {
          if (!sending) {
            return;
          }
        }
      }
    } catch (InterruptedException closed) {
      // The trial is over.
    }
  }

  /** Sends no more. What is under way goes on. */
  void end() {
    sending = false;
  }

  /** Adds what is missing so far to an audit. */
  void check(Audit audit, Arrivals arrivals) throws SQLException {
    Set<String> failed = new HashSet<>();
    try (java.sql.Connection store = site.connectToStore();
        PreparedStatement select =
            store.prepareStatement(
                "select message_id from message_record where app_id = ? and code = 'consumer-rejected'")) {
      select.setString(1, appId);
      try (ResultSet row = select.executeQuery()) {
        while (row.next()) {
          failed.add(row.getString(1));
        }
      }
    }
    confirmed.stream()
        .filter(id -> !failed.contains(id) || !firstRejections.containsKey(List.of(id, ATTEMPTS)))
        .forEach(id -> audit.findings.add(Breach.NOT_RETURNED, id));
    replays.stream()
        .filter(id -> !replaysSeen.contains(id))
        .forEach(id -> audit.findings.add(Breach.NOT_RETURNED, "replay " + id));
    Stream.concat(records.stream(), replays.stream())
        .filter(id -> arrivals.hasSeen(Long.parseLong(id)))
        .forEach(id -> audit.findings.add(Breach.MISDIRECTED, id + " reached the sink"));
    Map.of("returns", records, "replays", replays)
        .forEach((name, ids) -> {
          if (!ids.isEmpty()) {
            audit.states.put(name, ids.size());
          }
        });
  }

  @Override
  public void close() {
    end();
    threads.forEach(Thread::interrupt);
  }
}
