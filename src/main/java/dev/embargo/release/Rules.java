package dev.embargo.release;

import dev.embargo.message.Destination;
import dev.embargo.message.OpenTimes;
import dev.embargo.message.TopicPattern;
import dev.embargo.message.VirtualHost;
import dev.embargo.message.Window;
import dev.embargo.store.Tx;
import dev.embargo.store.release.OverlapTable;
import dev.embargo.store.release.Rule;
import dev.embargo.store.release.RuleTable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One version of the destination rules, and the way that they give each message: the lane of its
 * exchange's rule, then one for each pattern that it matches, then that of its routing key's rule.
 *
 * <p>Patterns come in the order in which they began to hold. The first has its own lane, and each
 * further one the lane of its overlap with those before. So the same rules bind all that is in a
 * lane, and the last lane of a way is bound by every rule of its messages. A way only gains lanes
 * or loses empty ones, so adding or lifting a rule never lets one message overtake another.
 */
public final class Rules {
  static final Rules UNREAD = new Rules("", List.of(), Map.of());

  private record Wildcard(Rule rule, TopicPattern pattern) {}

  private record Lane(List<Rule> governing, OpenTimes times) {}

  private static final Lane UNRULED = new Lane(List.of(), OpenTimes.ALWAYS);

  private final String version;
  private final List<Rule> all;
  private final Map<List<Integer>, Integer> overlaps;
  private final Map<String, Rule> byExchange = new HashMap<>();
  private final Map<String, List<Wildcard>> wildcards = new HashMap<>();
  private final Map<Destination, Rule> byDestination = new HashMap<>();
  private final Map<Integer, OpenTimes> ownTimes = new HashMap<>();
  private final Map<Integer, Lane> lanes = new LinkedHashMap<>();
  private final List<Integer> openLanes;

  Rules(String version, List<Rule> rules, Map<List<Integer>, Integer> overlaps) {
    this.version = version;
    this.all = rules;
    this.overlaps = overlaps;
    rules.stream().sorted(Comparator.comparingInt(Rule::lane)).forEach(this::index);
    Map<Integer, Rule> holding = new HashMap<>();
    for (Rule rule : rules) {
      if (rule.holding()) {
        holding.put(rule.lane(), rule);
        addLane(rule.lane(), isExact(rule) ? covering(rule) : withExchange(List.of(rule)));
      }
    }
    overlaps.forEach((members, lane) -> {
      // Whoever reads without the lock can see an overlap that is newer than the rules.
      if (holding.keySet().containsAll(members)) {
        addLane(
            lane,
            withExchange(
                members.stream().map(one -> Objects.requireNonNull(holding.get(one))).toList()));
      }
    });
    this.openLanes = lanes.keySet().stream().filter(this::mayOpen).toList();
  }

  public static Rules read(Tx tx, VirtualHost host, String version) {
    return new Rules(version, RuleTable.all(tx, host), OverlapTable.all(tx, host));
  }

  private void index(Rule rule) {
    ownTimes.put(rule.lane(), OpenTimes.of(rule.pausedUntil(), rule.hours()));
    String key = rule.routingKey();
    if (key == null) {
      byExchange.put(rule.exchange(), rule);
    } else if (isExact(rule)) {
      byDestination.put(new Destination(rule.exchange(), key), rule);
    } else {
      wildcards
          .computeIfAbsent(rule.exchange(), exchange -> new ArrayList<>())
          .add(new Wildcard(rule, TopicPattern.of(key)));
    }
  }

  private static boolean isExact(Rule rule) {
    return rule.routingKey() != null && !TopicPattern.of(rule.routingKey()).hasWildcard();
  }

  private void addLane(int lane, List<Rule> governing) {
    lanes.put(lane, new Lane(governing, timesOf(governing)));
  }

  private List<Rule> withExchange(List<Rule> some) {
    return Stream.concat(
            some.stream(), Stream.ofNullable(byExchange.get(some.getFirst().exchange())))
        .distinct()
        .toList();
  }

  private List<Wildcard> wildcardsOn(String exchange) {
    return wildcards.getOrDefault(exchange, List.of());
  }

  String version() {
    return version;
  }

  public List<Rule> all() {
    return all;
  }

