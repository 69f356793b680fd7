package dev.embargo.cli;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.StreamSupport;

/** JSON as trees, with every digit of its numbers. */
final class Json {
  static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .enable(
              DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS,
              DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  private Json() {}

  static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  static byte[] bytes(JsonNode value) {
    return write(MAPPER.writer(), value);
  }

  /** With the fields of every object in the order of their names. */
  static byte[] sortedBytes(JsonNode value) {
    return write(MAPPER.writer().with(JsonNodeFeature.WRITE_PROPERTIES_SORTED), value);
  }

  private static byte[] write(ObjectWriter writer, JsonNode value) {
    try {
      return writer.writeValueAsBytes(value);
    } catch (JsonProcessingException notFromATree) {
      throw new UncheckedIOException(notFromATree);
    }
  }

  /** A missing node if the text is not one JSON value. */
  static JsonNode tree(String text) {
    try {
      return MAPPER.readTree(text);
    } catch (JsonProcessingException malformed) {
      return MAPPER.missingNode();
    }
  }

  static boolean isValue(String text) {
    return !tree(text).isMissingNode();
  }

  /** The elements of an array; none if it is missing. */
  static List<JsonNode> list(JsonNode array) {
    return StreamSupport.stream(array.spliterator(), false).toList();
  }
}
