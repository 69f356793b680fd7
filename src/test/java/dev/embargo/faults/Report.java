package dev.embargo.faults;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** What a run sent and suffered, and how long each kind of fault held the service up. */
final class Report {
  private final Map<String, List<Episode>> episodes = new TreeMap<>();
  private final Map<Episode, Integer> copies = new HashMap<>();
  private final Map<String, Integer> states = new TreeMap<>();
  private final StringBuilder findings = new StringBuilder();
  private long acknowledged;

  void add(Layout layout, Trial trial, Audit audit) {
    for (Episode episode : trial.episodes) {
      episodes.computeIfAbsent(episode.mishap().name(), name -> new ArrayList<>()).add(episode);
    }
    copies.putAll(audit.copies);
    audit.states.forEach((state, count) -> states.merge(state, count, Integer::sum));
    acknowledged += trial.ledger.acknowledged();
    if (audit.findings.count() > 0) {
      findings.append("%s:%n%s%n".formatted(layout, audit.findings));
    }
  }

  long acknowledged() {
    return acknowledged;
  }

  int faults() {
    return episodes.values().stream().mapToInt(List::size).sum();
  }

  String findings() {
    return findings.toString();
  }

  @Override
  public String toString() {
    return """
    %,d messages acknowledged, %d faults. Records: %s

    | Fault | Times | Resumed after, median (s) | Longest (s) | Most copies |
    | --- | --- | --- | --- | --- |
    %s
    %s
    """
        .formatted(
            acknowledged,
            faults(),
            states,
            episodes.keySet().stream().map(this::row).collect(Collectors.joining()),
            findings.isEmpty() ? "No promise was broken." : findings);
  }

  private String row(String name) {
    List<Episode> those = episodes.get(name);
    double[] seconds =
        those.stream()
            .flatMap(episode -> episode.resumedAfter().stream())
            .mapToDouble(time -> time.toMillis() / 1000.0)
            .sorted()
            .toArray();
    return "| `%s` | %d | %.1f | %.1f | %d |%n"
        .formatted(
            name,
            those.size(),
            seconds[seconds.length / 2],
            seconds[seconds.length - 1],
            those.stream()
                .mapToInt(episode -> copies.getOrDefault(episode, 0))
                .max()
                .orElseThrow());
  }
}
