package dev.embargo.broker;

import com.rabbitmq.client.ShutdownSignalException;
import dev.embargo.broker.Attempt.Answer;
import dev.embargo.broker.Attempt.Verdict;
import dev.embargo.config.Names;
import dev.embargo.loop.Unavailable;
import dev.embargo.message.Destination;
import dev.embargo.message.Envelope;
import dev.embargo.message.Reason;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Publishes on a connection of its own, keeps the order within each destination, and never waits
 * for a confirm. For one thread at a time. Once it is no longer {@link #isOpen open}, close it and
 * open another.
 */
public final class Publisher implements AutoCloseable {
  private static final int FRAME_OVERHEAD = 20;
  private static final int SMALL_ENOUGH = 64 * 1024;

  /** A destination's last publish. Until that is answered, the next must follow on its channel. */
  private record Last(ConfirmChannel channel, Attempt attempt) {}

  private final Link link;
  private final ChannelPool channels;
  private final ExchangeCheck exchanges;
  private final Attempt greeting;
  private final Map<Destination, Last> last = new HashMap<>();
  private final Set<Destination> refusing = ConcurrentHashMap.newKeySet();

  /** A message that is larger than any before it may be over the broker's limit. */
  private volatile long largestConfirmed = SMALL_ENOUGH;

  private volatile boolean halted;
  private volatile boolean admitted;
  private volatile boolean reset;
  private volatile @Nullable String blockedBy;

  /**
   * Connects, or throws {@link Unavailable}. Publish nothing until it {@link #isAdmitted}.
   *
   * @param onAnswers is told when answers have made room, and must not wait
   */
  public Publisher(Broker broker, Names names, Runnable onAnswers) {
    this.link = broker.connect("publishing", (bodySize, envelopeSize) -> false);
    ConfirmChannel.Listener listener = new Answers(onAnswers);
    this.channels = new ChannelPool(link, listener);
    this.exchanges = new ExchangeCheck(link);
    this.greeting = new Attempt(0, new Destination(names.control(), ""), 0);
    link.connection().addBlockedListener(this::blocked, () -> blockedBy = null);
    try {
      // The broker says that it blocks publishers only once one has published. Let that be a
      // message that goes nowhere, since a real one would sit in the socket until the alarm clears.
      new ConfirmChannel(link, false, listener)
          .publish(greeting, true, new Envelope().encode(), new byte[1]);
    } catch (IOException | RuntimeException failure) {
      link.wire().close();
      throw new Unavailable("RabbitMQ", failure);
    }
  }

  private void blocked(String reason) {
    blockedBy = reason;
    if (admitted) {
      reset();
    }
  }

  /** Whether the broker has shown that it reads this connection. */
  public boolean isAdmitted() {
    if (!admitted && greeting.answer() != null) {
      admitted = true;
      if (blockedBy != null) {
        reset();
      }
    }
    return admitted && isOpen();
  }

  public boolean isOpen() {
    return !reset && link.connection().isOpen();
  }

  /** Whether nothing more can be published in this round. */
  public boolean isHalted() {
    return halted || !isOpen();
  }

  /** The alarm for which the broker has stopped reading, or null. */
  public @Nullable String blockedBy() {
    return blockedBy;
  }

  /** Forgets the refusals of the last round, which has recorded them. */
  public void endRound() {
    exchanges.forget(halted);
    halted = false;
    refusing.clear();
    last.values().removeIf(one -> one.attempt().answer() != null);
    try {
      channels.tidy();
    } catch (IOException lost) {
      reset();
    }
  }

  /**
   * Finds a way for a message. A {@code suspect} or a very large one goes by itself, so that no
   * other is in doubt if it closes the channel.
   */
  public Opening open(Destination destination, int size, boolean suspect) {
    boolean byItself = suspect || size > largestConfirmed;
    Last before = last.get(destination);
    ConfirmChannel channel =
        before != null && before.attempt().answer() == null ? before.channel() : null;
    // Only now: both are set before the answer shows.
    if (isHalted()) {
      return Opening.None.HALTED;
    }
    if (refusing.contains(destination)) {
      return Opening.None.REFUSING;
    }
    try {
      if (channel == null) {
        Answer refusal =
            channels.isShared(destination.exchange()) ? exchanges.refusal(destination) : null;
        if (refusal != null) {
          return (Opening.Ready)
              (id, envelope, body) -> new Attempt(id, destination, size).decide(refusal);
        }
        channel = channels.current(destination.exchange(), byItself);
      }
    } catch (IOException | ShutdownSignalException lost) {
      reset();
      return Opening.None.HALTED;
    }
    if (!channel.hasRoom(byItself)) {
      return channel.isStalled() ? Opening.None.STALLED : Opening.None.FULL;
    }
    ConfirmChannel chosen = channel;
    return (Opening.Ready)
        (id, envelope, body) ->
            publish(chosen, new Attempt(id, destination, size), byItself, envelope, body);
  }

  /** What is published may wait in the buffer for {@link #flush}. */
  private Attempt publish(
      ConfirmChannel channel, Attempt attempt, boolean byItself, byte[] envelope, byte[] body) {
    int frameMax = link.connection().getFrameMax();
    if (frameMax > 0 && envelope.length + FRAME_OVERHEAD > frameMax) {
      String words = "its headers do not fit the broker's frame_max of " + frameMax + " bytes";
      return attempt.decide(new Answer(Verdict.NO_ENTRY, Reason.FRAME_TOO_LARGE, words));
    }
    last.put(attempt.destination, new Last(channel, attempt));
    link.wire().cork(true);
    try {
      channel.publish(attempt, byItself, envelope, body);
    } catch (IOException lost) {
      reset();
      attempt.decide(Answer.LOST);
    } finally {
      link.wire().cork(false);
    }
    return attempt;
  }

  public void flush() {
    try {
      link.wire().flush(null);
    } catch (IOException lost) {
      reset();
    }
  }

  /**
   * Returns once the broker has routed what is still unconfirmed, which puts the fault with a
   * queue. If it does not answer, the connection is dropped.
   */
  public void awaitRouting(Set<Destination> destinations) {
    Set<ConfirmChannel> asked = new HashSet<>();
    for (Destination destination : destinations) {
      Last one = last.get(destination);
      try {
        if (one != null && asked.add(one.channel())) {
          one.channel().awaitRouting();
        }
      } catch (IOException | ShutdownSignalException lost) {
        reset();
      }
    }
  }

  /** Drops the connection and whatever the broker has not yet read from it. */
  private void reset() {
    reset = true;
    link.wire().close();
  }

  @Override
  public void close() {
    if (!isOpen() || blockedBy != null) {
      reset();
    }
    link.close();
  }

  private final class Answers implements ConfirmChannel.Listener {
    private final Runnable onAnswers;

    Answers(Runnable onAnswers) {
      this.onAnswers = onAnswers;
    }

    @Override
    public void answering(Attempt attempt, Answer answer) {
      if (answer.verdict().keepsItsTurn()) {
        halted = true;
      } else if (answer.verdict() == Verdict.REFUSED) {
        refusing.add(attempt.destination);
      } else if (answer.verdict() == Verdict.CONFIRMED && attempt.size > largestConfirmed) {
        largestConfirmed = attempt.size + 1024L;
      }
    }

    @Override
    public void hasRoom() {
      onAnswers.run();
    }
  }
}
