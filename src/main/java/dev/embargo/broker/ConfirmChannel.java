package dev.embargo.broker;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Return;
import com.rabbitmq.client.ShutdownSignalException;
import dev.embargo.broker.Attempt.Answer;
import dev.embargo.broker.Attempt.Verdict;
import dev.embargo.message.Envelope;
import dev.embargo.message.OwnHeaders;
import dev.embargo.message.Reason;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * A channel that publishes with {@code mandatory} and confirms, and gives each attempt its answer.
 */
final class ConfirmChannel {
  /** What a channel carries. */
  enum Use {
    ONE_EXCHANGE,
    SHARED,
    /** One publish at a time. */
    LONE
  }

  /** Called on the connection's reading thread, so neither method may wait. */
  interface Listener {
    /** Called just before the attempt shows the answer. */
    void answering(Attempt attempt, Answer answer);

    void hasRoom();
  }

  /**
   * How far publishes may run ahead of the oldest unconfirmed one. The broker is fastest when its
   * mailboxes stay short. And a queue that has stopped makes its channel withhold credit, of which
   * 200 messages are left at least: one more would block the whole connection.
   */
  private static final int WINDOW = 150;

  private static final int REFILL_AT = 100;
  private static final Duration FROZEN_AFTER = Duration.ofMillis(500);
  private static final Answer NACK =
      new Answer(
          Verdict.REFUSED,
          Reason.QUEUE_REFUSED,
          "a queue refused it (basic.nack), as a full one does");

  private final Channel channel;
  private final Use use;
  private final Listener listener;
  private final NavigableMap<Long, Attempt> unconfirmed = new TreeMap<>();
  private long next = 1;
  private long lastReturned;
  private long heardAt;
  private long usedAt = System.nanoTime();
  private boolean everConfirmed;
  private @Nullable Answer afterClose;
  private Future<?> question = CompletableFuture.completedFuture(null);
  private long askedAt;

  ConfirmChannel(Link link, Use use, Listener listener) throws IOException {
    this.use = use;
    this.listener = listener;
    this.channel =
        link.connection().openChannel().orElseThrow(() -> new IOException("no channel is left"));
    channel.confirmSelect();
    channel.addReturnListener(this::returned);
    channel.addConfirmListener(
        (tag, multiple) -> confirmed(tag, multiple, Answer.CONFIRMED),
        (tag, multiple) -> confirmed(tag, multiple, NACK));
    channel.addShutdownListener(this::closed);
  }

  boolean isLone() {
    return use == Use.LONE;
  }

  synchronized boolean hasRoom() {
    return span() < (isLone() ? 1 : WINDOW);
  }

  private long span() {
    return unconfirmed.isEmpty() ? 0 : next - unconfirmed.firstKey();
  }

  /** Whether it has waited so long for any answer, or far longer for its oldest. */
  synchronized boolean isStalled(double patienceMillis) {
    return !unconfirmed.isEmpty()
        && ((System.nanoTime() - heardAt) / 1e6 > patienceMillis
            || unconfirmed.firstEntry().getValue().waitedMillis() > 10 * patienceMillis);
  }

  /** Whether the broker owes it nothing. Any other would keep {@link #close} waiting. */
  synchronized boolean isIdle() {
    return afterClose != null || (unconfirmed.isEmpty() && question.isDone());
  }

  /** Whether nobody waits any longer for what the broker still owes it. */
  synchronized boolean isGivenUp() {
    return !unconfirmed.isEmpty() && unconfirmed.lastEntry().getValue().answer() != null;
  }

  synchronized boolean isUnusedFor(Duration time) {
    return System.nanoTime() - usedAt > time.toNanos();
  }

  synchronized boolean isClosed() {
    return afterClose != null;
  }

  /** Whether it was closed because its one exchange is missing or forbidden. */
  synchronized boolean hasNoEntry() {
    return afterClose != null && afterClose.verdict() == Verdict.NO_ENTRY;
  }

  void publish(Attempt attempt, byte[] envelope, byte[] body) throws IOException {
    synchronized (this) {
      if (afterClose != null) {
        decide(attempt, afterClose);
        return;
      }
      usedAt = System.nanoTime();
      heardAt = unconfirmed.isEmpty() ? usedAt : heardAt;
      unconfirmed.put(next++, attempt);
    }
    try {
      channel.basicPublish(
          attempt.destination.exchange(),
          attempt.destination.routingKey(),
          true,
          Wire.toSend(envelope),
          body);
    } catch (ShutdownSignalException closedMeanwhile) {
      // The shutdown listener gives this attempt its answer with the others.
    }
  }

