package dev.embargo.api;

import dev.embargo.access.Role;
import dev.embargo.config.Names;
import dev.embargo.control.Destinations;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import java.io.InputStream;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBodySchema;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;

/** The routes that pause, limit and resume destinations. */
@Path("/api/v1/destinations")
@Produces(MediaType.APPLICATION_JSON)
@Tag(
    name = "Destinations",
    description = "An exchange, by default the outbound one, or one routing key on it.")
public final class DestinationsResource {
  /** With acceptUnroutable, a message that no queue is bound for counts as delivered. */
  public record DestinationRequest(
      boolean paused, @Nullable Double perSecond, boolean acceptUnroutable) {}

  /** The destinations that have a setting. */
  public record DestinationList(List<Destinations.Status> items) {}

  private final Destinations destinations;
  private final JsonRequests requests;
  private final Callers callers;
  private final Names names;

  DestinationsResource(
      Destinations destinations, JsonRequests requests, Callers callers, Names names) {
    this.destinations = destinations;
    this.requests = requests;
    this.callers = callers;
    this.names = names;
  }

  @GET
  @Operation(summary = "List the destinations that have a setting, and forecast their backlogs")
  @RolesAllowed({Role.VIEWER, Role.OPERATOR})
  public DestinationList list(@QueryParam("vhost") @Nullable String vhost) {
    return new DestinationList(destinations.all(vhost, callers.current()));
  }

  @PUT
  @Operation(
      summary = "Set how a destination is released",
      description = "This replaces all of its settings; what is left out is off.")
  @RequestBodySchema(DestinationRequest.class)
  @RolesAllowed(Role.OPERATOR)
  public Destinations.Setting set(
      @QueryParam("vhost") @Nullable String vhost,
      @QueryParam("exchange") @Nullable String exchange,
      @QueryParam("routingKey") @Nullable String routingKey,
      InputStream body) {
    return apply(vhost, exchange, routingKey, requests.read(body, DestinationRequest.class));
  }

  @DELETE
  @Operation(summary = "Resume a destination and remove its settings")
  @RolesAllowed(Role.OPERATOR)
  public Destinations.Setting clear(
      @QueryParam("vhost") @Nullable String vhost,
      @QueryParam("exchange") @Nullable String exchange,
      @QueryParam("routingKey") @Nullable String routingKey) {
    return apply(vhost, exchange, routingKey, new DestinationRequest(false, null, false));
  }

  private Destinations.Setting apply(
      @Nullable String vhost,
      @Nullable String exchange,
      @Nullable String routingKey,
      DestinationRequest request) {
    return destinations.change(
        vhost,
        exchange == null ? names.outbound() : exchange,
        routingKey,
        old ->
            new Destinations.Setting(
                old.exchange(),
                old.routingKey(),
                request.paused(),
                request.perSecond(),
                request.acceptUnroutable()),
        callers.current());
  }
}
