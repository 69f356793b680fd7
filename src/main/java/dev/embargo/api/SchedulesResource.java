package dev.embargo.api;

import dev.embargo.access.Role;
import dev.embargo.config.Limits;
import dev.embargo.control.Lookups;
import dev.embargo.message.Numbers;
import dev.embargo.message.ScheduleKey;
import dev.embargo.recurring.Schedules;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.io.InputStream;
import java.time.Instant;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBodySchema;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponseSchema;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;

/** The routes for recurring schedules. */
@Path("/api/v1/schedules")
@Produces(MediaType.APPLICATION_JSON)
@Tag(name = "Schedules", description = "Messages that recur, by a cron text or at an interval.")
public final class SchedulesResource {
  /** Schedules by tenant and name, and the cursor for the next page. */
  public record SchedulePage(List<RecurringView> items, @Nullable String next) {}

  /** The times at which a schedule would fire. */
  public record Preview(List<Instant> nextTimes) {}

  private final Schedules schedules;
  private final Lookups lookups;
  private final JsonRequests requests;
  private final ContentViews views;
  private final Callers callers;
  private final Limits limits;

  SchedulesResource(
      Schedules schedules,
      Lookups lookups,
      JsonRequests requests,
      ContentViews views,
      Callers callers,
      Limits limits) {
    this.views = views;
    this.schedules = schedules;
    this.lookups = lookups;
    this.requests = requests;
    this.callers = callers;
    this.limits = limits;
  }

  @GET
  @Operation(summary = "List schedules")
  @RolesAllowed({Role.VIEWER, Role.OPERATOR})
  public SchedulePage list(
      @QueryParam("vhost") @Nullable String vhost,
      @QueryParam("tenant") @Nullable String tenant,
      @QueryParam("cursor") @Nullable String cursor,
      @QueryParam("limit") @DefaultValue("100") String limit) {
    Schedules.Page page =
        schedules.list(callers.scope(vhost, tenant), cursor, Numbers.whole("limit", limit));
    return new SchedulePage(
        page.items().stream().map(item -> RecurringView.of(item, false)).toList(), page.next());
  }

  @PUT
  @Path("{name}")
  @Operation(summary = "Create a schedule (201) or replace it (200)")
  @RequestBodySchema(RecurringRequest.class)
  @APIResponseSchema(RecurringView.class)
  @RolesAllowed({Role.PRODUCER, Role.OPERATOR})
  public Response save(
      @PathParam("name") String name,
      @QueryParam("vhost") @Nullable String vhost,
      @QueryParam("tenant") @Nullable String tenant,
      @BeanParam Preconditions conditions,
      InputStream body) {
    ScheduleKey key = key(name, vhost, tenant);
    byte[] json = requests.bytes(body);
    RecurringRequest request = requests.read(json, RecurringRequest.class);
    Schedules.Saved saved =
        schedules.save(key, request.definition(json), request.paused(), conditions.get());
    return RecurringView.of(saved.schedule(), callers.seesContent())
        .reply(saved.created() ? Response.Status.CREATED : Response.Status.OK);
  }

  @GET
  @Path("{name}")
  @Operation(summary = "Get a schedule with its next times")
  @RolesAllowed({Role.PRODUCER, Role.VIEWER, Role.OPERATOR})
  @APIResponseSchema(RecurringView.class)
  public Response get(
      @PathParam("name") String name,
      @QueryParam("vhost") @Nullable String vhost,
      @QueryParam("tenant") @Nullable String tenant) {
    return views.schedule(schedules.get(key(name, vhost, tenant))).reply(Response.Status.OK);
  }

  @DELETE
  @Path("{name}")
  @Operation(summary = "Delete a schedule")
  @RolesAllowed({Role.PRODUCER, Role.OPERATOR})
  public RecurringView delete(
      @PathParam("name") String name,
      @QueryParam("vhost") @Nullable String vhost,
      @QueryParam("tenant") @Nullable String tenant,
      @BeanParam Preconditions conditions) {
    return RecurringView.of(schedules.delete(key(name, vhost, tenant), conditions.get()), false);
  }

  @POST
  @Path("{name}/pause")
  @Operation(summary = "Pause a schedule")
  @RolesAllowed({Role.PRODUCER, Role.OPERATOR})
  @APIResponseSchema(RecurringView.class)
  public Response pause(
      @PathParam("name") String name,
      @QueryParam("vhost") @Nullable String vhost,
      @QueryParam("tenant") @Nullable String tenant,
      @BeanParam Preconditions conditions) {
    return RecurringView.of(
            schedules.setPaused(key(name, vhost, tenant), true, conditions.get()), false)
        .reply(Response.Status.OK);
  }

  @POST
  @Path("{name}/resume")
  @Operation(summary = "Resume a schedule from its next time")
  @RolesAllowed({Role.PRODUCER, Role.OPERATOR})
  @APIResponseSchema(RecurringView.class)
  public Response resume(
      @PathParam("name") String name,
      @QueryParam("vhost") @Nullable String vhost,
      @QueryParam("tenant") @Nullable String tenant,
      @BeanParam Preconditions conditions) {
    return RecurringView.of(
            schedules.setPaused(key(name, vhost, tenant), false, conditions.get()), false)
        .reply(Response.Status.OK);
  }

  @POST
  @Path("preview")
  @Operation(summary = "Show when a schedule would fire", description = "It needs no message.")
  @RequestBodySchema(RecurringRequest.class)
  @RolesAllowed({Role.PRODUCER, Role.VIEWER, Role.OPERATOR})
  public Preview preview(
      @QueryParam("name") @Nullable String name,
      @QueryParam("vhost") @Nullable String vhost,
      @QueryParam("tenant") @Nullable String tenant,
      @QueryParam("count") @DefaultValue("10") String count,
      InputStream body) {
    return new Preview(
        schedules.preview(
            name == null ? null : key(name, vhost, tenant),
            requests.read(body, RecurringRequest.class).timing(),
            Numbers.whole("count", count)));
  }

  private ScheduleKey key(String name, @Nullable String vhost, @Nullable String tenant) {
    return lookups.key(limits.checkedName("name", name), vhost, tenant, callers.current());
  }
}
