package dev.embargo.api;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Starts work in its order of arrival while its costs fit a capacity. Work that costs more than all
 * of it goes alone. No thread waits here.
 */
final class WorkQueue {
  /** A place in the queue, and then among the work that runs. */
  final class Place {
    private final long cost;
    private final Runnable start;

    private Place(long cost, Runnable start) {
      this.cost = Math.min(cost, capacity);
      this.start = start;
    }

    /** Gives up waiting, unless the work has been started. */
    boolean leave() {
      boolean left;
      synchronized (WorkQueue.this) {
        left = waiting.remove(this);
      }
      startWhatFits();
      return left;
    }

    void finish() {
      synchronized (WorkQueue.this) {
        waiting.remove(this);
        used -= running.remove(this) ? cost : 0;
      }
      startWhatFits();
    }
  }

  private final long capacity;
  private final Set<Place> waiting = new LinkedHashSet<>();
  private final Set<Place> running = new LinkedHashSet<>();
  private long used;

  WorkQueue(long capacity) {
    this.capacity = capacity;
  }

  /** The work is not started before {@link #join}, so that it can know its place by then. */
  Place placeFor(long cost, Runnable start) {
    return new Place(cost, start);
  }

  void join(Place place) {
    synchronized (this) {
      waiting.add(place);
    }
    startWhatFits();
  }

  synchronized boolean anyWaiting() {
    return !waiting.isEmpty();
  }

  private void startWhatFits() {
    List<Place> started = new ArrayList<>();
    synchronized (this) {
      for (Place next : waiting) {
        if (used + next.cost > capacity) {
          break;
        }
        used += next.cost;
        started.add(next);
      }
      started.forEach(waiting::remove);
      running.addAll(started);
    }
    started.forEach(place -> place.start.run());
  }
}
