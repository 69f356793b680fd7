package dev.embargo.parsing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.Base64Variant;
import com.fasterxml.jackson.core.Base64Variants;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import dev.embargo.config.Limits;
import dev.embargo.message.DirectiveName;
import dev.embargo.message.Property;
import dev.embargo.message.Refusal;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the JSON form of a message. A JSON payload is cut out byte for byte, never rebuilt. */
@Singleton
public final class DraftParser {
  private static final Base64Variant BASE64 = Base64Variants.MIME_NO_LINEFEEDS.withPaddingAllowed();
  private static final String FIELDS =
      "routingKey, exchange, visibleFrom, visibleTo, delay, zone, payload, payloadText, payloadBase64, "
          + "messageId, correlationId, headers, properties, key, conflict, version, vhost, tenant and onClose";

  private final Limits limits;
  private final SliceParsers parsers;

  DraftParser(Limits limits) {
    this.limits = limits;
    this.parsers = new SliceParsers(limits);
  }

  public Draft parse(JsonSlice message) {
    JsonErrors.refuseComment(message);
    if (!message.opensWith('{')) {
      throw Refusal.of(
          Refusal.Kind.INVALID,
          "A message must be a JSON object with a routingKey and a payload, which line "
              + message.line()
              + " does not begin");
    }
    Fields fields = new Fields();
    try (JsonParser parser = parsers.open(message)) {
      parser.nextToken();
      for (parser.nextToken(); parser.currentToken() == JsonToken.FIELD_NAME; ) {
        fields.readNext(parser, message);
      }
      JsonErrors.expectEnd(parser);
      return new Draft(
          fields.controls, fields.properties, fields.headers, fields.body, fields.contentType);
    } catch (IOException failure) {
      throw JsonErrors.malformed(fields.current, failure, message);
    }
  }

  private final class Fields {
    final Map<DirectiveName, @Nullable Object> controls = new EnumMap<>(DirectiveName.class);
    final Map<Property, @Nullable Object> properties = new EnumMap<>(Property.class);
    final Set<String> seen = new HashSet<>();
    Map<String, @Nullable Object> headers = Map.of();
    byte @Nullable [] body;
    @Nullable String contentType;
    @Nullable String current;

    /** Reads one field, and leaves the parser at the token after it. */
    void readNext(JsonParser parser, JsonSlice message) throws IOException {
      String name = parser.currentName();
      current = name;
      if (!seen.add(name)) {
        throw Refusal.invalid(name, null, "is given twice");
      }
      boolean isNull = parser.nextToken() == JsonToken.VALUE_NULL;
      JsonSlice rest = name.equals("payload") ? message.fromToken(parser) : message;
      switch (name) {
        case "payload" -> parser.skipChildren();
        case "payloadText" ->
            setBody(name, isNull ? null : text(parser), "text/plain; charset=utf-8");
        case "payloadBase64" ->
            setBody(name, isNull ? null : base64(parser), "application/octet-stream");
        case "messageId" -> setProperty(Property.MESSAGE_ID, JsonEnvelope.scalar(parser, name));
        case "correlationId" ->
            setProperty(Property.CORRELATION_ID, JsonEnvelope.scalar(parser, name));
        case "headers" -> headers = isNull ? Map.of() : JsonEnvelope.headers(parser, limits);
        case "properties" -> {
          if (!isNull) {
            JsonEnvelope.properties(parser).forEach(this::setProperty);
          }
        }
        default -> {
          DirectiveName directiveName = DirectiveName.forField(name);
          if (directiveName == null) {
            throw Refusal.invalid(name, null, "is not a field of a message; they are " + FIELDS);
          }
          controls.put(directiveName, JsonEnvelope.scalar(parser, name));
        }
      }
      current = null;
      parser.nextToken();
      if (name.equals("payload") && !isNull) {
        JsonSlice payload = message.valueBefore(parser, rest);
        if (payload.to() - payload.from() > limits.body()) {
          throw limits.bodyTooLarge();
        }
        setBody(name, payload.copy(), "application/json");
      }
    }

    private void setProperty(Property property, @Nullable Object value) {
      Object earlier = properties.get(property);
      if (earlier != null && value != null && !earlier.equals(value)) {
        throw Refusal.invalid(
            property.jsonName(), value, "contradicts properties." + property.jsonName());
      }
      properties.put(property, value == null ? earlier : value);
    }

    private void setBody(String field, byte @Nullable [] bytes, String type) {
      if (bytes == null) {
        return;
      }
      if (body != null) {
        throw Refusal.invalid(
            field,
            null,
            "cannot go with another payload; give one of payload, payloadText and payloadBase64");
      }
      body = bytes;
      contentType = type;
    }

    private byte[] text(JsonParser parser) throws IOException {
      if (parser.currentToken() != JsonToken.VALUE_STRING) {
        throw Refusal.invalid(
            "payloadText", null, "must be a JSON string; use payload for other JSON");
      }
      try (BodyBuffer bytes = new BodyBuffer(limits)) {
        try (Writer writer = new OutputStreamWriter(bytes, UTF_8.newEncoder())) {
          parser.getText(writer);
        }
        return bytes.toByteArray();
      } catch (StreamConstraintsException tooLong) {
        throw limits.bodyTooLarge();
      } catch (java.nio.charset.CharacterCodingException halfACharacter) {
        throw Refusal.invalid(
            "payloadText",
            null,
            "holds half of a surrogate pair, which is not text; use payloadBase64 for bytes");
      }
    }

    private byte[] base64(JsonParser parser) throws IOException {
      try (BodyBuffer bytes = new BodyBuffer(limits)) {
        parser.readBinaryValue(BASE64, bytes);
        return bytes.toByteArray();
      } catch (JsonProcessingException | IllegalArgumentException notBase64) {
        throw Refusal.invalid("payloadBase64", null, "must be a string in standard Base64");
      }
    }
  }
}
