package dev.embargo.cli;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** A message's record as a person reads it. */
final class RecordText {
  private static final String ROW = "%-18s  %-9s  %-24s  %-28s  %s";
  static final String HEADING =
      ROW.formatted("ID", "STATE", "START", "ROUTING KEY", "KEY OR MESSAGE ID");

  private static final Set<String> NOT_FIELDS = Set.of("history", "headerTypes");

  private RecordText() {}

  static String sentence(JsonNode record) {
    String state = record.path("state").asText();
    return "Message %s is %s%s.%s"
        .formatted(
            record.path("id").asText(),
            state,
            state.equals("scheduled") ? " for " + record.path("visibleFrom").asText() : "",
            record.path("mayHaveLeft").asBoolean() ? " A copy may already have left." : "");
  }

  static String row(JsonNode record) {
    return ROW.formatted(
        record.path("id").asText(),
        record.path("state").asText(),
        record.path("visibleFrom").asText("-"),
        record.path("routingKey").asText(),
        record.path("key").asText(record.path("messageId").asText()));
  }

  static List<String> whole(JsonNode record) {
    List<String> lines = new ArrayList<>();
    for (var field : record.properties()) {
      if (NOT_FIELDS.contains(field.getKey())) {
        continue;
      }
      if (field.getValue().isObject()) {
        for (var inner : field.getValue().properties()) {
          lines.add(pair(field.getKey() + "." + inner.getKey(), inner.getValue()));
        }
      } else {
        lines.add(pair(field.getKey(), field.getValue()));
      }
    }
    lines.add("");
    for (JsonNode event : record.path("history")) {
      lines.add(
          "%-24s  %-10s  %s%s"
              .formatted(
                  event.path("at").asText(),
                  event.path("event").asText(),
                  event.path("detail").asText(),
                  event.hasNonNull("by") ? " (" + event.path("by").asText() + ")" : ""));
    }
    return lines;
  }

  private static String pair(String name, JsonNode value) {
    return "%-24s  %s".formatted(name, value.isValueNode() ? value.asText() : value);
  }
}
