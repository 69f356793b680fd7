package dev.embargo.ops;

import dev.embargo.message.State;
import dev.embargo.store.messages.Ended;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Hands ended messages to a thread that reports them. When it is full, reports are dropped. */
final class EndedQueue {
  private static final int MOST_IDS = 2_000_000;
  private static final int MOST_EVENTS = 20_000;

  private final BlockingQueue<Ended> waiting = new LinkedBlockingQueue<>(MOST_EVENTS);
  private final Semaphore room = new Semaphore(MOST_IDS);

  void offer(Ended ended) {
    if (room.tryAcquire(ended.ids().length) && !waiting.offer(ended)) {
      room.release(ended.ids().length);
    }
  }

  /** What waits, with small events joined and large ones cut to {@code most} ids each. */
  List<Ended> take(int most, Duration patience) throws InterruptedException {
    Ended first = waiting.poll(patience.toNanos(), TimeUnit.NANOSECONDS);
    if (first == null) {
      return List.of();
    }
    List<Ended> events = new ArrayList<>(List.of(first));
    waiting.drainTo(events, first.ids().length < most ? most / 10 : 0);
    room.release(events.stream().mapToInt(ended -> ended.ids().length).sum());
    List<Ended> pieces = new ArrayList<>();
    for (State state : State.values()) {
      long[] ids =
          events.stream()
              .filter(ended -> ended.state() == state)
              .flatMapToLong(ended -> Arrays.stream(ended.ids()))
              .toArray();
      for (int from = 0; from < ids.length; from += most) {
        pieces.add(
            new Ended(state, Arrays.copyOfRange(ids, from, Math.min(ids.length, from + most))));
      }
    }
    return List.copyOf(pieces);
  }
}
