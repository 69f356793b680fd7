package dev.embargo.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import dev.embargo.message.Refusal;
import dev.embargo.message.Timing;
import dev.embargo.recurring.Recurrence;
import dev.embargo.recurring.ScheduleDefinitions;
import dev.embargo.store.recurring.ScheduleRow;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** A recurring schedule as a person writes it. */
@Schema(
    description = "Give cron or every.",
    examples =
        "{\"cron\": \"0 8 * * MON-FRI\", \"zone\": \"Europe/Berlin\", \"message\": {\"routingKey\": \"demo.hello\", \"payload\": {}}}")
public record RecurringRequest(
    @Schema(description = "Five fields, or six with the second first.") @Nullable String cron,
    @Schema(description = "A fixed interval of at least 1s, such as 90s, 15m or PT2H.")
        @Nullable String every,
    @Schema(description = "An IANA zone; by default UTC.") @Nullable String zone,
    @Schema(description = "The earliest time. An interval counts from it.")
        @Nullable String startAt,
    @Schema(description = "The latest time, which is included.") @Nullable String endAt,
    @Schema(description = "How long each occurrence stays visible; by default for ever.")
        @Nullable String window,
    @Schema(
            description = "Which of the occurrences that an outage held up are sent.",
            enumeration = {"latest", "all", "none"})
        @Nullable String missed,
    @Schema(description = "Left out, a schedule stays as it is.") @Nullable Boolean paused,
    @Schema(implementation = MessageRequest.class) @JsonDeserialize(using = SpanReader.class)
        @Nullable Span message) {
  /** Where an object lies in the request, so that its payload can be kept byte for byte. */
  public record Span(int from, int length) {}

  /** Finds that span. */
  public static final class SpanReader extends JsonDeserializer<Span> {
    @Override
    public Span deserialize(JsonParser parser, DeserializationContext context) throws IOException {
      if (!parser.isExpectedStartObjectToken()) {
        return context.reportInputMismatch(Span.class, "not an object");
      }
      int from = (int) parser.currentTokenLocation().getByteOffset();
      return new Span(
          from, (int) parser.skipChildren().currentTokenLocation().getByteOffset() + 1 - from);
    }
  }

  Timing timing() {
    return Recurrence.read(cron, every, zone, startAt, endAt);
  }

  /** Takes the bytes that this was read from. */
  ScheduleRow.Definition definition(byte[] request) {
    return ScheduleDefinitions.of(timing(), window, missed, () -> messageIn(request));
  }

  private String messageIn(byte[] request) {
    if (message == null) {
      throw Refusal.invalid("message", null, "is required, with a routingKey and a payload");
    }
    try {
      ByteBuffer json = ByteBuffer.wrap(request, message.from(), message.length());
      return UTF_8.newDecoder().decode(json).toString();
    } catch (CharacterCodingException notText) {
      throw Refusal.invalid("message", null, "is not UTF-8; use payloadBase64 for bytes");
    }
  }
}
