package dev.embargo.cli;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Turns the cells of a row into a plain request. A doubtful cell refuses its row. The service knows
 * a request again by its bytes, so these depend on nothing that leaves the message as it is.
 */
final class CsvRow {
  /** How databases write that there is no value. */
  private static final Set<String> NULLS = Set.of("", "NULL", "null", "\\N");

  /** How spreadsheets and their formulas write that a value is missing or broken. */
  private static final Pattern BROKEN =
      Pattern.compile("#(N/A|REF!|VALUE!|NAME\\?|DIV/0!|NUM!|#+)");

  private static final Pattern ROUNDED = Pattern.compile("\\d([.,]\\d+)?E\\+\\d\\d");
  private static final Pattern OUTER_SPACE = Pattern.compile("^[\\h\\v]+|[\\h\\v]+$");
  private static final Set<String> STARTS = Set.of("visibleFrom", "delay");

  private final List<String> fields;
  private final SortedMap<String, String> defaults;
  private final CsvTimes times;

  CsvRow(List<String> fields, Map<String, String> defaults, @Nullable String timeFormat) {
    this.fields = fields;
    this.defaults = new TreeMap<>(defaults);
    this.defaults.entrySet().removeIf(entry -> CsvTimes.isUnset(entry.getKey(), entry.getValue()));
    this.times = new CsvTimes(timeFormat);
  }

  byte[] request(List<String> cells) {
    SortedMap<String, String> own = values(cells);
    SortedMap<String, String> added = new TreeMap<>(defaults);
    added.keySet().removeIf(field -> isGiven(field, own));
    SortedMap<String, String> all = new TreeMap<>(added);
    all.putAll(own);
    if (!isGiven("delay", all)) {
      throw Failure.refused("Its start is empty. To send such rows at once, give --set delay=0.");
    }
    if (added.containsKey("zone")
        && all.entrySet().stream()
            .noneMatch(entry -> CsvTimes.needsZone(entry.getKey(), entry.getValue()))) {
      added.remove("zone");
    }
    if (fields.contains("payloadText") && !isGiven("payloadText", all)) {
      own.put("payloadText", "");
    }
    PlainRequest request = new PlainRequest();
    // Of a header that both name, the row's comes last and stays.
    added.forEach(request::set);
    own.forEach(request::set);
    return request.sortedBytes();
  }

  /** Any kind of start stands for the other, as does any kind of payload. */
  private static boolean isGiven(String field, Map<String, String> values) {
    if (STARTS.contains(field)) {
      return STARTS.stream().anyMatch(values::containsKey);
    }
    return field.startsWith(PlainRequest.PAYLOAD)
        ? values.keySet().stream().anyMatch(name -> name.startsWith(PlainRequest.PAYLOAD))
        : values.containsKey(field);
  }

  private SortedMap<String, String> values(List<String> cells) {
    if (cells.size() < fields.size()
        && !fields.subList(cells.size(), fields.size()).stream().allMatch(String::isEmpty)) {
      throw Failure.refused(
          "It has %d cells, and the header has %d.".formatted(cells.size(), fields.size()));
    }
    SortedMap<String, String> values = new TreeMap<>();
    for (int i = 0; i < cells.size(); i++) {
      String field = i < fields.size() ? fields.get(i) : "";
      String cell = cells.get(i);
      if (field.isEmpty() && !cell.isBlank()) {
        throw Failure.refused(
            "Cell %d has no column name. Put a cell that holds a separator in quotes."
                .formatted(i + 1));
      }
      String value =
          field.isEmpty() || field.equals(CsvColumns.LEFT_OUT) ? null : value(field, cell);
      if (value != null) {
        values.put(field, value);
      }
    }
    return values;
  }

  private @Nullable String value(String field, String cell) {
    if (cell.indexOf('\uFFFD') >= 0) {
      throw Failure.refused(
          field + " has bytes that are no text. Save the file as UTF-8, or give --encoding.");
    }
    if (field.equals("payloadText")) {
      return cell.isEmpty() ? null : cell;
    }
    String text = OUTER_SPACE.matcher(cell).replaceAll("");
    if (NULLS.contains(text) || CsvTimes.isUnset(field, text)) {
      return null;
    }
    if (field.equals(PlainRequest.PAYLOAD)) {
      return text;
    }
    if (ROUNDED.matcher(text).matches() || BROKEN.matcher(text).matches()) {
      throw Failure.refused(
          "%s is %s, so a spreadsheet has lost its value. Format the column as text."
              .formatted(field, text));
    }
    String spelt = CsvTimes.FIELDS.contains(field) ? times.spell(field, text) : text;
    return spelt.equals(text) || !CsvTimes.isUnset(field, spelt) ? spelt : null;
  }
}
