package dev.embargo.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.embargo.control.History;
import dev.embargo.message.Envelope;
import dev.embargo.message.Headers;
import dev.embargo.message.Property;
import dev.embargo.message.State;
import dev.embargo.store.lookup.MessageRecord;
import dev.embargo.store.lookup.Records;
import jakarta.ws.rs.core.Response;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A message's record with its envelope and its history.
 *
 * @param mayHaveLeft for a cancelled message, whether a copy may have been published all the same
 * @param headers only for an operator; the others get their names and types
 */
@Schema(name = "MessageDetail")
@JsonInclude(JsonInclude.Include.NON_NULL)
public record DetailView(
    @JsonUnwrapped MessageView message,
    @Nullable Boolean mayHaveLeft,
    Map<String, Object> properties,
    @Nullable Map<String, @Nullable Object> headers,
    Map<String, String> headerTypes,
    List<History.Entry> history) {

  /**
   * Past any limit that can be set; a rejected message may nest deep enough to overflow the stack.
   */
  private static final int DEEPEST_SHOWN = 100;

  static Response response(Records.Detail detail, boolean withContent) {
    return Response.ok(of(detail, withContent))
        .tag(Integer.toString(detail.message().revision()))
        .build();
  }

  static DetailView of(Records.Detail detail, boolean withContent) {
    Envelope envelope = detail.envelope();
    Map<String, Object> properties = new LinkedHashMap<>();
    for (Property property : Property.IN_WIRE_ORDER) {
      Object value = property.isNumber() ? envelope.number(property) : envelope.text(property);
      if (value != null) {
        properties.put(property.jsonName(), value);
      }
    }
    Map<String, @Nullable Object> headers = new LinkedHashMap<>();
    Map<String, String> types = new LinkedHashMap<>();
    for (Headers.Header header : envelope.headers().entries()) {
      headers.put(
          header.name(),
          header.value().nestsDeeperThan(DEEPEST_SHOWN)
              ? "(nested too deeply to show)"
              : header.value().read());
      types.put(header.name(), header.value().typeName());
    }
    MessageRecord message = detail.message();
    Boolean mayHaveLeft =
        State.of(message.state()) == State.CANCELLED
            ? Boolean.valueOf(message.mayHaveLeft())
            : null;
    return new DetailView(
        MessageView.of(message, withContent),
        mayHaveLeft,
        properties,
        withContent ? headers : null,
        types,
        History.of(detail));
  }
}
