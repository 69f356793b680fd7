package dev.embargo.parsing;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.embargo.config.Locator;
import dev.embargo.message.Envelope;
import dev.embargo.message.Property;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds values in a JSON body in one pass, without building it in memory. Names match in any case.
 */
public final class BodySearch {
  /** The limit on text holds only for values that we read, which are times and keys. */
  private static final JsonFactory JSON =
      new JsonFactoryBuilder()
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder().maxNumberLength(Integer.MAX_VALUE).build())
          .build();

  private static final Pattern COMPRESSION =
      Pattern.compile("(?i).*\\b(gzip|deflate|br|zstd|lz4|snappy|compress|bzip2|xz|zip|zlib)\\b.*");

  /** How gzip, zlib (twice), zstd, LZ4 and xz data begin. */
  private static final List<byte[]> COMPRESSED_OPENINGS =
      Stream.of("1f8b08", "789c", "78da", "28b52ffd", "04224d18", "fd377a585a")
          .map(HexFormat.of()::parseHex)
          .toList();

  private static final int LONGEST_VALUE = 1_000;
  private static final int MOST_VALUES = 10_000;

  private BodySearch() {}

  /**
   * Reports each value found, and returns why the body could not be searched, or null if it could.
   */
  public static @Nullable String search(
      Envelope envelope, byte[] body, List<Locator> locators, Consumer<Directive> found) {
    if (locators.isEmpty()) {
      return null;
    }
    byte[] content =
        WrappedBody.isWrapped(envelope, body) ? WrappedBody.content(body).orElse(null) : body;
    return content == null
        ? "is an AMQP 1.0 map, list or other structure, not text or bytes"
        : searchContent(envelope, content, locators, found);
  }

  private static @Nullable String searchContent(
      Envelope envelope, byte[] body, List<Locator> locators, Consumer<Directive> found) {
    if (body.length == 0) {
      return null;
    }
    int opening = opening(body);
    if (opening == '{' || opening == '[' || isDeclaredJson(envelope)) {
      Consumer<Directive> bounded = bounded(found);
      try (JsonParser parser = JSON.createParser(body)) {
        while (parser.nextToken() != null) {
          descend(parser, locators, 0, bounded);
        }
        return null;
      } catch (IOException malformed) {
        // Plain text often opens with a bracket, as a log line does.
        if (opening == '[' && !isDeclaredJson(envelope)) {
          return null;
        }
        if (malformed instanceof StreamConstraintsException) {
          return "is JSON that is nested too deeply or has too long a name";
        }
        return isCompressed(envelope, body) ? "is compressed" : "is not well-formed JSON";
      }
    }
    return isCompressed(envelope, body) ? "is compressed" : null;
  }

  /**
   * A body can repeat a name until the values found fill the heap. The last one reported then fails
   * as a time or a name, since one that is left out may be the latest start.
   */
  private static Consumer<Directive> bounded(Consumer<Directive> found) {
    AtomicInteger count = new AtomicInteger();
    return said -> {
      if (count.incrementAndGet() <= MOST_VALUES) {
        found.accept(said);
      } else if (count.get() == MOST_VALUES + 1) {
        found.accept(new Directive(said.directiveName(), said.field(), List.of("too many values")));
      }
    };
  }

  /**
   * The first byte past white space and past what byte-order marks and wide encodings put first.
   */
  private static int opening(byte[] body) {
    for (byte next : body) {
      if (" \t\r\n\0\u00EF\u00BB\u00BF\u00FE\u00FF".indexOf(next & 0xFF) < 0) {
        return next;
      }
    }
    return -1;
  }

  private static boolean isDeclaredJson(Envelope envelope) {
    String type = envelope.text(Property.CONTENT_TYPE);
    return type != null && type.toLowerCase(Locale.ROOT).contains("json");
  }

  private static boolean isCompressed(Envelope envelope, byte[] body) {
    String encoding = envelope.text(Property.CONTENT_ENCODING);
    if (encoding != null && COMPRESSION.matcher(encoding).matches()) {
      return true;
    }
    for (byte[] opening : COMPRESSED_OPENINGS) {
      if (body.length > opening.length
          && Arrays.equals(body, 0, opening.length, opening, 0, opening.length)) {
        return true;
      }
    }
    return false;
  }

  private static void descend(
      JsonParser parser, List<Locator> locators, int depth, Consumer<Directive> found)
      throws IOException {
    boolean deeper = false;
    for (Locator locator : locators) {
      deeper |= locator.path().size() > depth;
      if (locator.path().size() == depth && parser.currentToken() != JsonToken.VALUE_NULL) {
        found.accept(new Directive(locator.directiveName(), locator.text(), scalar(parser)));
      }
    }
    if (!deeper || !parser.currentToken().isStructStart()) {
      parser.skipChildren();
      return;
    }
    for (int index = 0; !parser.nextToken().isStructEnd(); index++) {
      String step = Integer.toString(index);
      if (parser.currentToken() == JsonToken.FIELD_NAME) {
        step = parser.currentName();
        parser.nextToken();
      }
      descend(parser, through(locators, depth, step), depth + 1, found);
    }
  }

  private static List<Locator> through(List<Locator> locators, int depth, String step) {
    List<Locator> matching = new ArrayList<>(0);
    for (Locator locator : locators) {
      if (locator.path().size() > depth && locator.path().get(depth).equalsIgnoreCase(step)) {
        matching.add(locator);
      }
    }
    return matching;
  }

  /**
   * Numbers stay text, which keeps every digit. Anything else only has to fail as a time or a name.
   */
  private static Object scalar(JsonParser parser) throws IOException {
    JsonToken token = parser.currentToken();
    if (token.isStructStart()) {
      return List.of(token == JsonToken.START_OBJECT ? "object" : "array");
    }
    if (token.isBoolean()) {
      return parser.getBooleanValue();
    }
    return parser.getTextLength() > LONGEST_VALUE ? List.of("a very long text") : parser.getText();
  }
}
