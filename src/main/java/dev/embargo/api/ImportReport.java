package dev.embargo.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.embargo.message.Refusal;
import dev.embargo.transfer.LineResult;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What became of the lines of an import.
 *
 * @param present how many were here already
 * @param problems the first of those that were refused
 * @param presentLines in a dry run, the first of those that are here already
 * @param incomplete what is missing from an export among the lines
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record ImportReport(
    long imported,
    long present,
    long refused,
    List<LineProblem> problems,
    @Nullable List<Long> presentLines,
    @Nullable String incomplete) {

  /** Why a line was refused. */
  public record LineProblem(long line, Problem problem) {}

  /** Adds up results in bounded memory. */
  static final class Tally implements Consumer<LineResult> {
    private static final int MOST_LISTED = 10_000;

    private final boolean dryRun;
    private final List<LineProblem> problems = new ArrayList<>();
    private final List<Long> presentLines = new ArrayList<>();
    private long imported;
    private long present;
    private long refused;

    Tally(boolean dryRun) {
      this.dryRun = dryRun;
    }

    @Override
    public void accept(LineResult result) {
      Refusal refusal = result.refusal();
      if (refusal != null) {
        if (refused++ < MOST_LISTED) {
          problems.add(new LineProblem(result.line(), Problem.of(refusal, true)));
        }
      } else if (result.isNew()) {
        imported++;
      } else if (present++ < MOST_LISTED) {
        presentLines.add(result.line());
      }
    }

    ImportReport report(@Nullable String incomplete) {
      problems.sort(Comparator.comparingLong(LineProblem::line));
      return new ImportReport(
          imported, present, refused, problems, dryRun ? presentLines : null, incomplete);
    }
  }
}
