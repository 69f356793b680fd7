package dev.embargo.api;

import com.fasterxml.jackson.databind.JsonNode;
import dev.embargo.access.Role;
import dev.embargo.control.Destinations;
import dev.embargo.message.Names;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.PATCH;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.io.InputStream;
import java.util.List;
import java.util.function.Predicate;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBodySchema;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponseSchema;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;

/** The routes that pause, limit and resume destinations, and give them hours. */
@Path("/api/v1/destinations")
@Produces(MediaType.APPLICATION_JSON)
@Tag(
    name = "Destinations",
    description =
        "An exchange, by default the outbound one, or the routing keys on it that match a pattern.")
public final class DestinationsResource {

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
  @APIResponseSchema(Destinations.Setting.class)
  @RolesAllowed(Role.OPERATOR)
  public Response set(
      @QueryParam("vhost") @Nullable String vhost,
      @QueryParam("exchange") @Nullable String exchange,
      @QueryParam("routingKey") @Nullable String routingKey,
      @BeanParam Preconditions conditions,
      InputStream body) {
    return apply(
        vhost,
        exchange,
        routingKey,
        conditions,
        requests.read(body, DestinationRequest.class),
        _ -> true);
  }

  @PATCH
  @Operation(
      summary = "Change some settings of a destination",
      description = "What is left out stays as it is, and null turns a setting off.")
  @RequestBodySchema(DestinationRequest.class)
  @APIResponseSchema(Destinations.Setting.class)
  @RolesAllowed(Role.OPERATOR)
  public Response change(
      @QueryParam("vhost") @Nullable String vhost,
      @QueryParam("exchange") @Nullable String exchange,
      @QueryParam("routingKey") @Nullable String routingKey,
      @BeanParam Preconditions conditions,
      InputStream body) {
    byte[] json = requests.bytes(body);
    DestinationRequest request = requests.read(json, DestinationRequest.class);
    return apply(
        vhost, exchange, routingKey, conditions, request, requests.read(json, JsonNode.class)::has);
  }

  @DELETE
  @Operation(summary = "Resume a destination and remove its settings")
  @APIResponseSchema(Destinations.Setting.class)
  @RolesAllowed(Role.OPERATOR)
  public Response clear(
      @QueryParam("vhost") @Nullable String vhost,
      @QueryParam("exchange") @Nullable String exchange,
      @QueryParam("routingKey") @Nullable String routingKey,
      @BeanParam Preconditions conditions) {
    return apply(vhost, exchange, routingKey, conditions, DestinationRequest.BLANK, _ -> true);
  }

  private Response apply(
      @Nullable String vhost,
      @Nullable String exchange,
      @Nullable String routingKey,
      Preconditions conditions,
      DestinationRequest request,
      Predicate<String> named) {
    Destinations.Setting setting =
        destinations.change(
            vhost,
            exchange == null ? names.outbound() : exchange,
            routingKey,
            conditions.get(),
            old -> request.over(old, named),
            callers.current());
    return Response.ok(setting).header(HttpHeaders.ETAG, setting.etag()).build();
  }
}
