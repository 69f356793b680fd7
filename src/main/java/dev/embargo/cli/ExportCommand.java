package dev.embargo.cli;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.embargo.format.Completeness;
import dev.embargo.format.Line;
import dev.embargo.format.LineReader;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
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
      description = "It appears once it is whole. Default: standard output.")
  @Nullable Path output;

  @Option(names = "--ended", description = "Also what was delivered, cancelled or replaced.")
  boolean ended;

  @Option(names = "--dry-run", description = "Only count the lines and their bytes.")
  boolean dryRun;

  @Mixin Filters filters;
  @Mixin Terminal terminal;
  @Mixin Services services;

  private long lines;
  private long bytes;

  @Override
  public Integer call() throws IOException {
    if (dryRun) {
      write(OutputStream.nullOutputStream());
    } else if (output == null) {
      // System.out would hide a full disk.
      write(new FileOutputStream(FileDescriptor.out));
      return 0;
    } else {
      writeFile(output);
    }
    ObjectNode summary =
        Json.object().put("lines", lines).put("bytes", bytes).put("dryRun", dryRun);
    terminal.result(summary, () -> List.of((dryRun ? "Would export " : "Exported ") + sum() + "."));
    return 0;
  }

  /**
   * An earlier export stays until the new one is whole, and only its owner can read the new one.
   */
  private void writeFile(Path target) throws IOException {
    if (Files.exists(target) && !Files.isRegularFile(target)) {
      throw Failure.wrongUse(target + " is not a plain file; for a pipe, leave out --output.");
    }
    Path partial =
        Files.createTempFile(target.toAbsolutePath().getParent(), "embargo-", ".partial");
    partial.toFile().deleteOnExit();
    try (FileOutputStream out = new FileOutputStream(partial.toFile())) {
      write(out);
      out.getFD().sync();
      Files.move(partial, target, ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(partial);
    }
  }

  private void write(OutputStream target) throws IOException {
    Map<String, String> query = filters.query();
    Filters.add(query, "ended", ended ? "true" : null);
    OutputStream out = new BufferedOutputStream(target, 256 << 10);
    try {
      for (Service service : services.all()) {
        try (InputStream in = service.download("/export", query)) {
          copy(service, new LineReader(in, Uploader.LONGEST_LINE, 1), out);
        }
      }
    } finally {
      terminal.clearProgress();
      out.flush();
    }
  }

  private void copy(Service service, LineReader reader, OutputStream out) throws IOException {
    Completeness completeness = new Completeness();
    long frames = 0;
    for (Line line = next(service, reader); line != null; line = next(service, reader)) {
      if (completeness.see(line)) {
        frames++;
      } else {
        lines++;
      }
      out.write(line.bytes());
      out.write('\n');
      bytes += line.bytes().length + 1;
      terminal.progress(this::sum);
    }
    if (frames != 2 || completeness.flaw() != null) {
      throw cutShort(service);
    }
  }

  private @Nullable Line next(Service service, LineReader reader) {
    try {
      return reader.next();
    } catch (IOException brokenOff) {
      throw cutShort(service);
    }
  }

  private Failure cutShort(Service service) {
    return Failure.incomplete(
        "The export from %s was cut short after %s; its log may say why. Run it again."
            .formatted(service, sum()));
  }

  private String sum() {
    return Terminal.count(lines) + " lines, " + Terminal.count(bytes) + " bytes";
  }
}
