package dev.embargo.bench.rig;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Counts the CPU seconds of each party to a measurement, where Linux's /proc tells them. */
public final class Cpu {
  private static final double TICKS_PER_SECOND = 100;
  private static final Pattern SPACE = Pattern.compile(" ");

  private final long systemPid;
  private final Map<String, Double> before;

  /** Starts counting. */
  public Cpu(long systemPid) {
    this.systemPid = systemPid;
    before = read();
  }

  /** What has been used since the start, in words. */
  public String used() {
    return read().entrySet().stream()
        .map(now ->
            "%s %.1f"
                .formatted(now.getKey(), now.getValue() - before.getOrDefault(now.getKey(), 0.0)))
        .collect(Collectors.joining(", ", "CPU s: ", ""));
  }

  private Map<String, Double> read() {
    Map<String, Double> seconds = new LinkedHashMap<>();
    seconds.put("service", ofTree(systemPid));
    seconds.put("postgres", ofTree(Long.parseLong(Servers.setting("BENCH_POSTGRES_PID"))));
    seconds.put("broker", ofTree(Long.parseLong(Servers.setting("BENCH_BROKER_PID"))));
    seconds.put("driver", of(ProcessHandle.current(), false));
    return seconds;
  }

  private static double ofTree(long pid) {
    return ProcessHandle.of(pid).stream()
        .flatMap(root -> Stream.concat(Stream.of(root), root.descendants()))
        .mapToDouble(process -> of(process, true))
        .sum();
  }

  private static double of(ProcessHandle process, boolean withEndedChildren) {
    try {
      String stat = Files.readString(Path.of("/proc/" + process.pid() + "/stat"));
      // After the name come eleven other fields, then user and system time, own and children's.
      return SPACE
              .splitAsStream(stat.substring(stat.lastIndexOf(')') + 2))
              .skip(11)
              .limit(withEndedChildren ? 4 : 2)
              .mapToLong(Long::parseLong)
              .sum()
          / TICKS_PER_SECOND;
    } catch (IOException endedOrNotLinux) {
      return 0;
    }
  }
}
