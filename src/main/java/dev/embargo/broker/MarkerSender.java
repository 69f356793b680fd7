package dev.embargo.broker;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import dev.embargo.loop.Unavailable;
import dev.embargo.message.Names;
import java.io.IOException;
import java.util.NavigableMap;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;

/** Puts markers at the back of our own queues, on a connection of its own. It never waits. */
public final class MarkerSender implements AutoCloseable {
  /**
   * The lowest priority overtakes nothing. Up to RabbitMQ 4.2 a message of normal priority never
   * passes an older one, but from 4.3 one with no priority counts as 4 and passes 0 to 3.
   */
  private static final AMQP.BasicProperties LAST_IN_LINE =
      new AMQP.BasicProperties.Builder().deliveryMode(2).priority(0).build();

  private final Link link;
  private final Channel channel;
  private final String exchange;
  private final NavigableMap<Long, String> unconfirmed = new ConcurrentSkipListMap<>();
  private final Set<String> returned = ConcurrentHashMap.newKeySet();

  /** Connects, or throws {@link Unavailable}. */
  public MarkerSender(Broker broker, Names names) {
    this.exchange = names.control();
    this.link = broker.connect("markers", (bodySize, envelopeSize) -> false);
    try {
      this.channel = link.connection().createChannel();
      channel.confirmSelect();
      channel.addConfirmListener(this::answered, this::answered);
      channel.addReturnListener(marker -> returned.add(marker.getRoutingKey()));
    } catch (IOException | ShutdownSignalException failure) {
      link.close();
      throw new Unavailable(Broker.words(failure));
    }
  }

  private void answered(long number, boolean andEarlier) {
    unconfirmed.subMap(andEarlier ? 0 : number, true, number, true).clear();
  }

  /**
   * Sends a marker, unless that queue's last one is unanswered: under an alarm they would fill the
   * socket.
   *
   * @return false if the last one found no queue
   * @throws Unavailable if the connection is lost, or the broker forbids the exchange
   */
  public boolean send(String queue, byte[] marker) {
    try {
      if (!channel.isOpen()) {
        throw channel.getCloseReason();
      }
      boolean routed = !returned.remove(queue);
      if (!unconfirmed.containsValue(queue)) {
        unconfirmed.put(channel.getNextPublishSeqNo(), queue);
        channel.basicPublish(exchange, queue, true, LAST_IN_LINE, marker);
      }
      return routed;
    } catch (IOException | ShutdownSignalException failure) {
      throw new Unavailable(Broker.words(failure));
    }
  }

  /** Drops the connection, as a broker under an alarm would not answer an orderly close. */
  @Override
  public void close() {
    if (!unconfirmed.isEmpty()) {
      link.wire().close();
    }
    link.close();
  }
}
