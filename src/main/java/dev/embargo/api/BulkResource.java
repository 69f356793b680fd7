package dev.embargo.api;

import dev.embargo.access.Role;
import dev.embargo.config.Limits;
import dev.embargo.control.BulkActions;
import dev.embargo.control.BulkReport;
import dev.embargo.control.BulkSelection;
import dev.embargo.control.Placement;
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
    BulkSelection selection(@Nullable String actionId) {
      Duration patience =
          timeLimit == null ? PATIENCE : Duration.ofMillis(Delays.millis("timeLimit", timeLimit));
      if (patience.isZero() || patience.compareTo(PATIENCE) > 0) {
        throw Refusal.invalid(
            "timeLimit", timeLimit, "must be from 1ms to " + PATIENCE.toSeconds() + "s");
      }
      return new BulkSelection(
          filter == null ? Map.of() : filter, dryRun, cursor, patience, actionId);
    }
  }

  /**
   * Sending the request twice moves nothing twice.
   *
   * @param shift moves each message's own start and end, as in 2h or -30m
   * @param actionId a new one makes the same shift apply once more
   */
  public record RescheduleRequest(
      @Nullable Map<String, Object> filter,
      boolean dryRun,
      @Nullable String cursor,
      @Nullable String timeLimit,
      @Nullable String visibleFrom,
      @Nullable String visibleTo,
      @Nullable String zone,
      @Nullable String shift,
      @Nullable String exchange,
      @Nullable String routingKey,
      @Nullable String actionId) {
    Placement placement(Limits limits) {
      ZoneId given = zone == null ? null : Times.zone("zone", zone);
      StatedWindow start =
          visibleFrom == null
              ? StatedWindow.NONE
              : StatedWindow.NONE.withStart("visibleFrom", visibleFrom, given);
      StatedWindow window =
          visibleTo == null ? start : start.withEnd("visibleTo", visibleTo, given);
      if (shift != null && (visibleFrom != null || visibleTo != null)) {
        throw Refusal.invalid("shift", shift, "cannot go with visibleFrom or visibleTo");
      }
      if (window.equals(StatedWindow.NONE)
          && shift == null
          && exchange == null
          && routingKey == null) {
        throw Refusal.invalid(
            "visibleFrom", null, "or visibleTo, shift, exchange or routingKey is required");
      }
      return new Placement(
          window,
          shift == null ? 0 : shiftMillis(shift),
          exchange == null ? null : limits.checkedName("exchange", exchange),
          routingKey == null ? null : limits.checkedName("routingKey", routingKey));
    }

    private static long shiftMillis(String shift) {
      // Editors turn a typed minus into a dash or a minus sign.
      String text = shift.strip().replaceFirst("^[\\u2212\\u2013]", "-");
      boolean earlier = text.startsWith("-");
      long millis = Delays.millis("shift", earlier ? text.substring(1) : text);
      if (millis == 0) {
        throw Refusal.invalid(
            "shift", shift, "must be a length of time other than zero, such as 2h or -30m");
      }
      return earlier ? -millis : millis;
    }
  }

  /** Shorter than the time-outs of most proxies. */
  private static final Duration PATIENCE = Duration.ofSeconds(15);

  private final BulkActions actions;
  private final JsonRequests requests;
  private final Callers callers;
  private final Limits limits;

  BulkResource(BulkActions actions, JsonRequests requests, Callers callers, Limits limits) {
    this.actions = actions;
    this.requests = requests;
    this.callers = callers;
    this.limits = limits;
  }

  @POST
  @Path("cancel")
  @Operation(summary = "Cancel everything that matches")
  @RequestBodySchema(BulkRequest.class)
  @RolesAllowed(Role.OPERATOR)
  public BulkReport cancel(InputStream body) {
    return actions.cancel(
        requests.read(body, BulkRequest.class).selection(null), callers.current());
  }

  @POST
  @Path("restore")
  @Operation(summary = "Undo the cancel of everything that matches")
  @RequestBodySchema(BulkRequest.class)
  @RolesAllowed(Role.OPERATOR)
  public BulkReport restore(InputStream body) {
    return actions.restore(
        requests.read(body, BulkRequest.class).selection(null), callers.current());
  }

  @POST
  @Path("retry")
  @Operation(summary = "Retry everything that matches")
  @RequestBodySchema(BulkRequest.class)
  @RolesAllowed(Role.OPERATOR)
  public BulkReport retry(InputStream body) {
    return actions.retry(requests.read(body, BulkRequest.class).selection(null), callers.current());
  }

  @POST
  @Path("release")
  @RolesAllowed(Role.OPERATOR)
  @Operation(summary = "Make everything that matches due now")
  @RequestBodySchema(BulkRequest.class)
  public BulkReport release(InputStream body) {
    return actions.release(
        requests.read(body, BulkRequest.class).selection(null), callers.current());
  }

  @POST
  @Path("reschedule")
  @Operation(summary = "Give everything that matches another window or destination")
  @RequestBodySchema(RescheduleRequest.class)
  @RolesAllowed(Role.OPERATOR)
  public BulkReport reschedule(InputStream body) {
    RescheduleRequest request = requests.read(body, RescheduleRequest.class);
    return actions.reschedule(
        new BulkRequest(request.filter(), request.dryRun(), request.cursor(), request.timeLimit())
            .selection(request.actionId()),
        request.placement(limits),
        callers.current());
  }
}
