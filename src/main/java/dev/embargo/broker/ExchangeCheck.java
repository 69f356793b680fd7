package dev.embargo.broker;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import dev.embargo.broker.Attempt.Answer;
import dev.embargo.message.Destination;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whether an exchange exists and may be written to, before it is used on a shared channel
 * that a refusal would close. It publishes in a transaction and rolls that back, which delivers
 * nothing and, unlike a passive declare, needs no further right.
 */
final class ExchangeCheck {
  private static final Duration REMEMBERED = Duration.ofSeconds(30);

  /** Each refusal costs a channel, so a flood for missing exchanges must not ask in every round. */
  private static final Duration REFUSAL_REMEMBERED = Duration.ofSeconds(2);

  private final Link link;
  private final Set<String> admitted = new HashSet<>();
  private final Map<String, Answer> refused = new HashMap<>();
  private long admittedSince = System.nanoTime();
  private long refusedSince;
  private @Nullable Channel channel;

  ExchangeCheck(Link link) {
    this.link = link;
  }

  /** Why the destination's exchange takes nothing, or null if it does. */
  @Nullable Answer refusal(Destination destination) throws IOException {
    String exchange = destination.exchange();
    if (refused.isEmpty() || System.nanoTime() - refusedSince > REFUSAL_REMEMBERED.toNanos()) {
      refused.clear();
      refusedSince = System.nanoTime();
    }
    if (!admitted.contains(exchange) && !refused.containsKey(exchange)) {
      Answer refusal = ask(destination);
      if (refusal == null) {
        admitted.add(exchange);
      } else {
        refused.put(exchange, refusal);
      }
    }
    return refused.get(exchange);
  }

  private @Nullable Answer ask(Destination destination) throws IOException {
    if (channel == null || !channel.isOpen()) {
      channel = link.connection().createChannel();
      channel.txSelect();
    }
    try {
      channel.basicPublish(destination.exchange(), destination.routingKey(), null, new byte[0]);
      channel.txRollback();
      return null;
    } catch (IOException | ShutdownSignalException failure) {
      ShutdownSignalException closed = channel.getCloseReason();
      if (closed != null && closed.getReason() instanceof AMQP.Channel.Close close) {
        return ConfirmChannel.noEntry(close);
      }
      throw failure;
    }
  }

  /** Forgets which exchanges take messages, if that is old or has proved wrong. */
  void forget(boolean provedWrong) {
    if (provedWrong || System.nanoTime() - admittedSince > REMEMBERED.toNanos()) {
      admitted.clear();
      admittedSince = System.nanoTime();
    }
  }
}
