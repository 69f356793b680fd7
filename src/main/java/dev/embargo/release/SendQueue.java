package dev.embargo.release;

import dev.embargo.message.Destination;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What waits to be published. Destinations may pass each other, but each keeps its own order. */
final class SendQueue<T> {
  /** What became of an item that was offered. */
  enum Offer {
    TAKEN,
    /** Its destination must wait. */
    PASSED_OVER,
    /** All must wait. */
    STOPPED
  }

  private final Function<T, Destination> destinationOf;

  /** Linked, since items are taken from behind those that are passed over. */
  @SuppressWarnings("JdkObsolete")
  private final List<T> items = new LinkedList<>();

  SendQueue(Function<T, Destination> destinationOf) {
    this.destinationOf = destinationOf;
  }

  void addLast(List<T> more) {
    items.addAll(more);
  }

  /**
   * Puts at the front those whose destinations have nothing waiting, and the others at the back.
   */
  void addFirst(List<T> more) {
    if (more.isEmpty()) {
      return;
    }
    Set<Destination> waiting = stream().map(destinationOf).collect(Collectors.toSet());
    List<T> first = new ArrayList<>();
    more.forEach(item -> (waiting.contains(destinationOf.apply(item)) ? items : first).add(item));
    items.addAll(0, first);
  }

  /** Offers each item that is the first of its destination, until all must wait. */
  void offerEach(Function<T, Offer> taker) {
    Set<Destination> passedOver = new HashSet<>();
    for (Iterator<T> each = items.iterator(); each.hasNext(); ) {
      T item = each.next();
      Destination destination = destinationOf.apply(item);
      switch (passedOver.contains(destination) ? Offer.PASSED_OVER : taker.apply(item)) {
        case TAKEN -> each.remove();
        case PASSED_OVER -> passedOver.add(destination);
        case STOPPED -> {
          return;
        }
      }
    }
  }

  Stream<T> stream() {
    return items.stream();
  }

  int size() {
    return items.size();
  }
}
