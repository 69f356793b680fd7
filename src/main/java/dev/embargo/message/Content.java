package dev.embargo.message;

import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What is published, with the properties that the store can search by.
 *
 * @param envelope as {@link Envelope#encode} gives it
 */
@SuppressWarnings("ArrayRecordComponent") // Bodies are too large to copy, and are never compared.
public record Content(
    byte[] envelope,
    byte[] body,
    String messageId,
    @Nullable String correlationId,
    @Nullable String type,
    @Nullable String appId) {

  /** Gives the envelope a message id if it has none. */
  public static Content of(Envelope envelope, byte[] body) {
    if (!hasMessageId(envelope)) {
      envelope.setText(Property.MESSAGE_ID, UUID.randomUUID().toString());
    }
    return new Content(
        envelope.encode(),
        body,
        Objects.requireNonNull(searchable(envelope, Property.MESSAGE_ID)),
        searchable(envelope, Property.CORRELATION_ID),
        searchable(envelope, Property.TYPE),
        searchable(envelope, Property.APP_ID));
  }

  public static boolean hasMessageId(Envelope envelope) {
    byte[] id = envelope.bytes(Property.MESSAGE_ID);
    return id != null && id.length > 0;
  }

  private static @Nullable String searchable(Envelope envelope, Property property) {
    String text = envelope.text(property);
    return text == null ? null : Texts.storable(text, Texts.LONGEST_NAME);
  }

  public int size() {
    return envelope.length + body.length;
  }
}