  /** A request that changes nothing, and that the channel answers once it has routed the rest. */
  void askWhetherItRuns() throws IOException {
    askedAt = System.nanoTime();
    try {
      question = channel.asyncCompletableRpc(new AMQP.Basic.Qos.Builder().build());
    } catch (ShutdownSignalException closedMeanwhile) {
      // The shutdown listener gives its attempts their answers.
    }
  }

  /** Waits for the answer to such a request. */
  void ping() throws IOException {
    channel.basicQos(0);
  }

  /** Whether it has long stopped running, with publishes to more than one destination in it. */
  synchronized boolean holdsUpOthers() {
    return !question.isDone()
        && System.nanoTime() - askedAt > FROZEN_AFTER.toNanos()
        && unconfirmed.values().stream()
                .filter(attempt -> attempt.answer() == null)
                .map(attempt -> attempt.destination)
                .distinct()
                .count()
            > 1;
  }

  /** Counts what is unconfirmed as lost, though the broker may yet route it. */
  synchronized void abandon() {
    unconfirmed.values().forEach(attempt -> decide(attempt, Answer.LOST));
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
        if (Long.toString(entry.getValue().id).equals(id)) {
          String words = "no queue is bound for its routing key (" + message.getReplyText() + ")";
          decide(entry.getValue(), new Answer(Verdict.UNROUTABLE, Reason.UNROUTABLE, words));
          lastReturned = entry.getKey();
          return;
        }
      }
    }
  }

  private synchronized void confirmed(long tag, boolean multiple, Answer answer) {
    everConfirmed = !isLone();
    heardAt = System.nanoTime();
    decideAll(unconfirmed.subMap(multiple ? 0 : tag, true, tag, true), answer);
  }

  private synchronized void closed(ShutdownSignalException signal) {
    Answer answer = Answer.LOST;
    afterClose = new Answer(Verdict.NOT_SENT, answer.reason(), answer.words());
    if (!signal.isInitiatedByApplication()
        && signal.getReason() instanceof AMQP.Channel.Close close) {
      Answer noEntry = noEntry(close);
      if (noEntry == null) {
        answer =
            new Answer(
                unconfirmed.size() == 1 ? Verdict.CULPRIT : Verdict.SUSPECT,
                close.getReplyCode() == AMQP.ACCESS_REFUSED
                    ? Reason.ACCESS_REFUSED
                    : Reason.BROKER_REFUSED,
                // The broker quotes a user_id or an expiration that it refuses.
                close.getReplyText().replaceAll("(set to|expiration) '.*?'", "$1 that value"));
      } else if (use != Use.SHARED) {
        afterClose = isLone() ? afterClose : noEntry;
        // On a channel that has worked, some may have got through before the exchange went.
        answer =
            everConfirmed
                ? new Answer(Verdict.CUT_OFF, noEntry.reason(), noEntry.words())
                : noEntry;
      }
    }
    decideAll(unconfirmed, answer);
  }

  /** The answer for a close that concerns a whole exchange, or null if it concerns one message. */
  static @Nullable Answer noEntry(AMQP.Channel.Close close) {
    String words = close.getReplyText();
    if (close.getReplyCode() == AMQP.NOT_FOUND) {
      return new Answer(Verdict.NO_ENTRY, Reason.NO_EXCHANGE, words);
    }
    return close.getReplyCode() == AMQP.ACCESS_REFUSED && !words.contains("to topic '")
        ? new Answer(Verdict.NO_ENTRY, Reason.ACCESS_REFUSED, words)
        : null;
  }

  private void decideAll(Map<Long, Attempt> attempts, Answer answer) {
    attempts.values().forEach(attempt -> decide(attempt, answer));
    attempts.clear();
    if (span() <= REFILL_AT) {
      listener.hasRoom();
    }
  }

  private void decide(Attempt attempt, Answer answer) {
    if (attempt.answer() == null) {
      listener.answering(attempt, answer);
      attempt.decide(answer);
    }
  }

  void close() throws IOException {
    channel.abort();
  }
}
