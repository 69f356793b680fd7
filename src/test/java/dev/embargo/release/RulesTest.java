package dev.embargo.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.embargo.message.Destination;
import dev.embargo.message.TopicPattern;
import dev.embargo.message.Window;
import dev.embargo.store.release.Rule;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Random;
import java.util.TreeSet;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Moves messages through lanes in memory, while overlapping rules come, pause, resume and go. */
class RulesTest {
  private static final int HOME = 0;
  private static final List<String> KEYS = List.of("a.x", "a.y", "b.x", "b.y", "a", "c.a.x");
  private static final List<String> PATTERNS =
      Arrays.asList(null, "#", "a.#", "*.x", "#.x", "b.*", "a.x", "b.y");

  private final Map<String, Rule> stored = new HashMap<>();
  private final Map<List<Integer>, Integer> overlaps = new HashMap<>();
  private final Map<Integer, TreeSet<Integer>> lanes = new HashMap<>();
  private final List<String> sent = new ArrayList<>();
  private final TreeSet<Integer> waiting = new TreeSet<>();
  private Rules rules = Rules.UNREAD;
  private int lastLane = 1000;

  @Property(seed = "1", tries = 200)
  void aMessageLeavesInOrderUnderAllItsRulesAndWaitsForNoOther(@ForAll long seed) {
    new RulesTest().play(new Random(seed));
  }

  private void play(Random random) {
    for (int step = 0; step < 400; step++) {
      String pattern = PATTERNS.get(random.nextInt(PATTERNS.size()));
      switch (random.nextInt(12)) {
        case 0 -> set(pattern, random.nextInt(3) == 0);
        case 1, 2 -> removeIfSpent(stored.get(pattern));
        case 3, 4, 5 -> {
          lane(HOME).add(sent.size());
          waiting.add(sent.size());
          sent.add(KEYS.get(random.nextInt(KEYS.size())));
        }
        default -> open().stream().filter(lane -> random.nextInt(3) == 0).forEach(this::advance);
      }
    }

    while (open().stream().anyMatch(lane -> !lane(lane).isEmpty())) {
      open().forEach(this::advance);
    }
    assertThat(waiting)
        .allMatch(
            number -> matching(sent.get(number)).stream().anyMatch(rule -> rule.pausedUntil() > 0));
  }

  private List<Integer> open() {
    List<Integer> open = new ArrayList<>(rules.openLanes());
    open.add(HOME);
    return open;
  }

  private void advance(int lane) {
    Integer number = lane(lane).pollFirst();
    if (number == null) {
      return;
    }
    String key = sent.get(number);
    Integer next = rules.nextLane(lane, new Destination("out", key));
    if (next != null) {
      lane(next).add(number);
      return;
    }
    assertThat(rules.governing(lane)).containsExactlyInAnyOrderElementsOf(matching(key));
    assertThat(waiting.headSet(number)).noneMatch(earlier -> sent.get(earlier).equals(key));
    waiting.remove(number);
  }

  private List<Rule> matching(String key) {
    return stored.values().stream()
        .filter(rule ->
            rule.routingKey() == null
                || TopicPattern.of(rule.routingKey()).matches(TopicPattern.wordsOf(key)))
        .toList();
  }

  private void set(String pattern, boolean paused) {
    int lane = stored.containsKey(pattern) ? stored.get(pattern).lane() : ++lastLane;
    stored.put(
        pattern,
        new Rule(lane, "out", pattern, paused ? Window.NEVER : 0, null, null, false, true, 0));
    if (pattern != null) {
      rules.overlapsFor(lane, "out", pattern).forEach(members -> overlaps.put(members, ++lastLane));
    }
    reload();
  }

  /** As {@code RuleTable.clearSpent} does it. */
  private void removeIfSpent(Rule rule) {
    if (rule != null
        && rule.pausedUntil() == 0
        && lane(rule.lane()).isEmpty()
        && overlaps.entrySet().stream()
            .allMatch(
                one -> !one.getKey().contains(rule.lane()) || lane(one.getValue()).isEmpty())) {
      stored.remove(rule.routingKey());
      overlaps.keySet().removeIf(members -> members.contains(rule.lane()));
      reload();
    }
  }

  private void reload() {
    rules = new Rules("", List.copyOf(stored.values()), Map.copyOf(overlaps));
  }

  private NavigableSet<Integer> lane(int number) {
    return lanes.computeIfAbsent(number, _ -> new TreeSet<>());
  }
}
