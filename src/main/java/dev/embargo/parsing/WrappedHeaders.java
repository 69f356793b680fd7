package dev.embargo.parsing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.embargo.config.Locator;
import dev.embargo.message.DirectiveName;
import dev.embargo.message.FieldValue;
import dev.embargo.message.Headers;
import dev.embargo.message.Refusal;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Before version 4, RabbitMQ hands on an AMQP 1.0 message's properties and annotations as two
 * encoded headers. A window or a key in there would go unseen, and the message leave at once.
 */
final class WrappedHeaders {
  private static final List<String> WRAPPERS =
      List.of("x-amqp-1.0-app-properties", "x-amqp-1.0-message-annotations");

  private WrappedHeaders() {}

  static void refuseHiddenDirectives(Arrival arrival) {
    Headers headers = arrival.envelope().headers();
    for (String wrapper : WRAPPERS) {
      FieldValue wrapped = headers.get(wrapper);
      if (wrapped == null) {
        continue;
      }
      String text = new String(wrapped.encoded(), ISO_8859_1).toLowerCase(Locale.ROOT);
      Stream.concat(
              DirectiveName.headers().stream(),
              arrival.source().inHeaders().stream().map(Locator::header).filter(Objects::nonNull))
          .map(name -> name.toLowerCase(Locale.ROOT))
          // In that encoding a name follows its length.
          .filter(name -> text.contains((char) name.length() + name))
          .filter(
              name -> headers.entries().stream().noneMatch(h -> h.name().equalsIgnoreCase(name)))
          .findFirst()
          .ifPresent(name -> {
            throw Refusal.invalid(
                wrapper,
                name,
                "hides a header that Embargo reads, as RabbitMQ 3 does with AMQP 1.0; use RabbitMQ 4 or AMQP 0-9-1, or state the window in a JSON body");
          });
    }
  }
}
