package dev.embargo.broker;

import com.rabbitmq.client.ShutdownSignalException;
import dev.embargo.broker.Attempt.Answer;
import dev.embargo.broker.Attempt.Verdict;
import dev.embargo.loop.Unavailable;
import dev.embargo.message.Destination;
import dev.embargo.message.Envelope;
import dev.embargo.message.Names;
import dev.embargo.message.Reason;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Publishes on a connection of its own, keeps the order within each destination, and never waits
 * for a confirm. For one thread at a time. Once it is no longer {@link #isOpen open}, close it and
 * open another.
 */
public final class Publisher implements AutoCloseable {
  @FunctionalInterface
  private interface Request {
    void make() throws IOException;
  }

  private static final int FRAME_OVERHEAD = 20;
  private static final Duration TIME_TO_THAW = Duration.ofMillis(20);

  private final Link link;
  private final ChannelChooser channels;
  private final ConfirmChannel control;
  private final QueueBindings queues;
  private final Attempt greeting;
  private final Set<Destination> refusing = ConcurrentHashMap.newKeySet();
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
    this.channels = new ChannelChooser(link, listener);
    this.queues = new QueueBindings(link, names);
    this.greeting = new Attempt(0, new Destination(names.control(), ""), 0);
    link.connection().addBlockedListener(this::blocked, () -> blockedBy = null);
    try {
      // The broker says that it blocks publishers only once one has published. Let that be a
      // message that goes nowhere, since a real one would sit in the socket until the alarm clears.
      this.control = new ConfirmChannel(link, ConfirmChannel.Use.LONE, listener);
      control.publish(greeting, new Envelope().encode(), new byte[1]);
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
    boolean inDoubt = halted;
    halted = false;
    refusing.clear();
    queues.endRound();
    orReset(() -> channels.tidy(inDoubt));
    if (channels.areWornOut()) {
      reset();
    }
  }

  /** Call before each run of publishes, and {@link #flush} after it. */
  public void watchChannels() {
    orReset(channels::watch);
  }

  /**
   * Finds a way for a message. A {@code suspect} or a very large one goes by itself, so that no
   * other is in doubt if it closes the channel.
   */
  public Opening open(Destination destination, int size, boolean suspect) {
    Opening opening = Opening.None.HALTED;
    try {
      opening =
          channels.open(
              destination,
              size,
              suspect,
              channel ->
                  (Opening.Ready)
                      (id, envelope, body) ->
                          publish(
                              channel,
                              new Attempt(id, destination, size, queues.isVia(destination)),
                              envelope,
                              body));
    } catch (IOException | ShutdownSignalException lost) {
      reset();
    }
    // Only now: both are set before an answer shows that would free the destination.
    if (isHalted()) {
      return Opening.None.HALTED;
    }
    return refusing.contains(destination) ? Opening.None.REFUSING : opening;
  }

  private Attempt publish(ConfirmChannel channel, Attempt attempt, byte[] envelope, byte[] body) {
    int frameMax = link.connection().getFrameMax();
    if (frameMax > 0 && envelope.length + FRAME_OVERHEAD > frameMax) {
      String words = "its headers do not fit the broker's frame_max of " + frameMax + " bytes";
      return attempt.decide(new Answer(Verdict.NO_ENTRY, Reason.FRAME_TOO_LARGE, words));
    }
    channels.published(channel, attempt);
    link.wire().cork(true);
    try {
      channel.publish(attempt, envelope, body);
    } catch (IOException lost) {
      reset();
      attempt.decide(Answer.LOST);
    } finally {
      link.wire().cork(false);
    }
    return attempt;
  }

  /** As {@link #open}, for a message whose BCC header holds the key of its one queue. */
  public Opening openTo(String queue, String routingKey, int size, boolean suspect) {
    Destination via = queues.via(routingKey);
    try {
      Answer refusal = isHalted() ? null : queues.refusal(queue);
      return refusal == null
          ? open(via, size, suspect)
          : (Opening.Ready) (id, envelope, body) -> new Attempt(id, via, size).decide(refusal);
    } catch (IOException | ShutdownSignalException lost) {
      reset();
      return Opening.None.HALTED;
    }
  }

  public void flush() {
    orReset(() -> link.wire().flush(null));
  }

  /**
   * Returns once the broker has read all that was published, which puts the fault for a missing
   * confirm with a queue. If it does not answer, the connection is dropped.
   */
  public void ping() {
    orReset(control::ping);
  }

  /**
   * Counts as lost what is caught in a frozen channel. Which of those publishes froze it cannot be
   * told, so all are made again, each destination by itself.
   */
  public void abandonFrozenChannels() {
    if (!channels.frozen().isEmpty()) {
      long asked = System.nanoTime();
      ping();
      // It may have been the whole broker that stood still.
      long until = System.nanoTime() + TIME_TO_THAW.toNanos() + (System.nanoTime() - asked) / 8;
      while (System.nanoTime() - until < 0) {
        LockSupport.parkNanos(until - System.nanoTime());
      }
      channels.frozen().forEach(ConfirmChannel::abandon);
    }
  }

  private void orReset(Request request) {
    try {
      request.make();
    } catch (IOException | ShutdownSignalException lost) {
      reset();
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
      queues.learn(attempt, answer);
      if (answer.verdict().keepsItsTurn()) {
        halted = true;
      } else if (answer.verdict() == Verdict.REFUSED && !attempt.toOneQueue) {
        refusing.add(attempt.destination);
      }
      channels.learn(attempt, answer);
    }

    @Override
    public void hasRoom() {
      onAnswers.run();
    }
  }
}
