package dev.embargo.cli;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import dev.embargo.format.Line;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Reads CSV into plain requests, each with the number of the line in which its row begins. */
final class CsvRequests {
  /** The row that has the most names of fields, when the file is split at this separator. */
  private record Header(char separator, long line, List<String> names, long known) {
    /** Whether the file has a space after each separator, which is then no part of a text. */
    boolean isSpaced() {
      return names.size() > 1 && names.stream().skip(1).allMatch(name -> name.startsWith(" "));
    }
  }

  private static final List<Character> SEPARATORS = List.of(',', ';', '\t', '|');
  private static final int LOOK_AHEAD = 64 << 10;
  private static final int MOST_ROWS_ABOVE_HEADER = 20;
  private static final int LONGEST_CELL = 64 << 20;

  private final CsvOptions options;
  private final CsvColumns columns;
  private final Consumer<String> notes;

  CsvRequests(CsvOptions options, Consumer<String> notes) {
    this.options = options;
    this.columns = new CsvColumns(options.columns);
    this.notes = notes;
  }

  /** The stream must support marks. */
  void read(InputStream in, Consumer<Line> requests, BiConsumer<Long, String> refusals)
      throws IOException {
    in.mark(LOOK_AHEAD);
    Header header = findHeader(in.readNBytes(LOOK_AHEAD));
    in.reset();
    CsvRow row = rowReader(header);
    long line = 0;
    try (CsvReader<CsvRecord> reader =
        builder(header.separator()).ofCsvRecord(in, options.encoding)) {
      for (CsvRecord record : reader) {
        line = record.getStartingLineNumber();
        List<String> cells = record.getFields();
        if (cells.stream().allMatch(String::isBlank) || cells.equals(header.names())) {
          continue;
        }
        if (line < header.line()) {
          notes.accept("Line " + line + " stands above the header, and is left out.");
          continue;
        }
        Line request;
        try {
          request = new Line(line, row.request(header.isSpaced() ? withoutSpacing(cells) : cells));
        } catch (Failure refused) {
          refusals.accept(line, refused.sentence());
          continue;
        }
        requests.accept(request);
      }
    } catch (CsvParseException broken) {
      // The library wraps whatever a read throws.
      if (broken.getCause() instanceof IOException failed) {
        throw failed;
      }
      // After a stray quote, nothing says where a row begins.
      refusals.accept(
          line + 1,
          "From here on nothing was imported, since a quote is out of place; within quotes, write one as two. "
              + broken.getMessage());
    }
  }

  private static List<String> withoutSpacing(List<String> cells) {
    return cells.stream().map(cell -> cell.startsWith(" ") ? cell.substring(1) : cell).toList();
  }

  private CsvRow rowReader(Header header) {
    List<String> fields = columns.fieldsOf(header.names());
    Map<String, String> defaults = new HashMap<>();
    options.defaults.forEach((field, value) -> defaults.put(columns.checked(field), value));
    if (List.of("visibleFrom", "delay").stream()
        .noneMatch(start -> fields.contains(start) || defaults.containsKey(start))) {
      throw Failure.wrongUse(
          "No column gives a start. Name one with --column NAME=visibleFrom, or give --set delay=0 to send all at once.");
    }
    return new CsvRow(fields, defaults, options.timeFormat);
  }

  private Header findHeader(byte[] start) throws IOException {
    Header best = new Header(',', 0, List.of(), 0);
    for (char separator : SEPARATORS) {
      try (CsvReader<CsvRecord> reader =
          builder(separator).ofCsvRecord(new ByteArrayInputStream(start), options.encoding)) {
        Iterator<CsvRecord> records = reader.iterator();
        for (int row = 0; row <= MOST_ROWS_ABOVE_HEADER && records.hasNext(); row++) {
          CsvRecord record = records.next();
          long known = columns.countKnown(record.getFields());
          if (known > best.known()) {
            best = new Header(separator, record.getStartingLineNumber(), record.getFields(), known);
          }
        }
      } catch (CsvParseException otherSeparatorOrEndOfTheSample) {
        // The rows before it have counted.
      }
    }
    if (best.known() == 0) {
      throw Failure.wrongUse(
          "The file is not JSON Lines, and no row names a field as a header of CSV would. Rename the columns, or give --column NAME=FIELD. "
              + columns.choices());
    }
    return best;
  }

  private static CsvReader.CsvReaderBuilder builder(char separator) {
    return CsvReader.builder()
        .fieldSeparator(separator)
        .detectBomHeader(true)
        .allowUnclosedQuote(false)
        .maxBufferSize(LONGEST_CELL)
        .trimWhitespacesAroundQuotes(true)
        .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
        .missingFieldStrategy(FieldMismatchStrategy.IGNORE);
  }
}
