package dev.embargo.api;

import java.util.Map;
import org.eclipse.microprofile.openapi.annotations.media.Schema;

/** Describes a message to OpenAPI. {@link DraftParser} is what reads one. */
@Schema(
    description =
        "Give one of payload, payloadText and payloadBase64. An edit names only what changes.",
    examples =
        "{\"routingKey\": \"demo.hello\", \"delay\": \"5s\", \"payload\": {\"text\": \"Hello\"}}")
public record MessageRequest(
    @Schema(description = "The routing key that consumers see.") String routingKey,
    @Schema(description = "An allowed exchange; by default the outbound one.") String exchange,
    @Schema(description = "The start: RFC 3339, or epoch milliseconds.") String visibleFrom,
    @Schema(description = "The end, which is not part of the window.") String visibleTo,
    @Schema(description = "A start counted from now: milliseconds, PT15M, 90s, 15m, 2h or 7d.")
        String delay,
    @Schema(description = "The zone of times that have no offset.") String zone,
    @Schema(description = "Any JSON, sent byte for byte.") Object payload,
    @Schema(description = "Text, sent as UTF-8.") String payloadText,
    @Schema(description = "Bytes in Base64.") String payloadBase64,
    @Schema(description = "Makes it safe to send the request again.") String messageId,
    String correlationId,
    Map<String, Object> headers,
    @Schema(
            description =
                "contentType, contentEncoding, priority, replyTo, expiration, timestamp, type, userId, appId.")
        Map<String, Object> properties,
    @Schema(
            description =
                "Your name for the message. A new message under it replaces a scheduled one.")
        String key,
    @Schema(enumeration = {"replace", "keep"}) String conflict,
    @Schema(description = "Under a key, a version that is not higher changes nothing.")
        Long version,
    @Schema(description = "One of the virtual hosts that are served; by default the first.")
        String vhost,
    String tenant,
    @Schema(description = "The routing key of a take-down that follows when the window closes.")
        String onClose) {}
