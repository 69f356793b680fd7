package dev.embargo.broker;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Return;
import com.rabbitmq.client.ShutdownSignalException;
import dev.embargo.broker.Attempt.Verdict;
import dev.embargo.message.Envelope;
import dev.embargo.message.OwnHeaders;
import dev.embargo.message.Reason;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A channel that publishes to one exchange, so that a missing or forbidden exchange, which closes
 * the channel, leaves no publish to another one in doubt.
 */
final class ExchangeChannel {
  private final String exchange;
  private final Channel channel;
  private final NavigableMap<Long, Attempt> unconfirmed = new TreeMap<>();
  private int awaited = -1;
  private long lastReturned;
  private boolean everConfirmed;
  private Verdict afterClose = Verdict.NOT_SENT;
  private Reason closeReason = Reason.BROKER_REFUSED;
  private @Nullable String closeWords;

  ExchangeChannel(Link link, String exchange) throws IOException {
    this.exchange = exchange;
    this.channel = link.connection().createChannel();
    channel.confirmSelect();
    channel.addReturnListener(this::returned);
    channel.addConfirmListener(
        (tag, multiple) -> confirmed(tag, multiple, Verdict.CONFIRMED, ""),
        (tag, multiple) ->
            confirmed(
                tag,
                multiple,
                Verdict.REFUSED,
                "a queue refused it (basic.nack), as a full one does"));
    channel.addShutdownListener(this::closed);
  }

  boolean isOpen() {
    return channel.isOpen();
  }

  Attempt publish(long id, String routingKey, byte[] envelope, byte[] body) throws IOException {
    Attempt attempt = new Attempt(id);
    synchronized (this) {
      if (closeWords != null) {
        return attempt.decide(afterClose, closeReason, closeWords);
      }
      unconfirmed.put(channel.getNextPublishSeqNo(), attempt);
    }
    try {
      channel.basicPublish(exchange, routingKey, true, Wire.toSend(envelope), body);
    } catch (ShutdownSignalException closedMeanwhile) {
      // The shutdown listener gives this attempt its verdict with the others.
    }
    return attempt;
  }

  /** A return has no sequence number, but returns come in the order of the publishes. */
  private synchronized void returned(Return message) {
    Object id =
        Envelope.decode(Wire.received(message.getProperties()).envelope())
            .headers()
            .scalar(OwnHeaders.ID);
    for (Map<Long, Attempt> part :
        List.of(
            unconfirmed.tailMap(lastReturned, false), unconfirmed.headMap(lastReturned, true))) {
      for (Map.Entry<Long, Attempt> entry : part.entrySet()) {
        if (Long.toString(entry.getValue().id()).equals(id)) {
          entry
              .getValue()
              .decide(
                  Verdict.UNROUTABLE,
                  Reason.UNROUTABLE,
                  "no queue is bound for its routing key (" + message.getReplyText() + ")");
          lastReturned = entry.getKey();
          return;
        }
      }
    }
  }

  private synchronized void confirmed(long tag, boolean multiple, Verdict verdict, String words) {
    everConfirmed = true;
    decide(
        unconfirmed.subMap(multiple ? 0 : tag, true, tag, true),
        verdict,
        Reason.QUEUE_REFUSED,
        words);
  }

  private synchronized void closed(ShutdownSignalException signal) {
    String words = Broker.words(signal);
    Verdict verdict = Verdict.UNKNOWN;
    if (!signal.isInitiatedByApplication()
        && signal.getReason() instanceof AMQP.Channel.Close close) {
      closeReason =
          switch (close.getReplyCode()) {
            case AMQP.NOT_FOUND -> Reason.NO_EXCHANGE;
            case AMQP.ACCESS_REFUSED -> Reason.ACCESS_REFUSED;
            default -> Reason.BROKER_REFUSED;
          };
      boolean wholeExchange =
          close.getReplyCode() == AMQP.NOT_FOUND
              || (close.getReplyCode() == AMQP.ACCESS_REFUSED && !words.contains("to topic '"));
      if (wholeExchange) {
        afterClose = Verdict.NO_ENTRY;
        // On a channel that has worked, some may have got through before the exchange went.
        verdict = everConfirmed ? Verdict.REFUSED : Verdict.NO_ENTRY;
      } else {
        verdict = unconfirmed.size() == 1 ? Verdict.CULPRIT : Verdict.SUSPECT;
        // The broker quotes a user_id or an expiration that it refuses.
        words = words.replaceAll("(set to|expiration) '.*?'", "$1 that value");
      }
    }
    closeWords = words;
    decide(unconfirmed, verdict, closeReason, words);
  }

  private void decide(Map<Long, Attempt> attempts, Verdict verdict, Reason reason, String words) {
    attempts.values().forEach(attempt -> attempt.decide(verdict, reason, words));
    attempts.clear();
    if (unconfirmed.size() <= awaited) {
      notifyAll();
    }
  }

  /** Says whether at most that many publishes were without a verdict by the deadline. */
  synchronized boolean awaitAtMost(int open, long deadlineNanos) throws InterruptedException {
    awaited = open;
    while (unconfirmed.size() > open && System.nanoTime() - deadlineNanos < 0) {
      TimeUnit.NANOSECONDS.timedWait(this, deadlineNanos - System.nanoTime());
    }
    awaited = -1;
    return unconfirmed.size() <= open;
  }

  synchronized void giveUpWaiting() {
    decide(
        unconfirmed, Verdict.REFUSED, Reason.QUEUE_REFUSED, "a queue did not confirm it in time");
  }

  void close() throws IOException {
    channel.abort();
  }
}
