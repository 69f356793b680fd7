package dev.embargo.cli;

import dev.embargo.message.DirectiveName;
import dev.embargo.message.Property;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the field that each column's name stands for, whatever its case, spaces and dashes. */
final class CsvColumns {
  static final String LEFT_OUT = "-";

  private static final String ALL_UNKNOWN = "*";
  private static final Pattern HEADER = Pattern.compile("(?i)headers?\\.(.+)");

  private final Map<String, String> known = new HashMap<>();
  private final Map<String, String> renamed = new HashMap<>();
  private final boolean leavesOutUnknown;

  CsvColumns(Map<String, String> chosen) {
    for (Property property : Property.values()) {
      String field = "properties." + property.jsonName();
      known.put(plain(field), field);
      known.put(plain(property.jsonName()), field);
    }
    // A table's own timestamp, type or priority is seldom meant as the AMQP property.
    Stream.of("timestamp", "type", "priority", "expiration", "userid").forEach(known::remove);
    Stream.concat(
            Stream.of(DirectiveName.values()).map(DirectiveName::field),
            Stream.of(
                PlainRequest.PAYLOAD,
                "payloadText",
                "payloadBase64",
                PlainRequest.PAYLOAD_HEX,
                "messageId",
                "correlationId",
                "headers",
                "properties"))
        .filter(field -> !field.isEmpty())
        .forEach(field -> known.put(plain(field), field));
    leavesOutUnknown = LEFT_OUT.equals(chosen.get(ALL_UNKNOWN));
    chosen.forEach((name, field) -> {
      if (!name.equals(ALL_UNKNOWN)) {
        renamed.put(plain(name), field.equals(LEFT_OUT) ? field : checked(field));
      }
    });
  }

  /** The field that an option names. */
  String checked(String field) {
    String found = standard(field);
    if (found == null) {
      throw Failure.wrongUse(field + " is not a field. " + choices());
    }
    return found;
  }

  long countKnown(List<String> names) {
    return names.stream().filter(name -> fieldOf(name) != null).count();
  }

  /** An empty text for a column with no name. A misspelt start must not pass for no start. */
  List<String> fieldsOf(List<String> names) {
    List<String> fields = new ArrayList<>();
    List<String> unknown = new ArrayList<>();
    for (String name : names) {
      String field = fieldOf(name);
      if (field == null) {
        field = leavesOutUnknown ? LEFT_OUT : "";
        if (!leavesOutUnknown && !plain(name).isEmpty()) {
          unknown.add(name.strip());
        }
      } else if (!field.equals(LEFT_OUT) && fields.contains(field)) {
        throw Failure.wrongUse("Two columns stand for " + field + "; leave one out.");
      }
      fields.add(field);
    }
    if (!unknown.isEmpty()) {
      throw Failure.wrongUse(
          "These columns are not fields: %s. Give each --column NAME=FIELD, or --column NAME=- to leave it out. %s"
              .formatted(String.join(", ", unknown), choices()));
    }
    for (String name : renamed.keySet()) {
      if (names.stream().noneMatch(column -> plain(column).equals(name))) {
        throw Failure.wrongUse("--column names " + name + ", and the file has no such column.");
      }
    }
    return fields;
  }

  String choices() {
    return "The fields are "
        + String.join(
            ", ", known.values().stream().filter(field -> !field.contains(".")).sorted().toList())
        + ", headers.NAME and properties.NAME.";
  }

  private @Nullable String fieldOf(String name) {
    return renamed.containsKey(plain(name)) ? renamed.get(plain(name)) : standard(name);
  }

  private @Nullable String standard(String name) {
    Matcher header = HEADER.matcher(name.strip());
    return header.matches() ? "headers." + header.group(1) : known.get(plain(name));
  }

  private static String plain(String name) {
    return name.replaceAll("[^\\p{L}\\p{N}]", "").toLowerCase(Locale.ROOT);
  }
}
