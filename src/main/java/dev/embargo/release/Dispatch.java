package dev.embargo.release;

import dev.embargo.broker.Attempt;
import dev.embargo.broker.Publisher;
import dev.embargo.message.Destination;
import dev.embargo.message.Envelope;
import dev.embargo.message.Window;
import dev.embargo.store.ClockReading;
import dev.embargo.store.ClosingEventTable;
import dev.embargo.store.Ids;
import dev.embargo.store.MessageTable;
import dev.embargo.store.TimerRow;
import dev.embargo.store.Tx;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/**
 * Publishes the timers that one round has claimed, reading each next chunk while the broker works.
 */
final class Dispatch {
  /** A publish, with what is needed to record its verdict. */
  record Sent(
      TimerRow timer,
      Destination destination,
      Attempt attempt,
      double lateMillis,
      long acceptedAt) {}

  private record Leaving(TimerRow timer, MessageTable.Outgoing message) {}

  private static final int CHUNK = 500;
  private static final int CHUNK_BYTES = 1 << 20;

  /** What is left after this waits for the next round, so that a round's locks are soon free. */
  private static final Duration LONGEST_ROUND = Duration.ofMillis(250);

  /** Well before the database would give this lane to another replica. */
  private static final Duration LAST_PUBLISH = Duration.ofSeconds(8);

  /**
   * A message that is larger than any before it may be over the broker's limit, so it goes alone.
   */
  private static final AtomicInteger LARGEST_CONFIRMED = new AtomicInteger(64 * 1024);

  private final Round.Tools tools;
  private final Tx tx;
  private final Publisher publisher;
  private final Rules rules;
  private final ClockReading clock;
  private final long began = System.nanoTime();
  private int shown;

  final List<Sent> sent = new ArrayList<>();
  final List<Long> closed = Collections.synchronizedList(new ArrayList<>());
  final List<Long> unreadable = Collections.synchronizedList(new ArrayList<>());
  final Map<Integer, List<Long>> diverted = new HashMap<>();
  final List<ClosingEventTable.Link> writtenAhead = new ArrayList<>();

  Dispatch(Round.Tools tools, Tx tx, Publisher publisher, Rules rules, ClockReading clock) {
    this.tools = tools;
    this.tx = tx;
    this.publisher = publisher;
    this.rules = rules;
    this.clock = clock;
    publisher.tidy();
  }

  boolean hasTime() {
    return System.nanoTime() - began < LONGEST_ROUND.toNanos();
  }

  /**
   * Publishes in order. In a round of several chunks another thread feeds the broker, while this
   * one reads the next chunk and lets {@code meanwhile} see what has been sent before. Says whether
   * it got through them all.
   */
  boolean publish(List<TimerRow> timers, Consumer<List<Sent>> meanwhile) {
    CompletableFuture<Boolean> goOn = CompletableFuture.completedFuture(true);
    try {
      for (int from = 0, to; from < timers.size(); from = to) {
        if (from > 0 && !hasTime()) {
          return false;
        }
        to = endOfChunk(timers, from);
        List<TimerRow> chunk = timers.subList(from, to);
        if (chunk.get(0).size() > CHUNK_BYTES) {
          if (!goOn.join() || !publishLarge(chunk)) {
            return false;
          }
          continue;
        }
        List<Leaving> leaving = read(chunk);
        if (!goOn.join()) {
          return false;
        }
        List<Sent> before = List.copyOf(sent.subList(shown, sent.size()));
        shown = sent.size();
        goOn =
            CompletableFuture.supplyAsync(
                () -> publishAll(leaving),
                chunk.size() == timers.size() ? Runnable::run : tools.feeders);
        meanwhile.accept(before);
      }
      return goOn.join();
    } finally {
      goOn.join();
    }
  }

  private static int endOfChunk(List<TimerRow> timers, int from) {
    int to = from + 1;
    for (long bytes = timers.get(from).size(); to < timers.size() && to - from < CHUNK; to++) {
      bytes += timers.get(to).size();
      if (bytes > CHUNK_BYTES) {
        break;
      }
    }
    return to;
  }

