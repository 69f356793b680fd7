package dev.embargo.bench.load;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;

/** Publishes with pipelined confirms. A return or a refusal fails all that follows. */
public final class ConfirmedChannel {
  private final Channel channel;
  private final ConcurrentNavigableMap<Long, CompletableFuture<Boolean>> pending =
      new ConcurrentSkipListMap<>();
  private final boolean mandatory;
  private volatile boolean returned;

  public ConfirmedChannel(Connection connection, boolean mandatory) throws IOException {
    this.mandatory = mandatory;
    channel = connection.createChannel();
    channel.confirmSelect();
    channel.addReturnListener(_ -> returned = true);
    channel.addConfirmListener(
        (tag, multiple) -> settle(tag, multiple, !returned),
        (tag, multiple) -> settle(tag, multiple, false));
    channel.addShutdownListener(_ -> settle(Long.MAX_VALUE, true, false));
  }

  public synchronized Confirm publish(
      String exchange, String routingKey, AMQP.BasicProperties properties, byte[] body)
      throws IOException {
    var outcome = new CompletableFuture<Boolean>();
    pending.put(channel.getNextPublishSeqNo(), outcome);
    channel.basicPublish(exchange, routingKey, mandatory, properties, body);
    return new Confirm(outcome);
  }

  private void settle(long tag, boolean multiple, boolean taken) {
    var settled = pending.subMap(multiple ? 0 : tag, true, tag, true);
    for (var entry = settled.pollFirstEntry(); entry != null; entry = settled.pollFirstEntry()) {
      entry.getValue().complete(taken);
    }
  }

  /** The broker's answer to one publish. */
  public record Confirm(CompletableFuture<Boolean> outcome) {
    public void await() throws Exception {
      if (!outcome.get(2, TimeUnit.MINUTES)) {
        throw new IOException("The broker returned or refused a message, or closed the channel");
      }
    }
  }
}
