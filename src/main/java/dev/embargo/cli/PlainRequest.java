package dev.embargo.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HexFormat;

/** Builds the JSON that schedules a message, from fields that are all given as text. */
final class PlainRequest {
  static final String PAYLOAD = "payload";
  static final String PAYLOAD_HEX = "payloadHex";

  private final ObjectNode request = Json.object();
  private boolean bodyIsJson;

  /** A field of the HTTP API, with a dot after {@code headers} or {@code properties}. */
  void set(String field, String value) {
    int dot = field.indexOf('.');
    String outer = dot < 0 ? "" : field.substring(0, dot);
    if (outer.equals("headers") || outer.equals("properties")) {
      request.withObjectProperty(outer).put(field.substring(dot + 1), value);
    } else if (field.equals("headers") || field.equals("properties")) {
      request.withObjectProperty(field).setAll(object(field, value));
    } else if (field.equals(PAYLOAD)) {
      if (!Json.isValue(value)) {
        throw Failure.refused("payload is not JSON; use payloadText for other text.");
      }
      setBody(value.getBytes(UTF_8), true);
    } else if (field.equals(PAYLOAD_HEX)) {
      setBody(hex(value), false);
    } else if (field.equals("payloadBase64")) {
      refuseASecondBody();
      // Databases wrap their Base64 into lines.
      request.put(field, value.replaceAll("\\s", ""));
    } else {
      request.put(field, value);
    }
  }

  /** JSON goes as Base64 too, so that it keeps its line breaks within one line of a request. */
  void setBody(byte[] bytes, boolean isJson) {
    refuseASecondBody();
    request.put("payloadBase64", bytes);
    bodyIsJson = isJson;
  }

  byte[] bytes() {
    return Json.bytes(whole());
  }

  /** The same bytes in whatever order the fields were set. */
  byte[] sortedBytes() {
    return Json.sortedBytes(whole());
  }

  private ObjectNode whole() {
    if (bodyIsJson && !request.path("properties").has("contentType")) {
      set("properties.contentType", "application/json");
    }
    return request;
  }

  private void refuseASecondBody() {
    if (request.has("payloadBase64")) {
      throw Failure.refused("It has two payloads; give one.");
    }
  }

  private static ObjectNode object(String field, String text) {
    if (Json.tree(text) instanceof ObjectNode object) {
      return object;
    }
    throw Failure.refused(field + " must be a JSON object.");
  }

  /** PostgreSQL writes \x before the digits, and MySQL and SQL Server 0x. */
  private static byte[] hex(String text) {
    try {
      return HexFormat.of().parseHex(text.strip().replaceFirst("^[\\\\0]x", ""));
    } catch (IllegalArgumentException notHex) {
      throw Failure.refused("payloadHex must be pairs of hexadecimal digits.");
    }
  }
}
