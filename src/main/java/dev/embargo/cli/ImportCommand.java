package dev.embargo.cli;

import dev.embargo.format.Completeness;
import dev.embargo.format.Line;
import dev.embargo.format.LineReader;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "import",
    description = {
      "Take in an export, plain requests as JSON Lines, or CSV with named columns.",
      "A bad line is reported and stops no other. Running it again doubles nothing."
    },
    footer = {
      "%nExamples:",
      "  embargo import acme.jsonl",
      "  embargo import jobs.csv --column run_at=visibleFrom --set zone=UTC --dry-run"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ImportCommand implements Callable<Integer> {
  enum Format {
    JSONL,
    CSV
  }

  private static final int LOOK_AHEAD = 1 << 10;

  @Parameters(paramLabel = "FILE", description = "A file, or - for standard input.")
  Path file;

  @Option(names = "--dry-run", description = "Check every line, and store nothing.")
  boolean dryRun;

  @Option(
      names = "--run",
      paramLabel = "NAME",
      description = "Under a new name, requests that were imported before count as new ones.")
  @Nullable String run;

  @Option(
      names = "--vhost",
      paramLabel = "NAME",
      description = "Put an export on this virtual host, whichever it came from.")
  @Nullable String vhost;

  @Option(
      names = "--format",
      paramLabel = "jsonl|csv",
      description = "Default: by the file's name, or else by how it begins.")
  @Nullable Format format;

  @Mixin CsvOptions csv;
  @Mixin Terminal terminal;
  @Mixin Services services;

  private final List<Line> piece = new ArrayList<>();
  private long pieceBytes;

  @Override
  public Integer call() throws IOException {
    Map<String, String> query = new HashMap<>();
    Filters.add(query, "run", run);
    Filters.add(query, "vhost", vhost);
    Filters.add(query, "dryRun", dryRun ? "true" : null);
    Uploader uploader = new Uploader(services.one(), terminal, query);
    Completeness completeness = new Completeness();
    try (InputStream in = new BufferedInputStream(Inputs.open(file))) {
      if (formatOf(in) == Format.CSV) {
        new CsvRequests(csv, terminal::note)
            .read(in, line -> add(line, uploader), uploader::refuse);
      } else {
        readLines(in, completeness, uploader);
      }
      uploader.send(piece);
    } finally {
      terminal.clearProgress();
    }
    String flaw = completeness.flaw();
    terminal.result(uploader.counts().put("incomplete", flaw), () -> List.of(uploader.sum() + "."));
    if (flaw != null) {
      throw Failure.incomplete(flaw + " Importing a whole one adds the rest.");
    }
    return uploader.hasRefused() ? Failure.REFUSED : 0;
  }

  private void readLines(InputStream in, Completeness completeness, Uploader uploader)
      throws IOException {
    if (csv.isAnyGiven()) {
      throw Failure.wrongUse("The options for CSV do not apply to JSON Lines.");
    }
    LineReader reader = new LineReader(in, Uploader.LONGEST_LINE, 1);
    for (Line line = reader.next(); line != null; line = reader.next()) {
      if (completeness.see(line)) {
        continue;
      }
      if (line.isTooLong()) {
        uploader.refuse(line.number(), "It is longer than any message can be.");
      } else {
        add(line, uploader);
      }
    }
  }

  private void add(Line line, Uploader uploader) {
    piece.add(line);
    pieceBytes += line.bytes().length;
    if (piece.size() == Uploader.PIECE_LINES || pieceBytes >= Uploader.PIECE_BYTES) {
      uploader.send(piece);
      piece.clear();
      pieceBytes = 0;
    }
  }

  private Format formatOf(InputStream in) throws IOException {
    in.mark(LOOK_AHEAD);
    String start = new String(in.readNBytes(LOOK_AHEAD), StandardCharsets.UTF_8);
    in.reset();
    if (start.isEmpty()) {
      throw Failure.wrongUse(file + " is empty.");
    }
    if (start.startsWith("PK\3\4") || start.startsWith("\37\uFFFD")) {
      throw Failure.wrongUse(
          file + " is a workbook or an archive. Save it as CSV, or unpack it into a pipe.");
    }
    if (start.matches("(?s)\uFEFF?\\s*(\\[\\s*\\{|\\{\\s*\n).*")) {
      throw Failure.wrongUse(
          file + " must have one whole message on each line; jq -c '.[]' makes that of an array.");
    }
    if (start.matches("(?s)\uFFFD{2}\0?\\{.*")) {
      throw Failure.wrongUse(file + " is UTF-16, and JSON Lines must be UTF-8.");
    }
    if (format != null) {
      return format;
    }
    return file.toString().matches("(?i).*\\.(nd)?jsonl?") || start.matches("(?s)\uFEFF?\\s*\\{.*")
        ? Format.JSONL
        : Format.CSV;
  }
}
