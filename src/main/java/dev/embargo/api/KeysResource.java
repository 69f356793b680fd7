package dev.embargo.api;

import dev.embargo.access.Role;
import dev.embargo.control.Cancellations;
import dev.embargo.control.Lookups;
import dev.embargo.message.Caller;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponseSchema;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;

/** The routes that go by a producer's own name for a message. */
@Path("/api/v1/keys/{key:.+}")
@Produces(MediaType.APPLICATION_JSON)
@Tag(name = "Keys")
public final class KeysResource {
  private final Lookups lookups;
  private final Cancellations cancellations;
  private final ContentViews views;
  private final Callers callers;

  KeysResource(Lookups lookups, Cancellations cancellations, ContentViews views, Callers callers) {
    this.views = views;
    this.lookups = lookups;
    this.cancellations = cancellations;
    this.callers = callers;
  }

  @GET
  @Operation(summary = "Get the latest message under a key")
  @APIResponseSchema(DetailView.class)
  @RolesAllowed({Role.PRODUCER, Role.VIEWER, Role.OPERATOR})
  public Response get(
      @PathParam("key") String key,
      @QueryParam("vhost") @Nullable String vhost,
      @QueryParam("tenant") @Nullable String tenant) {
    Caller caller = callers.current();
    return views.detail(lookups.latestUnder(key, vhost, tenant, caller));
  }

  @DELETE
  @Operation(
      summary = "Cancel what is under a key",
      description = "Also sends the closing event of a delivered message now.")
  @APIResponseSchema(DetailView.class)
  @RolesAllowed({Role.PRODUCER, Role.OPERATOR})
  public Response cancel(
      @PathParam("key") String key,
      @QueryParam("vhost") @Nullable String vhost,
      @QueryParam("tenant") @Nullable String tenant) {
    Caller caller = callers.current();
    return views.detail(cancellations.byKey(key, vhost, tenant, caller));
  }
}
