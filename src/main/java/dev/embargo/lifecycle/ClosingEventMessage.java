package dev.embargo.lifecycle;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.embargo.message.Addressing;
import dev.embargo.message.Content;
import dev.embargo.message.Envelope;
import dev.embargo.message.FieldValue;
import dev.embargo.message.OwnHeaders;
import dev.embargo.message.Property;
import dev.embargo.message.Refusal;
import dev.embargo.message.Window;
import dev.embargo.store.messages.Closable;
import dev.embargo.store.messages.MessageRow;
import java.time.Instant;
import java.util.Objects;

/** What a closing event says, and when it is due. */
public final class ClosingEventMessage {
  /** The start of a closing event whose message has no end. Only a cancel makes it due. */
  public static final long BY_HAND = Instant.parse("9999-12-31T00:00:00Z").toEpochMilli();

  private static final String WAY_IN = "closing event";

  private ClosingEventMessage() {}

  static MessageRow of(Closable message, long id, long now) {
    Addressing addressing = message.addressing();
    Window window = message.window();
    ObjectNode body =
        JsonNodeFactory.instance
            .objectNode()
            .put("closes", Long.toString(message.id()))
            .put("messageId", message.messageId())
            .put("correlationId", message.correlationId())
            .put("key", addressing.key())
            .put("tenant", addressing.tenant().isEmpty() ? null : addressing.tenant())
            .put("routingKey", addressing.destination().routingKey())
            .put("visibleFrom", Instant.ofEpochMilli(window.start()).toString())
            .put(
                "visibleTo",
                window.hasEnd() ? Instant.ofEpochMilli(window.end()).toString() : null);

    Envelope envelope = new Envelope();
    envelope.setText(Property.CONTENT_TYPE, "application/json");
    envelope.setText(Property.TYPE, "embargo.closed");
    if (!setIfItFits(envelope, Property.MESSAGE_ID, message.messageId() + ":close")) {
      envelope.setText(Property.MESSAGE_ID, message.id() + ":close");
    }
    if (message.correlationId() != null) {
      setIfItFits(envelope, Property.CORRELATION_ID, message.correlationId());
    }
    envelope.headers().put(OwnHeaders.CLOSES, FieldValue.ofText(Long.toString(message.id())));

    Content content = Content.of(envelope, body.toString().getBytes(UTF_8));
    return new MessageRow(
        id,
        new MessageRow.Origin(now, WAY_IN, 0, message.sender(), message.id()),
        MessageRow.Identity.unique(content, true),
        new Window(Math.min(window.end(), BY_HAND), Window.NEVER),
        new Addressing(
            addressing.vhost(),
            addressing.source(),
            addressing.tenant(),
            null,
            null,
            null,
            Objects.requireNonNull(addressing.closingDestination())),
        content);
  }

  private static boolean setIfItFits(Envelope envelope, Property property, String text) {
    try {
      envelope.setText(property, text);
      return true;
    } catch (Refusal tooLongOrNotText) {
      return false;
    }
  }
}
