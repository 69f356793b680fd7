package dev.embargo.bench.report;

import dev.embargo.bench.load.Time;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.Consumer;

/** Every value measured in a run, and what went wrong. Each is printed as it comes. */
public final class Results {
  private final Map<Figure, Map<Subject, List<Double>>> values = new LinkedHashMap<>();
  private final List<String> failures = new ArrayList<>();
  private final long began = Time.millis();
  private final Consumer<String> progress;

  public Results(Consumer<String> progress) {
    this.progress = progress;
  }

  public void add(Subject subject, Figure figure, double value, String detail) {
    values
        .computeIfAbsent(figure, _ -> new LinkedHashMap<>())
        .computeIfAbsent(subject, _ -> new ArrayList<>())
        .add(value);
    say("%-14s %-42s %12s   %s".formatted(subject, figure.name(), figure.format(value), detail));
  }

  public void fail(String what, Exception cause) {
    failures.add(what + ": " + cause);
    say("FAILED " + what);
    cause.printStackTrace(System.out);
  }

  public void say(String line) {
    long seconds = (Time.millis() - began) / 1_000;
    progress.accept("%02d:%02d %s".formatted(seconds / 60, seconds % 60, line.stripTrailing()));
  }

  public List<String> failures() {
    return List.copyOf(failures);
  }

  OptionalDouble median(Subject subject, Figure figure) {
    List<Double> sorted =
        values.getOrDefault(figure, Map.of()).getOrDefault(subject, List.of()).stream()
            .sorted()
            .toList();
    int size = sorted.size();
    return size == 0
        ? OptionalDouble.empty()
        : OptionalDouble.of((sorted.get((size - 1) / 2) + sorted.get(size / 2)) / 2);
  }

  List<Figure> figures() {
    return List.copyOf(values.keySet());
  }

  /** Embargo first, with its stores from small to large. */
  List<Subject> subjects() {
    return values.values().stream()
        .flatMap(row -> row.keySet().stream())
        .distinct()
        .sorted(Comparator.comparing(Subject::kind).reversed().thenComparingInt(Subject::waiting))
        .toList();
  }
}
