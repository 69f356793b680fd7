package dev.embargo.api;

import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import dev.embargo.message.Refusal;
import dev.embargo.parsing.JsonErrors;
import dev.embargo.parsing.JsonSlice;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.stream.Collectors;

/** Reads JSON requests, the small ones into records: strictly, with errors that name the field. */
@Singleton
public final class JsonRequests {
  private final ObjectReader reader;

  JsonRequests(ObjectMapper mapper) {
    this.reader =
        mapper
            .reader()
            .with(
                DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
                DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .with(StreamReadFeature.STRICT_DUPLICATE_DETECTION);
  }

  public <T> T read(InputStream in, Class<T> type) {
    return read(bytes(in), type);
  }

  /** The request without a byte-order mark, which would shift the parser's offsets. */
  byte[] bytes(InputStream in) {
    JsonSlice json = whole(in);
    return Arrays.copyOfRange(json.bytes(), json.from(), json.to());
  }

  /** The {@link RequestGate} has received it, within the route's limit. */
  JsonSlice whole(InputStream in) {
    try {
      byte[] request = in.readAllBytes();
      return JsonSlice.of(request, request.length);
    } catch (IOException notFromMemory) {
      throw new UncheckedIOException(notFromMemory);
    }
  }

  <T> T read(byte[] request, Class<T> type) {
    try {
      T value = reader.readValue(request, type);
      if (value == null) {
        throw notAnObject();
      }
      return value;
    } catch (UnrecognizedPropertyException unknown) {
      throw Refusal.invalid(
          path(unknown),
          null,
          "is not a field of this request; they are "
              + unknown.getKnownPropertyIds().stream()
                  .map(Object::toString)
                  .sorted()
                  .collect(Collectors.joining(", ")));
    } catch (MismatchedInputException mismatch) {
      throw mismatch.getPath().isEmpty()
          ? notAnObject()
          : Refusal.invalid(path(mismatch), null, "has the wrong type; see /q/swagger-ui");
    } catch (IOException malformed) {
      throw JsonErrors.malformed(null, malformed);
    }
  }

  private static Refusal notAnObject() {
    return Refusal.of(Refusal.Kind.INVALID, "The request must be one JSON object");
  }

  private static String path(JsonMappingException failure) {
    return failure.getPath().stream()
        .map(step ->
            step.getFieldName() == null ? "[" + step.getIndex() + "]" : "." + step.getFieldName())
        .collect(Collectors.joining())
        .replaceFirst("^\\.", "");
  }
}
