package dev.embargo.release;

import dev.embargo.message.Destination;
import dev.embargo.store.Rule;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One version of the destination rules. A message that a rule holds back moves from its hashed lane
 * to the lane of its exchange's rule, then to that of its routing key's rule. It always passes them
 * in that order, so adding or lifting a rule never lets one message overtake another.
 */
final class Rules {
  static final Rules UNREAD = new Rules("", List.of());

  private final String version;
  private final Map<String, Rule> byExchange = new HashMap<>();
  private final Map<Destination, Rule> byDestination = new HashMap<>();

  /** For each rule's lane, that rule and then any of its exchange. */
  private final Map<Integer, List<Rule>> governing = new LinkedHashMap<>();

  private final List<Integer> openLanes;

  Rules(String version, List<Rule> rules) {
    this.version = version;
    for (Rule rule : rules) {
      if (rule.routingKey() == null) {
        byExchange.put(rule.exchange(), rule);
      } else {
        byDestination.put(new Destination(rule.exchange(), rule.routingKey()), rule);
      }
    }
    for (Rule rule : rules) {
      if (rule.holding()) {
        governing.put(
            rule.lane(),
            Stream.of(rule, byExchange.get(rule.exchange()))
                .filter(Objects::nonNull)
                .distinct()
                .toList());
      }
    }
    this.openLanes =
        governing.entrySet().stream()
            .filter(lane -> lane.getValue().stream().noneMatch(Rule::paused))
            .map(Map.Entry::getKey)
            .toList();
  }

  String version() {
    return version;
  }

  /** The rules' lanes that are in use and not paused. */
  List<Integer> openLanes() {
    return openLanes;
  }

  /** The rules that bind what is published from a lane; none unless it is a rule's. */
  List<Rule> governing(int lane) {
    return governing.getOrDefault(lane, List.of());
  }

  /** The lane that a message goes to from this one, or null if it is to be published. */
  @Nullable Integer nextLane(int lane, Destination destination) {
    List<Rule> passed = governing(lane);
    Rule forExchange = passed.isEmpty() ? byExchange.get(destination.exchange()) : null;
    if (forExchange != null && forExchange.holding()) {
      return forExchange.lane();
    }
    Rule forKey =
        passed.isEmpty() || passed.get(0).routingKey() == null
            ? byDestination.get(destination)
            : null;
    return forKey != null && forKey.holding() ? forKey.lane() : null;
  }

  boolean acceptsUnroutable(Destination destination) {
    return Stream.of(byExchange.get(destination.exchange()), byDestination.get(destination))
        .anyMatch(rule -> rule != null && rule.unroutableOk());
  }
}
