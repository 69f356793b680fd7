package dev.embargo.api;

import dev.embargo.control.Destinations;
import dev.embargo.message.OpenHours;
import dev.embargo.message.Times;
import java.time.Instant;
import java.util.function.Predicate;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** The settings of a destination as a person writes them. */
@Schema(
    examples =
        "{\"perSecond\": 50, \"hours\": {\"zone\": \"Europe/Berlin\", \"weekly\": [{\"days\": [\"MON-FRI\"], \"from\": \"09:00\", \"to\": \"17:00\"}]}}")
public record DestinationRequest(
    boolean paused,
    @Schema(description = "When the pause ends by itself.") @Nullable String until,
    @Nullable Double perSecond,
    @Schema(description = "A message that no queue is bound for counts as delivered.")
        boolean acceptUnroutable,
    @Schema(description = "Outside them, messages are held.") @Nullable OpenHours hours) {
  static final DestinationRequest BLANK = new DestinationRequest(false, null, null, false, null);

  /** The old settings with the named fields of this request. To resume also ends the until. */
  Destinations.Setting over(Destinations.Setting old, Predicate<String> named) {
    boolean nowPaused = named.test("paused") ? paused : old.paused();
    Long end = until == null ? null : Times.startIfSet("until", until, null);
    Instant given = end == null ? null : Instant.ofEpochMilli(end);
    return new Destinations.Setting(
        old.exchange(),
        old.routingKey(),
        nowPaused,
        named.test("until") || !nowPaused ? given : old.until(),
        named.test("perSecond") ? perSecond : old.perSecond(),
        named.test("acceptUnroutable") ? acceptUnroutable : old.acceptUnroutable(),
        named.test("hours") ? hours : old.hours());
  }
}
