package dev.embargo.cli;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say what a CSV file does not say of itself. */
final class CsvOptions {
  @Option(
      names = "--column",
      paramLabel = "NAME=FIELD",
      description =
          "CSV: read a column as a field; NAME=- leaves it out, and *=- all unknown ones.")
  Map<String, String> columns = new LinkedHashMap<>();

  @Option(
      names = "--set",
      paramLabel = "FIELD=VALUE",
      description = "CSV: a field for each row that has none, such as zone=Europe/Berlin.")
  Map<String, String> defaults = new LinkedHashMap<>();

  @Option(
      names = "--time-format",
      paramLabel = "PATTERN",
      description =
          "CSV: how times are written, such as 'dd.MM.yyyy HH:mm', or 'seconds' since 1970.")
  @Nullable String timeFormat;

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "CSV: such as windows-1252. Default: UTF-8, or what a byte-order mark says.")
  Charset encoding = StandardCharsets.UTF_8;

  boolean isAnyGiven() {
    return !columns.isEmpty()
        || !defaults.isEmpty()
        || timeFormat != null
        || !encoding.equals(StandardCharsets.UTF_8);
  }
}