  /** The lanes take turns at holding a large body. */
  private boolean publishLarge(List<TimerRow> one) {
    int bytes = one.get(0).size();
    if (!tools.largeBodies.take(bytes, LONGEST_ROUND)) {
      return false;
    }
    try {
      return publishAll(read(one));
    } finally {
      tools.largeBodies.giveBack(bytes);
    }
  }

  /** Reads messages, and sets aside those that are not to be published. */
  private List<Leaving> read(List<TimerRow> timers) {
    Map<Long, MessageTable.Outgoing> messages = new HashMap<>();
    MessageTable.readOutgoing(tx, Ids.of(timers, TimerRow::id))
        .forEach(message -> messages.put(message.id(), message));
    List<Leaving> leaving = new ArrayList<>();
    for (TimerRow timer : timers) {
      MessageTable.Outgoing message = messages.get(timer.id());
      Integer nextLane = message == null ? null : rules.nextLane(message.destination());
      if (message == null) {
        unreadable.add(timer.id());
      } else if (hasClosed(timer)) {
        closed.add(timer.id());
      } else if (nextLane != null) {
        diverted.computeIfAbsent(nextLane, lane -> new ArrayList<>()).add(timer.id());
      } else {
        leaving.add(new Leaving(timer, message));
      }
    }
    writtenAhead.addAll(
        tools.closingEvents.writeAhead(
            leaving.stream()
                .map(Leaving::timer)
                .filter(TimerRow::closing)
                .mapToLong(TimerRow::id)
                .toArray()));
    return leaving;
  }

  /** Says whether the round may go on. */
  private boolean publishAll(List<Leaving> leaving) {
    try {
      return leaving.stream().allMatch(one -> publishOne(one.timer(), one.message()));
    } finally {
      publisher.flush();
    }
  }

  private boolean publishOne(TimerRow timer, MessageTable.Outgoing message) {
    boolean alone = timer.suspect() || timer.size() > LARGEST_CONFIRMED.get();
    if (alone) {
      publisher.awaitVerdicts();
    }
    if (!publisher.prepare(message.destination().exchange())
        || System.nanoTime() - clock.askedNanos() > LAST_PUBLISH.toNanos()) {
      return false;
    }
    long millisLeft = millisLeft(timer);
    if (hasClosed(timer)) {
      closed.add(timer.id());
      return true;
    }
    if (millisLeft <= 0) {
      // A slow reading of the clock leaves it in doubt, and the next round takes a fresh one.
      return false;
    }
    Envelope envelope;
    try {
      envelope = OutgoingEnvelope.envelope(message, timer.endsAt(), millisLeft, tools.impersonate);
    } catch (RuntimeException damaged) {
      unreadable.add(timer.id());
      return true;
    }
    Attempt attempt =
        publisher.publish(timer.id(), message.destination(), envelope.encode(), message.body());
    double lateMillis = clock.latestAt(System.nanoTime()) - (double) timer.dueAt();
    sent.add(new Sent(timer, message.destination(), attempt, lateMillis, message.acceptedAt()));
    if (alone) {
      publisher.awaitVerdicts();
      if (attempt.verdict() == Attempt.Verdict.CONFIRMED) {
        LARGEST_CONFIRMED.accumulateAndGet(
            (int) Math.min(Integer.MAX_VALUE, timer.size() + 1024L), Math::max);
      }
    }
    return true;
  }

  /**
   * By the latest that the database's clock can be, so that no publish begins at or after the end.
   */
  private long millisLeft(TimerRow timer) {
    return timer.endsAt() == Window.NEVER
        ? Long.MAX_VALUE
        : (long) ((double) timer.endsAt() - clock.latestAt(System.nanoTime()));
  }

  /** By the earliest that the clock can be, so that no message expires before its end. */
  private boolean hasClosed(TimerRow timer) {
    return clock.earliestAt(System.nanoTime()) >= (double) timer.endsAt();
  }
}
