package dev.embargo.cli;

import dev.embargo.format.Completeness;
import dev.embargo.format.ExportFormat;
import dev.embargo.format.Line;
import dev.embargo.format.LineReader;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes the exports of all cells between one start and one end, so that the output is whole only
 * if no cell is missing from it.
 */
final class ExportWriter {
  private final OutputStream out;
  private final Terminal terminal;
  private long lines;
  private long bytes;

  ExportWriter(OutputStream target, Terminal terminal) {
    this.out = new BufferedOutputStream(target, 256 << 10);
    this.terminal = terminal;
  }

  void export(List<Service> cells, Map<String, String> query) throws IOException {
    try {
      for (Service cell : cells) {
        try (InputStream in = cell.download("/export", query)) {
          copy(cell, new LineReader(in, Uploader.LONGEST_LINE, 1));
        }
      }
      write(Json.bytes(ExportFormat.line(ExportFormat.Kind.END).put(ExportFormat.LINES, lines)));
    } finally {
      terminal.clearProgress();
      out.flush();
    }
  }

  long lines() {
    return lines;
  }

  long bytes() {
    return bytes;
  }

  String sum() {
    return Terminal.count(lines) + " lines, " + Terminal.count(bytes) + " bytes";
  }

  private void copy(Service cell, LineReader reader) throws IOException {
    Completeness completeness = new Completeness();
    long frames = 0;
    for (Line line = next(cell, reader); line != null; line = next(cell, reader)) {
      boolean isFrame = completeness.see(line);
      if (isFrame) {
        frames++;
      } else {
        lines++;
      }
      if (!isFrame || bytes == 0) {
        write(line.bytes());
      }
      terminal.progress(this::sum);
    }
    if (frames != 2 || completeness.flaw() != null) {
      throw cutShort(cell);
    }
  }

  private void write(byte[] line) throws IOException {
    out.write(line);
    out.write('\n');
    bytes += line.length + 1;
  }

  private @Nullable Line next(Service cell, LineReader reader) {
    try {
      return reader.next();
    } catch (IOException brokenOff) {
      throw cutShort(cell);
    }
  }

  private Failure cutShort(Service cell) {
    return Failure.incomplete(
        "The export from %s was cut short after %s; its log may say why. Run it again."
            .formatted(cell, sum()));
  }
}
