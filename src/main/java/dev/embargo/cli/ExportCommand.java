package dev.embargo.cli;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "export",
    description = {
      "Write messages, schedules and rules as JSON Lines.",
      "By default, everything that has not ended for good. The file holds the bodies."
    },
    footer = "%nExample:%n  embargo export --tenant acme -o acme.jsonl")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ExportCommand implements Callable<Integer> {
  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "It appears once it is whole. Default: -, which is standard output.")
  @Nullable Path output;

  @Option(names = "--ended", description = "Also what was delivered, cancelled or replaced.")
  boolean ended;

  @Option(names = "--dry-run", description = "Only count the lines and their bytes.")
  boolean dryRun;

  @Mixin Filters filters;
  @Mixin Terminal terminal;
  @Mixin Services services;

  @Override
  public Integer call() throws IOException {
    if (dryRun) {
      report(write(OutputStream.nullOutputStream()));
    } else if (output == null || output.toString().equals("-")) {
      // System.out would go on to the end after a write has failed.
      write(new FileOutputStream(FileDescriptor.out));
    } else {
      report(writeFile(output));
    }
    return 0;
  }

  private void report(ExportWriter written) {
    terminal.result(
        Json.object()
            .put("lines", written.lines())
            .put("bytes", written.bytes())
            .put("dryRun", dryRun),
        () -> List.of((dryRun ? "Would export " : "Exported ") + written.sum() + "."));
  }

  /**
   * An earlier export stays until the new one is whole, and only its owner can read the new one.
   */
  private ExportWriter writeFile(Path target) throws IOException {
    if (Files.exists(target) && !Files.isRegularFile(target)) {
      throw Failure.wrongUse(target + " is not a plain file; for a pipe, leave out --output.");
    }
    Path partial =
        Files.createTempFile(target.toAbsolutePath().getParent(), "embargo-", ".partial");
    partial.toFile().deleteOnExit();
    try (FileOutputStream out = new FileOutputStream(partial.toFile())) {
      ExportWriter written = write(out);
      out.getFD().sync();
      Files.move(partial, target, ATOMIC_MOVE);
      return written;
    } finally {
      Files.deleteIfExists(partial);
    }
  }

  private ExportWriter write(OutputStream target) throws IOException {
    Map<String, String> query = filters.query();
    Filters.add(query, "ended", ended ? "true" : null);
    ExportWriter writer = new ExportWriter(target, terminal);
    writer.export(services.all(), query);
    return writer;
  }
}
