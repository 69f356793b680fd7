package dev.embargo.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.embargo.format.ExportFormat;
import dev.embargo.message.Envelope;
import dev.embargo.message.FieldValue;
import dev.embargo.message.Names;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/**
 * A message that waits in the plugin.
 *
 * @param id a digest of the reference that the plugin gave it
 * @param envelope in Base64, as is the body
 * @param routingKeys its own, then those of its CC and BCC headers
 */
record PluginMessage(
    long due,
    String id,
    String vhost,
    String exchange,
    String envelope,
    String body,
    List<String> routingKeys) {
  static PluginMessage parse(String line) {
    List<String> words = List.of(line.split(" ", -1));
    return new PluginMessage(
        Long.parseLong(words.getFirst()),
        words.get(1),
        text(words.get(2)),
        text(words.get(3)),
        words.get(4),
        words.get(5),
        words.stream().skip(6).map(PluginMessage::text).toList());
  }

  String describe() {
    return "The message to %s on %s that is due at %s"
        .formatted(exchange, vhost, Instant.ofEpochMilli(due));
  }

  byte[] asImportLine() {
    return Json.bytes(
        ExportFormat.line(ExportFormat.Kind.MESSAGE)
            .put("origin", "plugin " + due + " " + id)
            // Like a gateway's messages, these may go to the exchange that they were published to.
            .put("source", Names.GATEWAY_SOURCE)
            .put("wayIn", "the delayed-exchange plugin")
            .put("vhost", vhost)
            .put("exchange", exchange)
            .put("routingKey", routingKeys.getFirst())
            .put("visibleFrom", Instant.ofEpochMilli(due).toString())
            .put("envelope", routingKeys.size() == 1 ? envelope : withBlindCopies())
            .put("payloadBase64", body));
  }

  /** The broker has taken the BCC header out, and keeps its keys beside the message. */
  private String withBlindCopies() {
    Envelope decoded = Envelope.decode(Base64.getDecoder().decode(envelope));
    List<String> blind = new ArrayList<>(routingKeys.subList(1, routingKeys.size()));
    FieldValue copies = decoded.headers().get("CC");
    if (copies != null && copies.read() instanceof List<?> open) {
      blind.removeIf(open::contains);
    }
    if (blind.isEmpty()) {
      return envelope;
    }
    decoded
        .headers()
        .put("BCC", FieldValue.ofArray(blind.stream().map(FieldValue::ofText).toList()));
    return Base64.getEncoder().encodeToString(decoded.encode());
  }

  private static String text(String base64) {
    return new String(Base64.getDecoder().decode(base64), UTF_8);
  }
}
