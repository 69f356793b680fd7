package dev.embargo.bench;

import dev.embargo.bench.report.Chart;
import dev.embargo.bench.report.Report;
import dev.embargo.bench.report.Results;
import dev.embargo.bench.rig.Servers;
import dev.embargo.bench.scenario.Effort;
import dev.embargo.bench.scenario.Plan;
import dev.embargo.bench.scenario.Scenario;
import dev.embargo.bench.system.Kind;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

/** The command line of the benchmark. scripts/bench builds it and starts the servers. */
@Command(
    name = "scripts/bench",
    sortOptions = false,
    description = "Measures the packaged service beside its peers and the broker alone.",
    footer = {
      "",
      "  --no-build            use the jars that are already built",
      "  --servers DIR         use or start the servers in DIR, and leave them running",
      "  BENCH_JAVA_OPTS       more flags for the service's JVM, such as a profiler's",
      "  BENCH_PEER_JAVA_OPTS  the same for the peers and the broker alone"
    })
public final class Bench implements Callable<Integer> {
  private static final Path PROJECT = Path.of(System.getProperty("project", "."));

  @Parameters(
      paramLabel = "SCENARIO",
      description = "Any of ${COMPLETION-CANDIDATES}. Default: all.")
  Set<Scenario> scenarios = new HashSet<>();

  @Option(
      names = "--systems",
      split = ",",
      paramLabel = "NAME",
      description = "Any of ${COMPLETION-CANDIDATES}. Default: all.")
  Set<Kind> systems = new HashSet<>();

  @Option(
      names = "--waiting",
      split = ",",
      paramLabel = "N",
      description =
          "Sizes of Embargo's store. Default: 0, and with no scenario named also 1000000 and 10000000.")
  List<Integer> waiting = new ArrayList<>();

  @Option(
      names = "--repeats",
      paramLabel = "N",
      description = "Runs behind each median. Default: 3.")
  int repeats = 3;

  @Option(
      names = "--scale",
      paramLabel = "F",
      description = "Multiplies all sizes. Targets are judged only at 1.")
  double scale = 1;

  @Option(
      names = "--snapshot-minutes",
      paramLabel = "N",
      description = "The length of the scenario snapshot. Default: 10.")
  int snapshotMinutes = 10;

  @Option(names = "--smoke", description = "Tiny sizes and no warm-up, to show that it works.")
  boolean smoke;

  @Option(
      names = "--plugin",
      paramLabel = "URI",
      description = "A broker with the delayed-exchange plugin, as amqp://...")
  @Nullable URI plugin;

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "For results and logs. Default: bench/target/results.")
  Path out = PROJECT.resolve("bench/target/results");

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Shows this.")
  boolean help;

  public static void main(String[] arguments) {
    Locale.setDefault(Locale.ROOT);
    System.exit(new CommandLine(new Bench()).execute(arguments));
  }

  @Override
  public Integer call() throws Exception {
    applyDefaults();
    Files.createDirectories(out);
    Effort effort =
        smoke
            ? new Effort(1, 0.002, false, snapshotMinutes)
            : new Effort(repeats, scale, true, snapshotMinutes);
    Results results = new Results(System.out::println);
    String conditions = conditions(effort);
    results.say(conditions);
    Plan plan =
        new Plan(
            scenarios,
            waiting.stream().sorted().distinct().toList(),
            effort,
            results,
            PROJECT,
            out);
    systems.stream().sorted().forEach(kind -> plan.measure(kind, plugin));
    String report = Report.markdown(results, conditions, effort.scale() == 1);
    Files.writeString(out.resolve("results.md"), report);
    Files.writeString(out.resolve("performance.svg"), Chart.svg(results));
    System.out.println("\n" + report + "\nThe table, the chart and the logs are in " + out);
    return results.failures().isEmpty() ? 0 : 1;
  }

  private void applyDefaults() {
    require(
        repeats > 0 && scale > 0 && snapshotMinutes > 0,
        "--repeats, --scale and --snapshot-minutes must be above 0");
    require(waiting.stream().allMatch(size -> size >= 0), "--waiting cannot be negative");
    require(plugin != null || !systems.contains(Kind.PLUGIN), "The plugin needs --plugin URI");
    if (waiting.isEmpty()) {
      waiting = scenarios.isEmpty() && !smoke ? List.of(0, 1_000_000, 10_000_000) : List.of(0);
    }
    if (scenarios.isEmpty()) {
      scenarios = smoke ? Scenario.inSmokeRun() : EnumSet.allOf(Scenario.class);
    }
    if (systems.isEmpty()) {
      systems = EnumSet.complementOf(EnumSet.of(Kind.PLUGIN));
    }
    if (plugin != null) {
      systems.add(Kind.PLUGIN);
    }
  }

  private void require(boolean holds, String problem) {
    if (!holds) {
      throw new ParameterException(new CommandLine(this), problem);
    }
  }

  private String conditions(Effort effort) throws Exception {
    String bursts =
        systems.stream()
            .sorted()
            .map(kind -> "%s %,d".formatted(kind, effort.of(kind.burst())))
            .collect(Collectors.joining(", "));
    return "%s. Repeats: %d (Quartz and JobRunr: 1). Messages in a burst: %s.%s"
        .formatted(
            Servers.describe(),
            effort.repeats(),
            bursts,
            effort.scale() == 1 ? "" : " Sizes are scaled, so no target is judged.");
  }
}
