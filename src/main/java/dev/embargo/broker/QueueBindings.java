package dev.embargo.broker;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.ShutdownSignalException;
import dev.embargo.broker.Attempt.Answer;
import dev.embargo.broker.Attempt.Verdict;
import dev.embargo.message.Destination;
import dev.embargo.message.Names;
import dev.embargo.message.QueueKeys;
import dev.embargo.message.Reason;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Binds a queue to the exchange for single queues, before a message is sent to it alone. */
final class QueueBindings {
  private static final int MOST_REMEMBERED = 10_000;

  private final Channels channels;
  private final String exchange;
  private final Set<String> bound = ConcurrentHashMap.newKeySet();
  private final Map<String, Answer> refused = new HashMap<>();

  QueueBindings(Link link, Names names) {
    this.channels = new Channels(link.connection());
    this.exchange = names.direct();
  }

  /** Where a message with this routing key is published. Its BCC header picks the queue. */
  Destination via(String routingKey) {
    return new Destination(exchange, routingKey);
  }

  boolean isVia(Destination destination) {
    return destination.exchange().equals(exchange);
  }

  /** Why the queue cannot be bound, or null if it is. */
  @Nullable Answer refusal(String queue) throws IOException {
    if (!bound.contains(queue) && !refused.containsKey(queue)) {
      try {
        channels.get().queueBind(queue, exchange, QueueKeys.of(queue));
        bound.add(queue);
      } catch (IOException failure) {
        if (!(failure.getCause() instanceof ShutdownSignalException signal
            && signal.getReason() instanceof AMQP.Channel.Close close)) {
          throw failure;
        }
        refused.put(
            queue,
            new Answer(
                Verdict.NO_ENTRY,
                close.getReplyCode() == AMQP.ACCESS_REFUSED
                    ? Reason.ACCESS_REFUSED
                    : Reason.NO_QUEUE,
                close.getReplyText()));
      }
    }
    return refused.get(queue);
  }

  /** A binding goes with its queue or its exchange. For the connection's reading thread. */
  void learn(Attempt attempt, Answer answer) {
    if (answer.verdict() != Verdict.CONFIRMED && isVia(attempt.destination)) {
      bound.clear();
    }
  }

  void endRound() {
    refused.clear();
    if (bound.size() > MOST_REMEMBERED) {
      bound.clear();
    }
  }
}
