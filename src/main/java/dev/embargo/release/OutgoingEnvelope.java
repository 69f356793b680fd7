package dev.embargo.release;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.embargo.message.Delays;
import dev.embargo.message.DirectiveName;
import dev.embargo.message.Envelope;
import dev.embargo.message.FieldValue;
import dev.embargo.message.Headers;
import dev.embargo.message.OwnHeaders;
import dev.embargo.message.Property;
import dev.embargo.message.QueueKeys;
import dev.embargo.message.Refusal;
import dev.embargo.message.Window;
import dev.embargo.parsing.Misspellings;
import dev.embargo.store.release.Outgoing;
import java.util.List;

/** The only changes that a message undergoes on its way out. */
final class OutgoingEnvelope {
  private static final int PERSISTENT = 2;
  private static final List<String> ADDRESSED_TO_US =
      List.of("x-schedule-", "x-target-", "x-opt-delivery-");

  private OutgoingEnvelope() {}

  /**
   * The envelope to publish.
   *
   * @param timerEnd the end of the window, or earlier for an occurrence that may lapse
   * @param millisLeft the time to that end, if there is one
   */
  static Envelope envelope(Outgoing message, long timerEnd, long millisLeft, boolean impersonate) {
    Envelope envelope = Envelope.decode(message.envelope());
    Headers headers = envelope.headers();
    envelope.setNumber(Property.DELIVERY_MODE, PERSISTENT);
    headers.entries().removeIf(header -> isAddressedToUs(header.name()));
    headers.entries().replaceAll(OutgoingEnvelope::spent);
    String queue = message.queue();
    if (queue != null || message.destination().isDefaultExchange()) {
      // There they would name any queue.
      headers.remove("CC");
      headers.remove("BCC");
    }
    if (queue != null) {
      // The broker routes by this header and takes it off, so the routing key can stay as it was.
      headers.put("BCC", FieldValue.of(List.of(QueueKeys.of(queue))));
      headers.put(OwnHeaders.EXCHANGE, FieldValue.ofText(message.destination().exchange()));
    }
    byte[] userId = envelope.bytes(Property.USER_ID);
    if (userId != null && !impersonate) {
      headers.put(OwnHeaders.USER_ID, FieldValue.ofText(new String(userId, UTF_8)));
      envelope.remove(Property.USER_ID);
    }
    headers.put(OwnHeaders.ID, FieldValue.ofText(Long.toString(message.id())));
    headers.put(OwnHeaders.DUE_AT, FieldValue.ofLong(message.startsAt()));
    long end = message.endsAt();
    if (end == Window.NEVER) {
      headers.remove(OwnHeaders.EXPIRES_AT);
    } else {
      headers.put(OwnHeaders.EXPIRES_AT, FieldValue.ofLong(end));
      long ttl = Math.min(millisLeft + (end - timerEnd), Envelope.LONGEST_TTL);
      if (ttl < envelope.ttl().orElse(Long.MAX_VALUE)) {
        envelope.setText(Property.EXPIRATION, Long.toString(ttl));
      }
    }
    return envelope;
  }

  private static boolean isAddressedToUs(String name) {
    for (String prefix : ADDRESSED_TO_US) {
      if (Misspellings.begins(name, prefix)) {
        return true;
      }
    }
    return false;
  }

  /** A delay that has been served is negated, so that nothing downstream serves it again. */
  private static Headers.Header spent(Headers.Header header) {
    Object delay =
        header.name().equalsIgnoreCase(DirectiveName.DELAY.header()) ? header.value().read() : null;
    try {
      return delay != null && Delays.millis(header.name(), delay) > 0
          ? header.with(header.value().negated())
          : header;
    } catch (Refusal overriddenByAnEdit) {
      return header;
    }
  }
}
