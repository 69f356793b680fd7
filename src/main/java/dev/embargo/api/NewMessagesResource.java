package dev.embargo.api;

import dev.embargo.access.Role;
import dev.embargo.admission.AdmissionResult;
import dev.embargo.control.Lookups;
import dev.embargo.control.Scheduling;
import dev.embargo.message.Caller;
import dev.embargo.parsing.Draft;
import dev.embargo.parsing.DraftParser;
import dev.embargo.parsing.RequestTrace;
import io.vertx.core.http.HttpServerRequest;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;

/** The routes that schedule messages. They read JSON whatever the content type says. */
@Path(MessagesResource.PATH)
@Produces(MediaType.APPLICATION_JSON)
@Tag(name = "Messages")
public final class NewMessagesResource {
  /** One result for each message, in order. */
  public record BatchResult(List<ItemResult> items) {}

  private final JsonRequests requests;
  private final DraftParser parser;
  private final Scheduling scheduling;
  private final Lookups lookups;
  private final Callers callers;

  NewMessagesResource(
      JsonRequests requests,
      DraftParser parser,
      Scheduling scheduling,
      Lookups lookups,
      Callers callers) {
    this.requests = requests;
    this.parser = parser;
    this.scheduling = scheduling;
    this.lookups = lookups;
    this.callers = callers;
  }

  @POST
  @Operation(summary = "Schedule a message")
  @RequestBody(
      content =
          @Content(
              mediaType = MediaType.APPLICATION_JSON,
              schema = @Schema(implementation = MessageRequest.class)))
  @APIResponse(
      responseCode = "201",
      description = "Stored.",
      content = @Content(schema = @Schema(implementation = MessageView.class)))
  @APIResponse(
      responseCode = "200",
      description = "An earlier message stands; this is its record.",
      content = @Content(schema = @Schema(implementation = MessageView.class)))
  @RolesAllowed({Role.PRODUCER, Role.OPERATOR})
  @Work(Work.Kind.MESSAGE)
  public Response schedule(
      @Context HttpServerRequest request,
      @HeaderParam("Idempotency-Key") @Nullable String idempotencyKey,
      InputStream body) {
    Caller caller = callers.current();
    Draft draft = traceOf(request).join(parser.parse(requests.whole(body)));
    AdmissionResult admitted =
        idempotencyKey == null || idempotencyKey.isBlank()
            ? scheduling.one(draft, caller)
            : scheduling.once(draft, idempotencyKey, caller);
    ItemResult result = ItemResult.of(admitted, callers.seesContent());
    if (result.problem() != null) {
      return result.problem().toResponse();
    }
    MessageView view =
        admitted instanceof AdmissionResult.Stored stored
            ? MessageView.of(stored.message())
            : MessageView.of(lookups.detail(admitted.id(), caller).message(), false);
    return Response.status(result.status())
        .header(HttpHeaders.LOCATION, MessagesResource.PATH + "/" + view.id())
        .entity(view)
        .build();
  }

  @POST
  @Path("batch")
  @Operation(
      summary = "Schedule many messages",
      description = "A JSON array or JSON Lines. Each message succeeds or fails by itself.")
  @RequestBody(
      content = {
        @Content(
            mediaType = MediaType.APPLICATION_JSON,
            schema = @Schema(implementation = MessageRequest[].class)),
        @Content(
            mediaType = "application/x-ndjson",
            schema = @Schema(implementation = String.class))
      })
  @RolesAllowed({Role.PRODUCER, Role.OPERATOR})
  @Work(Work.Kind.BATCH)
  public BatchResult scheduleBatch(@Context HttpServerRequest request, InputStream body) {
    Caller caller = callers.current();
    boolean content = callers.seesContent();
    List<ItemResult> items = new ArrayList<>();
    scheduling.batch(
        requests.whole(body),
        traceOf(request),
        caller,
        admitted -> items.add(ItemResult.of(admitted, content)));
    return new BatchResult(items);
  }

  private static RequestTrace traceOf(HttpServerRequest request) {
    return new RequestTrace(
        request.getHeader(RequestTrace.PARENT), request.getHeader(RequestTrace.STATE));
  }
}
