package dev.embargo.faults;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Counts breaches, and keeps the first few of each kind. */
final class Findings {
  private static final int EXAMPLES = 5;

  private final Map<Breach, Integer> counts = new EnumMap<>(Breach.class);
  private final Map<Breach, List<String>> examples = new EnumMap<>(Breach.class);

  synchronized void add(Breach breach, Object example) {
    if (counts.merge(breach, 1, Integer::sum) <= EXAMPLES) {
      examples.computeIfAbsent(breach, _ -> new ArrayList<>()).add(example.toString());
    }
  }

  synchronized Findings copy() {
    Findings copy = new Findings();
    copy.counts.putAll(counts);
    examples.forEach((breach, some) -> copy.examples.put(breach, new ArrayList<>(some)));
    return copy;
  }

  synchronized Set<Breach> breaches() {
    return Set.copyOf(counts.keySet());
  }

  synchronized int count() {
    return counts.values().stream().mapToInt(Integer::intValue).sum();
  }

  @Override
  public synchronized String toString() {
    return counts.keySet().stream()
        .map(b -> "%d %s%n  %s".formatted(counts.get(b), b, String.join("\n  ", examples.get(b))))
        .collect(Collectors.joining("\n"));
  }
}
