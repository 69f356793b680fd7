package dev.embargo.faults;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;

/** Every message of one trial, by its number. */
final class Ledger {
  /** Tells this trial's messages from others in the same store, as their app_id. */
  final String trial;

  private final List<Item> items = new ArrayList<>();
  private int firstOpen;

  Ledger(String trial) {
    this.trial = trial;
  }

  synchronized Item add(Kind kind, Way way, Random random) {
    return add(kind, way, random, items.size());
  }

  synchronized Item replacementOf(Item item, Random random) {
    return add(Kind.REPLACEMENT, item.way, random, item.number);
  }

  private Item add(Kind kind, Way way, Random random, int keyNumber) {
    long now = System.currentTimeMillis();
    Item item = new Item(items.size(), kind, way, now, kind.lead(random), keyNumber);
    items.add(item);
    return item;
  }

  /** Consecutive numbers, so one for each lane. */
  synchronized List<Item> addProbes(Way way, Random random) {
    return Stream.generate(() -> add(Kind.PROBE, way, random)).limit(Item.LANES).toList();
  }

  synchronized Item get(int number) {
    return items.get(number);
  }

  synchronized List<Item> all() {
    return List.copyOf(items);
  }

  synchronized int size() {
    return items.size();
  }

  synchronized long acknowledged() {
    return items.stream().filter(Item::isAcknowledged).count();
  }

  /** The oldest message that must arrive and has not, or whose producer still waits for a reply. */
  synchronized Optional<Item> firstOpen() {
    for (; firstOpen < items.size(); firstOpen++) {
      Item item = items.get(firstOpen);
      if (item.acknowledgedAt == 0
          || (item.isAcknowledged() && item.kind.mustArrive() && item.arrivedAs == 0)) {
        return Optional.of(item);
      }
    }
    return Optional.empty();
  }
}
