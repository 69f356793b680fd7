package dev.embargo.bench.report;

import dev.embargo.bench.system.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The results as Markdown. */
public final class Report {
  private Report() {}

  /** Targets are judged only at full size, since they are stated for it. */
  public static String markdown(Results results, String conditions, boolean judged) {
    StringBuilder page = new StringBuilder(conditions).append("\n");
    List<Subject> subjects = results.subjects();
    Predicate<Subject> other = subject -> subject.kind() != Kind.EMBARGO;
    Predicate<Figure> compared =
        figure ->
            subjects.stream()
                .filter(other)
                .anyMatch(subject -> results.median(subject, figure).isPresent());
    table(page, results, compared, subject -> subject.waiting() == 0);
    boolean stores = subjects.stream().anyMatch(subject -> subject.waiting() > 0);
    table(
        page,
        results,
        figure -> (stores || !compared.test(figure)) && !(judged && figure.bound() != null),
        other.negate());
    List<Targets.Verdict> verdicts = judged ? Targets.judge(results) : List.of();
    if (!verdicts.isEmpty()) {
      header(page, List.of("Work", "Target", "Measured", "Result"));
      for (Targets.Verdict verdict : verdicts) {
        String ratio =
            String.format(
                Locale.ROOT,
                verdict.ratio() > 0 && verdict.ratio() < 0.1 ? "%.4f" : "%.2f",
                verdict.ratio());
        row(
            page,
            List.of(verdict.work(), verdict.target(), ratio, verdict.met() ? "met" : "**missed**"));
      }
    }
    if (results.failures().isEmpty()) {
      page.append(
          "\nNo message was missing, early, doubled or altered, and no process ran out of memory.\n");
    }
    results
        .failures()
        .forEach(failure -> page.append("\n**Failed:** ").append(failure).append("\n"));
    return page.toString();
  }

  private static void table(
      StringBuilder page, Results results, Predicate<Figure> rows, Predicate<Subject> columns) {
    List<Subject> subjects = results.subjects().stream().filter(columns).toList();
    List<Figure> figures =
        results.figures().stream()
            .filter(rows)
            .filter(figure ->
                subjects.stream().anyMatch(subject -> results.median(subject, figure).isPresent()))
            .toList();
    if (figures.isEmpty()) {
      return;
    }
    header(
        page,
        Stream.concat(Stream.of("Median"), subjects.stream().map(Subject::toString)).toList());
    for (Figure figure : figures) {
      List<String> cells = new ArrayList<>(List.of(figure.name()));
      for (Subject subject : subjects) {
        OptionalDouble median = results.median(subject, figure);
        cells.add(median.isPresent() ? figure.format(median.getAsDouble()) : "");
      }
      row(page, cells);
    }
  }

  private static void header(StringBuilder page, List<String> cells) {
    row(page.append("\n"), cells);
    row(page, Collections.nCopies(cells.size(), "---"));
  }

  private static void row(StringBuilder page, List<String> cells) {
    page.append("| ").append(String.join(" | ", cells)).append(" |\n");
  }
}
