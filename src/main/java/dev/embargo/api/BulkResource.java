package dev.embargo.api;

import dev.embargo.access.Role;
import dev.embargo.control.BulkActions;
import dev.embargo.message.Delays;
import dev.embargo.message.Refusal;
import dev.embargo.message.StatedWindow;
import dev.embargo.message.Times;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.io.InputStream;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Map;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBodySchema;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;

/** The routes that act on everything that matches a filter. */
@Path(MessagesResource.PATH)
@Produces(MediaType.APPLICATION_JSON)
@Tag(
    name = "Bulk actions",
    description = "While a reply has a next, send the request again with it as the cursor.")
public final class BulkResource {
  /**
   * The filter takes the same fields as the list of messages.
   *
   * @param timeLimit how long one call works, for a client that shows progress
   */
  public record BulkRequest(
      @Nullable Map<String, Object> filter,
      boolean dryRun,
      @Nullable String cursor,
      @Nullable String timeLimit) {
    BulkActions.Selection selection() {
      Duration patience =
          timeLimit == null ? PATIENCE : Duration.ofMillis(Delays.millis("timeLimit", timeLimit));
      if (patience.isZero() || patience.compareTo(PATIENCE) > 0) {
        throw Refusal.invalid(
            "timeLimit", timeLimit, "must be from 1ms to " + PATIENCE.toSeconds() + "s");
      }
      return new BulkActions.Selection(
          filter == null ? Map.of() : filter, dryRun, cursor, patience);
    }
  }

  /** The times are absolute, so that sending the request twice moves nothing twice. */
  public record RescheduleRequest(
      @Nullable Map<String, Object> filter,
      boolean dryRun,
      @Nullable String cursor,
      @Nullable String timeLimit,
      @Nullable String visibleFrom,
      @Nullable String visibleTo,
      @Nullable String zone) {}

  /** Shorter than the time-outs of most proxies. */
  private static final Duration PATIENCE = Duration.ofSeconds(15);

  private final BulkActions actions;
  private final JsonRequests requests;
  private final Callers callers;

  BulkResource(BulkActions actions, JsonRequests requests, Callers callers) {
    this.actions = actions;
    this.requests = requests;
    this.callers = callers;
  }

  @POST
  @Path("cancel")
  @Operation(summary = "Cancel everything that matches")
  @RequestBodySchema(BulkRequest.class)
  @RolesAllowed(Role.OPERATOR)
  public BulkActions.Report cancel(InputStream body) {
    return actions.cancel(requests.read(body, BulkRequest.class).selection(), callers.current());
  }

  @POST
  @Path("retry")
  @Operation(summary = "Retry everything that matches")
  @RequestBodySchema(BulkRequest.class)
  @RolesAllowed(Role.OPERATOR)
  public BulkActions.Report retry(InputStream body) {
    return actions.retry(requests.read(body, BulkRequest.class).selection(), callers.current());
  }

  @POST
  @Path("release")
  @RolesAllowed(Role.OPERATOR)
  @Operation(summary = "Make everything that matches due now")
  @RequestBodySchema(BulkRequest.class)
  public BulkActions.Report release(InputStream body) {
    return actions.release(requests.read(body, BulkRequest.class).selection(), callers.current());
  }

  @POST
  @Path("reschedule")
  @Operation(summary = "Give everything that matches another start or end")
  @RequestBodySchema(RescheduleRequest.class)
  @RolesAllowed(Role.OPERATOR)
  public BulkActions.Report reschedule(InputStream body) {
    RescheduleRequest request = requests.read(body, RescheduleRequest.class);
    ZoneId zone = request.zone() == null ? null : Times.zone("zone", request.zone());
    StatedWindow window =
        request.visibleFrom() == null
            ? StatedWindow.NONE
            : StatedWindow.NONE.withStart("visibleFrom", request.visibleFrom(), zone);
    return actions.reschedule(
        new BulkRequest(request.filter(), request.dryRun(), request.cursor(), request.timeLimit())
            .selection(),
        request.visibleTo() == null
            ? window
            : window.withEnd("visibleTo", request.visibleTo(), zone),
        callers.current());
  }
}
