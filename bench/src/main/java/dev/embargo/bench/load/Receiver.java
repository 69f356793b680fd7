package dev.embargo.bench.load;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A consumer with a durable queue of its own behind an exchange, for the length of one run. */
public final class Receiver implements AutoCloseable {
  private final Connection connection;
  private final Channel channel;
  private final String queue;
  private final Ledger ledger;
  private final CompletableFuture<Boolean> drained = new CompletableFuture<>();

  public Receiver(ConnectionFactory broker, String exchange, Load load) throws Exception {
    ledger = new Ledger(load);
    queue = "bench." + load.shape().topic();
    connection = broker.newConnection(new SameThread());
    channel = connection.createChannel();
    String type = load.shape().quorum() ? "quorum" : "classic";
    channel.queueDelete(queue);
    channel.queueDeclare(queue, true, false, false, Map.of("x-queue-type", type));
    channel.queueBind(queue, exchange, load.shape().topic() + ".*");
    channel.basicConsume(queue, true, (tag, delivery) -> receive(delivery.getBody()), tag -> {});
  }

  public String queue() {
    return queue;
  }

  public Ledger ledger() {
    return ledger;
  }

  public void await(int count) throws Exception {
    Time.awaitCount("messages received", count, ledger::arrived);
  }

  /** Reads the queue to its end, where a copy could be hiding, and checks all that came. */
  public Ledger verify(int count) throws Exception {
    drain();
    ledger.verify(count);
    return ledger;
  }

  /** The same for a load of which only a part was meant to arrive. */
  public void verifyWhatCame() throws Exception {
    drain();
    ledger.verify((int) ledger.arrived());
  }

  private void drain() throws Exception {
    channel.basicPublish("", queue, null, new byte[0]);
    drained.get(2, TimeUnit.MINUTES);
  }

  private void receive(byte[] body) {
    if (body.length == 0) {
      drained.complete(true);
    } else {
      ledger.record(body, Time.micros());
    }
  }

  @Override
  public void close() throws IOException {
    try (connection) {
      channel.queueDelete(queue);
    }
  }

  /** Saves a hand-over between threads per message, in CPU and in the lateness measured. */
  private static final class SameThread extends AbstractExecutorService {
    @Override
    public void execute(Runnable task) {
      task.run();
    }

    @Override
    public void shutdown() {}

    @Override
    public List<Runnable> shutdownNow() {
      return List.of();
    }

    @Override
    public boolean isShutdown() {
      return false;
    }

    @Override
    public boolean isTerminated() {
      return false;
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) {
      return false;
    }
  }
}
