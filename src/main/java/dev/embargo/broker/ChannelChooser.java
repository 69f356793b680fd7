package dev.embargo.broker;

import dev.embargo.broker.Attempt.Answer;
import dev.embargo.broker.Attempt.Verdict;
import dev.embargo.message.Destination;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * Chooses the channel for each publish, so that a queue which has stopped holds up no other.
 *
 * <p>A channel's first publish to a quorum queue waits inside the broker for that queue's answer.
 * If the queue is stuck, the channel freezes with all that follows on it. So while any channel is
 * stalled, and on a new connection, a destination must have a message confirmed on a lone channel
 * before it joins the others.
 */
final class ChannelChooser {
  private static final int SMALL_ENOUGH = 64 * 1024;
  private static final int MOST_PROVEN = 50_000;
  private static final double LEAST_PATIENCE_MILLIS = 20;

  /** An answer that took longer says nothing of how fast healthy queues are. */
  private static final double SLOWEST_HEALTHY_MILLIS = 250;

  /** A connection is often new because a node has gone, and queues then have no leader yet. */
  private static final Duration NEW_FOR = Duration.ofSeconds(2);

  /** A destination's last publish. Until that is answered, the next must follow on its channel. */
  private record Last(ConfirmChannel channel, Attempt attempt) {}

  private final ChannelPool pool;
  private final LoneChannels lone;
  private final ExchangeCheck exchanges;
  private final Map<Destination, Last> last = new HashMap<>();
  private final Set<Destination> proven = ConcurrentHashMap.newKeySet();
  private volatile boolean wary;

  /** A message that is larger than any before it may be over the broker's limit. */
  private volatile long largestConfirmed = SMALL_ENOUGH;

  private volatile double slowestMillis;
  private final long madeAt = System.nanoTime();
  private long watchedAt = madeAt;

  ChannelChooser(Link link, ConfirmChannel.Listener listener) {
    this.pool = new ChannelPool(link, listener);
    this.lone = new LoneChannels(link, listener);
    this.exchanges = new ExchangeCheck(link);
  }

  /** Called on the connection's reading thread. */
  void learn(Attempt attempt, Answer answer) {
    double waited = attempt.waitedMillis();
    if (waited > slowestMillis && waited < SLOWEST_HEALTHY_MILLIS) {
      slowestMillis = waited;
    }
    if (answer.verdict() == Verdict.CONFIRMED && attempt.size > largestConfirmed) {
      largestConfirmed = attempt.size + 1024L;
    }
    if (wary && (answer.verdict() == Verdict.CONFIRMED || answer.verdict() == Verdict.UNROUTABLE)) {
      proven.add(attempt.destination);
    }
  }

  private double patienceMillis() {
    return Math.max(LEAST_PATIENCE_MILLIS, 2 * slowestMillis);
  }

  /** Takes stalled channels out of use. Call before each run of publishes. */
  void watch() throws IOException {
    long now = System.nanoTime();
    slowestMillis = slowestMillis * Math.pow(0.5, (now - watchedAt) / 1e9);
    watchedAt = now;
    double patience = patienceMillis();
    boolean anyNew = pool.replaceStalled(patience);
    wary =
        now - madeAt < NEW_FOR.toNanos()
            || lone.isAnyStalled(patience)
            || pool.replaced().stream().anyMatch(channel -> channel.isStalled(patience));
    if (anyNew || !wary || proven.size() > MOST_PROVEN) {
      proven.clear();
    }
  }

  /** Hands a channel with room to {@code use}, or says why there is none. */
  Opening open(
      Destination destination, int size, boolean suspect, Function<ConfirmChannel, Opening> use)
      throws IOException {
    boolean alone = suspect || size > largestConfirmed;
    Last before = last.get(destination);
    if (before != null && before.attempt().answer() == null) {
      ConfirmChannel channel = before.channel();
      if (!alone && channel.hasRoom()) {
        return use.apply(channel);
      }
      return alone || channel.isLone() || channel.isStalled(patienceMillis())
          ? Opening.None.STALLED
          : Opening.None.FULL;
    }
    if (alone || (wary && !proven.contains(destination))) {
      return lone.open(destination, patienceMillis(), use);
    }
    Answer refusal = pool.isShared(destination) ? exchanges.refusal(destination) : null;
    if (refusal != null) {
      return (Opening.Ready)
          (id, envelope, body) -> new Attempt(id, destination, size).decide(refusal);
    }
    ConfirmChannel channel = pool.current(destination);
    return channel.hasRoom() ? use.apply(channel) : Opening.None.FULL;
  }

  void published(ConfirmChannel channel, Attempt attempt) {
    last.put(attempt.destination, new Last(channel, attempt));
  }

  /** The channels that seem frozen with publishes to more than one destination. */
  List<ConfirmChannel> frozen() {
    return pool.replaced().stream().filter(ConfirmChannel::holdsUpOthers).toList();
  }

  boolean areWornOut() {
    return lone.areWornOut();
  }

  /** With {@code inDoubt}, a channel has closed, perhaps over an exchange that had been there. */
  void tidy(boolean inDoubt) throws IOException {
    exchanges.forget(inDoubt);
    last.values().removeIf(one -> one.attempt().answer() != null);
    pool.tidy();
    lone.tidy();
  }
}
