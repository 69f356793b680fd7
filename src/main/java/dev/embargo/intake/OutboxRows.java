package dev.embargo.intake;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.embargo.config.Limits;
import dev.embargo.config.Source;
import dev.embargo.message.Content;
import dev.embargo.message.DirectiveName;
import dev.embargo.message.Envelope;
import dev.embargo.message.FieldValue;
import dev.embargo.message.Property;
import dev.embargo.message.Reason;
import dev.embargo.message.Refusal;
import dev.embargo.parsing.Arrival;
import dev.embargo.parsing.ArrivalReader;
import dev.embargo.parsing.Instruction;
import dev.embargo.parsing.JsonEnvelope;
import dev.embargo.store.intake.OutboxTable;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;

/**
 * Turns an outbox row into an instruction. Its columns become the headers that a producer would
 * send.
 */
@Singleton
final class OutboxRows {
  private static final JsonFactory JSON = new JsonFactory();
  private static final byte[] NO_BODY = {};
  private static final Map<String, DirectiveName> CONTROLS =
      Map.of(
          "exchange",
          DirectiveName.EXCHANGE,
          "visible_from",
          DirectiveName.START,
          "visible_to",
          DirectiveName.END,
          "delay",
          DirectiveName.DELAY,
          "key",
          DirectiveName.KEY,
          "version",
          DirectiveName.VERSION,
          "conflict",
          DirectiveName.CONFLICT,
          "on_close",
          DirectiveName.ON_CLOSE,
          "tenant",
          DirectiveName.TENANT);
  private static final Map<String, Property> PROPERTIES =
      Map.of(
          "message_id",
          Property.MESSAGE_ID,
          "correlation_id",
          Property.CORRELATION_ID,
          "content_type",
          Property.CONTENT_TYPE);

  /** Keeps a column that could not be read. As an unknown header of ours, it also stops a retry. */
  private static final String UNREAD = "x-schedule-unread-";

  private final ArrivalReader reader;
  private final Limits limits;

  OutboxRows(ArrivalReader reader, Limits limits) {
    this.reader = reader;
    this.limits = limits;
  }

  Instruction read(Source source, String wayIn, UUID token, OutboxTable.Row row) {
    Envelope envelope = new Envelope();
    Refusal refusal = null;
    // The columns for message_id and its like come after the properties, and so override them.
    for (Map.Entry<String, Object> column : row.columns().entrySet()) {
      try {
        translate(column.getKey(), column.getValue(), row, envelope);
      } catch (Refusal unreadable) {
        envelope.headers().put(UNREAD + column.getKey(), FieldValue.of(column.getValue()));
        refusal = unreadable;
      }
    }
    if (!Content.hasMessageId(envelope)) {
      envelope.setText(Property.MESSAGE_ID, token.toString());
    }
    if (row.body() == null && !row.columns().containsKey("cancel")) {
      refusal = Refusal.invalid("payload", null, "or payload_text must be set");
    }
    Arrival arrival =
        new Arrival(
            source,
            wayIn,
            (String) row.columns().get("routing_key"),
            envelope,
            Objects.requireNonNullElse(row.body(), NO_BODY));
    return refusal == null ? reader.read(arrival) : reader.reject(arrival, refusal, false);
  }

  private void translate(String column, Object value, OutboxTable.Row row, Envelope envelope) {
    DirectiveName directiveName = CONTROLS.get(column);
    Property property = PROPERTIES.get(column);
    if (directiveName != null) {
      // Added, not put: a header that says the same must be weighed against it, not lost.
      envelope.headers().add(directiveName.header(), FieldValue.of(value));
    } else if (property != null) {
      envelope.setText(property, limits.checkedName(column, value));
    } else if (column.equals("cancel")) {
      envelope
          .headers()
          .add(DirectiveName.CANCEL.header(), FieldValue.of(row.columns().getOrDefault("key", "")));
    } else if (column.equals("payload_text")) {
      throw Refusal.invalid(
          column,
          null,
          "and payload are both set; the stored body is the one followed by the other");
    } else if (column.equals("headers") || column.equals("properties")) {
      translateJson(column, value.toString(), envelope);
    }
  }

  private void translateJson(String column, String json, Envelope envelope) {
    try (JsonParser parser = JSON.createParser(json)) {
      if (parser.nextToken() == JsonToken.VALUE_NULL) {
        return;
      }
      if (column.equals("headers")) {
        JsonEnvelope.headers(parser, limits)
            .forEach((name, value) -> envelope.headers().add(name, FieldValue.of(value)));
      } else {
        JsonEnvelope.properties(parser)
            .forEach((property, value) -> JsonEnvelope.set(envelope, property, value));
      }
    } catch (IOException pastJacksonsLimits) {
      throw Refusal.invalid(column, null, "cannot be read as JSON");
    }
  }

  /** A row that is too large to read stays in its table, and its record says where. */
  Instruction park(Source source, String wayIn, OutboxTable.Head head) {
    Envelope envelope = new Envelope();
    envelope.setText(Property.MESSAGE_ID, head.token().toString());
    envelope.headers().put(UNREAD + "row", FieldValue.ofLong(head.id()));
    String limit =
        head.bodySize() > limits.body()
            ? limits.body() + " bytes (embargo.limits.body)"
            : limits.envelope() + " bytes (embargo.limits.envelope)";
    Refusal refusal =
        new Refusal(
            Refusal.Kind.TOO_LARGE,
            Reason.PARKED,
            "row",
            head.id(),
            "is over the limit of " + limit + "; it stays in the outbox table with parked = true");
    return reader.reject(new Arrival(source, wayIn, null, envelope, NO_BODY), refusal, true);
  }

  /** Columns far past the limit on the envelope are not read; those near it are rejected whole. */
  boolean isTooLarge(OutboxTable.Head head) {
    return head.bodySize() > limits.body() || head.otherSize() > 8L * limits.envelope();
  }
}
