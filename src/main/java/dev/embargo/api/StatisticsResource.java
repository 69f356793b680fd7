package dev.embargo.api;

import dev.embargo.access.Role;
import dev.embargo.control.FailureGroups;
import dev.embargo.control.Statistics;
import dev.embargo.message.Delays;
import dev.embargo.message.Times;
import dev.embargo.recurring.Forecasts;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;

/** The routes that count. */
@Path("/api/v1")
@Produces(MediaType.APPLICATION_JSON)
@Tag(name = "Statistics")
public final class StatisticsResource {
  private final Statistics statistics;
  private final Forecasts forecasts;
  private final FailureGroups groups;
  private final Callers callers;

  StatisticsResource(
      Statistics statistics, Forecasts forecasts, FailureGroups groups, Callers callers) {
    this.statistics = statistics;
    this.forecasts = forecasts;
    this.groups = groups;
    this.callers = callers;
  }

  @GET
  @Path("stats")
  @Operation(summary = "Count messages by state, and measure how late the latest left")
  @RolesAllowed({Role.VIEWER, Role.OPERATOR})
  public Statistics.Stats stats(
      @QueryParam("vhost") @Nullable String vhost, @QueryParam("tenant") @Nullable String tenant) {
    return statistics.stats(callers.scope(vhost, tenant));
  }

  @GET
  @Path("forecast")
  @Operation(
      summary = "Count what falls due in each interval",
      description =
          "By default the next 24 hours. The interval is whole minutes, such as 5m or 1h.")
  @RolesAllowed({Role.VIEWER, Role.OPERATOR})
  @Work(Work.Kind.SEARCH)
  public Forecasts.Forecast forecast(
      @QueryParam("from") @Nullable String from,
      @QueryParam("to") @Nullable String to,
      @QueryParam("interval") @Nullable String interval,
      @QueryParam("zone") @Nullable String zoneName,
      @QueryParam("vhost") @Nullable String vhost,
      @QueryParam("tenant") @Nullable String tenant) {
    ZoneId zone = zoneName == null ? null : Times.zone("zone", zoneName);
    return forecasts.of(
        callers.scope(vhost, tenant),
        from == null ? null : Times.start("from", from, zone),
        to == null ? null : Times.start("to", to, zone),
        interval == null ? null : Delays.millis("interval", interval),
        zone == null ? ZoneOffset.UTC : zone);
  }

  @GET
  @Path("problems")
  @RolesAllowed({Role.VIEWER, Role.OPERATOR})
  @Operation(
      summary = "Group failed, rejected and retrying messages by cause",
      description = "A group's state and cause are the filter for its messages.")
  @Work(Work.Kind.SEARCH)
  public FailureGroups.FailureGroupList problems(
      @QueryParam("vhost") @Nullable String vhost, @QueryParam("tenant") @Nullable String tenant) {
    return groups.list(callers.scope(vhost, tenant));
  }
}
