package dev.embargo.intake;

import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Knows since when the broker has had room to send a delivery. While a consumer has room, a message
 * goes to it at once and nothing can pass it, whatever its priority.
 */
final class PrefetchRoom {
  /** Deliveries up to this tag have had room from this time on. */
  private record Room(long lastTag, long since) {}

  /** The time that an acknowledgement is given to take effect in the broker. */
  private static final long ACKNOWLEDGEMENT_MILLIS = 250;

  private final int prefetch;
  private final Deque<Room> rooms = new ArrayDeque<>();

  /** For a consumer that got its first delivery at this time, and may have stood by until then. */
  PrefetchRoom(int prefetch, long activeSince) {
    this.prefetch = prefetch;
    rooms.add(new Room(prefetch, activeSince));
  }

  void settled(long lastTag, long time) {
    rooms.add(new Room(lastTag + prefetch, time + ACKNOWLEDGEMENT_MILLIS));
  }

  /**
   * Whether a delivery may have had to wait in the queue. Ask with rising tags.
   *
   * @param sentAfter a time before which it cannot have been in the queue
   */
  boolean mayHaveWaited(long tag, long sentAfter) {
    while (!rooms.isEmpty() && rooms.getFirst().lastTag() < tag) {
      rooms.removeFirst();
    }
    return rooms.isEmpty() || rooms.getFirst().since() > sentAfter;
  }
}
