package dev.embargo.parsing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.embargo.config.Limits;
import dev.embargo.message.Envelope;
import dev.embargo.message.Numbers;
import dev.embargo.message.Property;
import dev.embargo.message.Refusal;
import dev.embargo.message.Texts;
import dev.embargo.message.Times;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads AMQP properties and headers that are written as JSON, as REST and the outbox have them. */
public final class JsonEnvelope {
  private static final int LONGEST_NUMBER = 100;

  /** No envelope may be longer. Several texts as long as a body would fill the heap. */
  private static final int LONGEST_TEXT = 1 << 20;

  private JsonEnvelope() {}

  /** The headers in the object that the parser is at. A header that is null maps to null. */
  public static Map<String, @Nullable Object> headers(JsonParser parser, Limits limits)
      throws IOException {
    expectObject(parser, "headers");
    return new HeaderReader(parser, limits).table(0);
  }

  /** The properties in the object that the parser is at. One that is null maps to null. */
  public static Map<Property, @Nullable Object> properties(JsonParser parser) throws IOException {
    expectObject(parser, "properties");
    Map<Property, @Nullable Object> properties = new EnumMap<>(Property.class);
    while (parser.nextToken() == JsonToken.FIELD_NAME) {
      String name = parser.currentName();
      List<Property> known =
          Property.IN_WIRE_ORDER.stream().filter(property -> property != Property.HEADERS).toList();
      Property property =
          known.stream()
              .filter(candidate -> candidate.jsonName().equals(name))
              .findFirst()
              .orElseThrow(() ->
                  Refusal.invalid(
                      "properties." + name,
                      null,
                      "is not a property; they are "
                          + known.stream()
                              .map(Property::jsonName)
                              .collect(Collectors.joining(", "))));
      parser.nextToken();
      properties.put(property, scalar(parser, "properties." + name));
    }
    return properties;
  }

  /** Sets a property from its JSON value; null removes it. */
  public static void set(Envelope envelope, Property property, @Nullable Object value) {
    String field = property.jsonName();
    if (value == null) {
      envelope.remove(property);
    } else if (property == Property.TIMESTAMP && Numbers.read(value) == null) {
      envelope.setNumber(property, Math.floorDiv(Times.start(field, value, null), 1000));
    } else if (property.isNumber()) {
      envelope.setNumber(property, Numbers.whole(field, value));
    } else {
      envelope.setText(property, Texts.name(field, value, Texts.LONGEST_NAME));
    }
  }

  /** Text, a number with every digit, a boolean or null. */
  public static @Nullable Object scalar(JsonParser parser, String field) throws IOException {
    JsonToken token = parser.currentToken();
    if (token.isStructStart()) {
      throw Refusal.invalid(field, null, "must be text or a number, not an object or an array");
    }
    if (parser.getTextLength() > LONGEST_TEXT) {
      throw Refusal.invalid(field, null, "is far too long for anything but a payload");
    }
    if (token.isNumeric() && parser.getTextLength() > LONGEST_NUMBER) {
      throw Refusal.invalid(field, parser.getText(), "has too many digits");
    }
    return switch (token) {
      case VALUE_NULL -> null;
      case VALUE_TRUE, VALUE_FALSE -> Boolean.valueOf(parser.getBooleanValue());
      case VALUE_NUMBER_INT -> parser.getNumberValue();
      case VALUE_NUMBER_FLOAT -> decimal(parser, field);
      default -> parser.getText();
    };
  }

  private static BigDecimal decimal(JsonParser parser, String field) throws IOException {
    try {
      return parser.getDecimalValue();
    } catch (NumberFormatException outOfRange) {
      throw Refusal.invalid(field, parser.getText(), "has too large an exponent");
    }
  }

  private static void expectObject(JsonParser parser, String field) {
    if (parser.currentToken() != JsonToken.START_OBJECT) {
      throw Refusal.invalid(field, null, "must be a JSON object");
    }
  }

  /** Stops at the limits while it reads, so that a huge table is never built. */
  private static final class HeaderReader {
    private final JsonParser parser;
    private final Limits limits;
    private long leastSize;

    HeaderReader(JsonParser parser, Limits limits) {
      this.parser = parser;
      this.limits = limits;
    }

    Map<String, @Nullable Object> table(int depth) throws IOException {
      Map<String, @Nullable Object> table = new LinkedHashMap<>();
      while (parser.nextToken() == JsonToken.FIELD_NAME) {
        String name = Texts.name("headers", parser.currentName(), Texts.LONGEST_NAME);
        leastSize += name.length();
        parser.nextToken();
        table.put(name, value("headers." + name, depth));
      }
      return table;
    }

    private @Nullable Object value(String field, int depth) throws IOException {
      JsonToken token = parser.currentToken();
      leastSize += token == JsonToken.VALUE_STRING ? 1 + parser.getTextLength() : 1;
      if (leastSize > limits.envelope()) {
        throw limits.envelopeTooLarge();
      }
      if (token.isStructStart() && depth == limits.nesting()) {
        throw limits.nestedTooDeeply();
      }
      if (token == JsonToken.START_OBJECT) {
        return table(depth + 1);
      }
      if (token == JsonToken.START_ARRAY) {
        List<@Nullable Object> elements = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          elements.add(value(field, depth + 1));
        }
        return elements;
      }
      Object scalar = scalar(parser, field);
      if (scalar instanceof String text && !UTF_8.newEncoder().canEncode(text)) {
        throw Refusal.invalid(field, null, "holds half of a surrogate pair, which is not text");
      }
      if (scalar instanceof BigInteger
          || (scalar instanceof BigDecimal decimal && !Double.isFinite(decimal.doubleValue()))) {
        throw Refusal.invalid(field, scalar, "does not fit in 64 bits; send it as text");
      }
      return scalar instanceof BigDecimal decimal ? Double.valueOf(decimal.doubleValue()) : scalar;
    }
  }
}
