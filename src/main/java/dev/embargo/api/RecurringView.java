package dev.embargo.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonRawValue;
import dev.embargo.message.Timing;
import dev.embargo.message.Window;
import dev.embargo.recurring.Schedules;
import dev.embargo.store.recurring.ScheduleRow;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.Response;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** A recurring schedule as replies show it. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record RecurringView(
    String name,
    String vhost,
    @Nullable String tenant,
    @Nullable String cron,
    @Nullable String every,
    String zone,
    @Nullable Instant startAt,
    @Nullable Instant endAt,
    @Nullable String window,
    String missed,
    boolean paused,
    @Schema(description = "Why Embargo paused it, if it did.") @Nullable String reason,
    String exchange,
    String routingKey,
    @Schema(description = "Empty while it is paused, and after its last time.")
        List<Instant> nextTimes,
    @Schema(description = "For If-Match, as it is.") String etag,
    @Schema(
            implementation = MessageRequest.class,
            description = "Only for an operator, and not in a list.")
        @JsonRawValue
        @Nullable String message) {
  static RecurringView of(Schedules.Schedule schedule, boolean withMessage) {
    ScheduleRow row = schedule.row();
    ScheduleRow.Definition definition = row.definition();
    Timing timing = definition.timing();
    return new RecurringView(
        row.key().name(),
        row.key().vhost().name(),
        row.key().tenant().isEmpty() ? null : row.key().tenant(),
        timing.cron(),
        duration(timing.every()),
        timing.zone(),
        Window.instant(timing.startAt()),
        Window.instant(timing.endAt()),
        duration(definition.window()),
        definition.missed(),
        row.paused(),
        row.reason(),
        row.destination().exchange(),
        row.destination().routingKey(),
        schedule.nextTimes(),
        row.etag(),
        withMessage ? definition.message() : null);
  }

  Response reply(Response.Status status) {
    return Response.status(status).entity(this).header(HttpHeaders.ETAG, etag).build();
  }

  private static @Nullable String duration(@Nullable Long millis) {
    return millis == null ? null : Duration.ofMillis(millis).toString();
  }
}
