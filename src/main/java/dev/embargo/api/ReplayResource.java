package dev.embargo.api;

import dev.embargo.access.Role;
import dev.embargo.control.BulkActions;
import dev.embargo.control.BulkReport;
import dev.embargo.control.Lookups;
import dev.embargo.control.Replays;
import dev.embargo.message.Caller;
import dev.embargo.store.Ids;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.io.InputStream;
import java.util.Map;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBodySchema;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;

/** The routes that send delivered messages again. */
@Path(MessagesResource.PATH)
@Produces(MediaType.APPLICATION_JSON)
@Tag(name = "Replay", description = "A replay is a new message that names its original.")
public final class ReplayResource {
  /** A request with no body means the defaults. */
  public record ReplayRequest(boolean newMessageId, @Nullable String queue) {}

  /** The same request again replays nothing twice, unless it has another actionId. */
  public record BulkReplayRequest(
      @Nullable Map<String, Object> filter,
      boolean dryRun,
      @Nullable String cursor,
      @Nullable String timeLimit,
      @Nullable String actionId,
      boolean newMessageId,
      @Nullable String queue) {}

  private final Replays replays;
  private final BulkActions actions;
  private final Lookups lookups;
  private final JsonRequests requests;
  private final Callers callers;

  ReplayResource(
      Replays replays,
      BulkActions actions,
      Lookups lookups,
      JsonRequests requests,
      Callers callers) {
    this.replays = replays;
    this.actions = actions;
    this.lookups = lookups;
    this.requests = requests;
    this.callers = callers;
  }

  @POST
  @Path("{id}/replay")
  @Work(Work.Kind.MESSAGE)
  @Operation(summary = "Send a delivered message again")
  @RequestBodySchema(ReplayRequest.class)
  @APIResponse(
      responseCode = "201",
      description = "The record of the replay.",
      content = @Content(schema = @Schema(implementation = MessageView.class)))
  @RolesAllowed(Role.OPERATOR)
  public Response replay(@PathParam("id") String id, InputStream body) {
    byte[] json = requests.bytes(body);
    ReplayRequest request =
        json.length == 0
            ? new ReplayRequest(false, null)
            : requests.read(json, ReplayRequest.class);
    Caller caller = callers.current();
    long replay = replays.byId(Ids.parse(id), request.newMessageId(), request.queue(), caller);
    return Response.status(Response.Status.CREATED)
        .header(HttpHeaders.LOCATION, MessagesResource.PATH + "/" + replay)
        .entity(MessageView.of(lookups.detail(replay, caller).message(), false))
        .build();
  }

  @POST
  @Path("replay")
  @Operation(summary = "Send everything that matches again, in its first order")
  @RequestBodySchema(BulkReplayRequest.class)
  @RolesAllowed(Role.OPERATOR)
  public BulkReport replayAll(InputStream body) {
    BulkReplayRequest request = requests.read(body, BulkReplayRequest.class);
    return actions.replay(
        new BulkResource.BulkRequest(
                request.filter(), request.dryRun(), request.cursor(), request.timeLimit())
            .selection(request.actionId()),
        request.newMessageId(),
        request.queue(),
        callers.current());
  }
}
