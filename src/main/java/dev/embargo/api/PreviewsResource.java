package dev.embargo.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.embargo.access.Role;
import dev.embargo.admission.AdmissionResult;
import dev.embargo.admission.Previews;
import dev.embargo.control.Edits;
import dev.embargo.control.Lookups;
import dev.embargo.control.Scheduling;
import dev.embargo.message.Caller;
import dev.embargo.message.Window;
import dev.embargo.parsing.DraftParser;
import dev.embargo.store.Ids;
import dev.embargo.store.messages.MessageRow;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.io.InputStream;
import java.time.Instant;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBodySchema;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponseSchema;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;

/** The routes that say what a new message or an edit would do, and change nothing. */
@Path(MessagesResource.PATH)
@Produces(MediaType.APPLICATION_JSON)
@Tag(name = "Messages")
public final class PreviewsResource {
  /**
   * What a request would do if it were sent at the database's time {@code at}.
   *
   * @param replaces the scheduled message under its key
   * @param stands the earlier message that it repeats or loses to, so that it would change nothing
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record MessagePreview(
      Instant at,
      @Nullable Instant visibleFrom,
      @Nullable Instant visibleTo,
      @Nullable String onClose,
      @Nullable MessageView replaces,
      @Nullable MessageView stands) {
    static MessagePreview of(long now, MessageRow row, @Nullable MessageView replaces) {
      return new MessagePreview(
          Instant.ofEpochMilli(now),
          Window.instant(row.startsAt()),
          Window.instant(row.endsAt()),
          row.addressing().onClose(),
          replaces,
          null);
    }
  }

  private final JsonRequests requests;
  private final DraftParser parser;
  private final Scheduling scheduling;
  private final Edits edits;
  private final Lookups lookups;
  private final Callers callers;

  PreviewsResource(
      JsonRequests requests,
      DraftParser parser,
      Scheduling scheduling,
      Edits edits,
      Lookups lookups,
      Callers callers) {
    this.requests = requests;
    this.parser = parser;
    this.scheduling = scheduling;
    this.edits = edits;
    this.lookups = lookups;
    this.callers = callers;
  }

  @POST
  @Path("preview")
  @Operation(summary = "Say when a new message would leave, and what it would replace")
  @RequestBodySchema(MessageRequest.class)
  @APIResponseSchema(MessagePreview.class)
  @RolesAllowed({Role.PRODUCER, Role.OPERATOR})
  @Work(Work.Kind.MESSAGE)
  public Response ofNew(InputStream body) {
    Caller caller = callers.current();
    Previews.Preview preview = scheduling.preview(parser.parse(requests.whole(body)), caller);
    Problem problem = ItemResult.of(preview.result(), callers.seesContent()).problem();
    if (problem != null) {
      return problem.toResponse();
    }
    Long replaced = preview.replaced();
    return Response.ok(
            preview.result() instanceof AdmissionResult.Stored stored
                ? MessagePreview.of(
                    preview.now(), stored.message(), replaced == null ? null : view(replaced))
                : new MessagePreview(
                    Instant.ofEpochMilli(preview.now()),
                    null,
                    null,
                    null,
                    null,
                    view(preview.result().id())))
        .build();
  }

  @POST
  @Path("{id}/preview")
  @Operation(summary = "Say what window an edit would give a message")
  @RequestBodySchema(MessageRequest.class)
  @RolesAllowed({Role.PRODUCER, Role.OPERATOR})
  @Work(Work.Kind.MESSAGE)
  public MessagePreview ofEdit(@PathParam("id") String id, InputStream body) {
    Edits.Preview preview =
        edits.preview(Ids.parse(id), parser.parse(requests.whole(body)), callers.current());
    return MessagePreview.of(preview.now(), preview.edited(), null);
  }

  private MessageView view(long id) {
    return MessageView.of(lookups.detail(id, callers.current()).message(), false);
  }
}
