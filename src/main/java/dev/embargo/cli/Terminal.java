package dev.embargo.cli;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Prints results to standard output, and progress and trouble to standard error. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class Terminal {
  /** What a producer wrote must not move the cursor or turn the text around. */
  private static final Pattern CONTROLS =
      Pattern.compile("[\\p{Cc}\\u202A-\\u202E\\u2066-\\u2069]");

  private static final long PROGRESS_EVERY_NANOS = 200_000_000;

  @Spec CommandSpec command;

  @Option(names = "--json", order = 100, description = "Print JSON, one value on each line.")
  boolean json;

  /** Java can ask only about standard input and output, so the launcher tells. */
  private final boolean watched = Boolean.getBoolean("embargo.terminal");

  private boolean showsProgress;
  private long progressAt = System.nanoTime();

  static String printable(String text) {
    return CONTROLS.matcher(text).replaceAll("\uFFFD");
  }

  static String count(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

  void result(JsonNode value, Supplier<List<String>> forPeople) {
    if (json) {
      clearProgress();
      command.commandLine().getOut().println(value);
    } else {
      forPeople.get().forEach(this::text);
    }
  }

  /** Left out of JSON output. */
  void text(String line) {
    if (!json) {
      clearProgress();
      command.commandLine().getOut().println(printable(line));
    }
  }

  void note(String line) {
    clearProgress();
    command.commandLine().getErr().println(printable(line));
  }

  void progress(Supplier<String> line) {
    if (watched && System.nanoTime() - progressAt > PROGRESS_EVERY_NANOS) {
      overwrite(line.get());
      showsProgress = true;
      progressAt = System.nanoTime();
    }
  }

  void clearProgress() {
    if (showsProgress) {
      overwrite("");
      showsProgress = false;
    }
  }

  private void overwrite(String line) {
    PrintWriter err = command.commandLine().getErr();
    err.print("\r" + line + "\u001B[K");
    err.flush();
  }
}