  /** A rule, and those that apply to all that it does. */
  public List<Rule> covering(Rule rule) {
    List<Rule> covering = new ArrayList<>(List.of(rule));
    if (rule.routingKey() != null) {
      TopicPattern own = TopicPattern.of(rule.routingKey());
      wildcardsOn(rule.exchange()).stream()
          .filter(other -> other.pattern().covers(own))
          .forEach(other -> covering.add(other.rule()));
    }
    return withExchange(covering);
  }

  /** When all of these rules let messages leave. */
  public OpenTimes timesOf(List<Rule> some) {
    return some.stream()
        .map(rule -> Objects.requireNonNull(ownTimes.get(rule.lane())))
        .reduce(OpenTimes.ALWAYS, OpenTimes::and);
  }

  /** A rule's own lane, and those of the overlaps in which it is the latest. */
  public List<Integer> lanesOf(Rule rule) {
    List<Integer> own = new ArrayList<>(List.of(rule.lane()));
    overlaps.forEach((members, lane) -> {
      if (members.getLast() == rule.lane()) {
        own.add(lane);
      }
    });
    return own;
  }

  public int overlapCount() {
    return overlaps.size();
  }

  /** The overlaps that a rule needs once it begins to hold, which makes it the latest. */
  public List<List<Integer>> overlapsFor(int lane, String exchange, String routingKey) {
    TopicPattern pattern = TopicPattern.of(routingKey);
    Set<Integer> met =
        wildcardsOn(exchange).stream()
            .filter(other -> other.rule().holding() && other.rule().lane() < lane)
            .filter(other -> pattern.hasWildcard() && other.pattern().overlaps(pattern))
            .map(other -> other.rule().lane())
            .collect(Collectors.toSet());
    return Stream.concat(
            met.stream().map(List::of), overlaps.keySet().stream().filter(met::containsAll))
        .map(earlier -> Stream.concat(earlier.stream(), Stream.of(lane)).toList())
        .filter(members -> !overlaps.containsKey(members))
        .toList();
  }

  /** The rules' lanes that are in use and not paused without an end. */
  List<Integer> openLanes() {
    return openLanes;
  }

  boolean mayOpen(int lane) {
    return times(lane).pausedUntil() != Window.NEVER;
  }

  /** The rules that bind what is published from a lane; none unless it is a rule's. */
  public List<Rule> governing(int lane) {
    return lanes.getOrDefault(lane, UNRULED).governing();
  }

  OpenTimes times(int lane) {
    return lanes.getOrDefault(lane, UNRULED).times();
  }

  /** The lane that a message goes to from this one, or null if it is to be published. */
  @Nullable Integer nextLane(int lane, Destination destination) {
    if (lanes.isEmpty()) {
      return null;
    }
    List<Integer> way = new ArrayList<>();
    List<Integer> patterns = new ArrayList<>();
    for (Rule rule : matching(destination)) {
      if (rule.holding()) {
        boolean isPattern =
            rule.routingKey() != null
                && !byDestination.containsKey(new Destination(rule.exchange(), rule.routingKey()));
        if (isPattern) {
          patterns.add(rule.lane());
        }
        way.add(
            isPattern && patterns.size() > 1
                ? Objects.requireNonNull(overlaps.get(patterns))
                : rule.lane());
      }
    }
    int next = way.indexOf(lane) + 1;
    return next < way.size() ? way.get(next) : null;
  }

  boolean acceptsUnroutable(Destination destination) {
    return !all.isEmpty() && matching(destination).stream().anyMatch(Rule::unroutableOk);
  }

  /** In the order of the message's way. */
  private List<Rule> matching(Destination destination) {
    String exchange = destination.exchange();
    String key = TopicPattern.escape(destination.routingKey());
    List<Rule> matching = new ArrayList<>();
    Rule forExchange = byExchange.get(exchange);
    if (forExchange != null) {
      matching.add(forExchange);
    }
    if (wildcards.containsKey(exchange)) {
      List<String> words = TopicPattern.wordsOf(key);
      for (Wildcard wildcard : wildcardsOn(exchange)) {
        if (wildcard.pattern().matches(words)) {
          matching.add(wildcard.rule());
        }
      }
    }
    Rule forKey = byDestination.get(new Destination(exchange, key));
    if (forKey != null) {
      matching.add(forKey);
    }
    return matching;
  }
}
