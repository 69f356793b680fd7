package dev.embargo.api;

import dev.embargo.access.Role;
import dev.embargo.control.Lookups;
import dev.embargo.message.Caller;
import dev.embargo.message.Property;
import dev.embargo.message.Refusal;
import dev.embargo.store.Ids;
import dev.embargo.store.Records;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.StreamingOutput;
import java.io.IOException;
import java.util.regex.Pattern;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;

/** The route that gives a body back. A browser must never run what a producer sent. */
@Path(MessagesResource.PATH)
@Tag(name = "Messages")
public final class PayloadResource {
  private static final Pattern PLAIN_MEDIA_TYPE =
      Pattern.compile("[\\w.+-]+/[\\w.+-]+(; ?charset=(utf|UTF)-8)?");

  private final Lookups lookups;
  private final RequestBodies bodies;
  private final Callers callers;

  PayloadResource(Lookups lookups, RequestBodies bodies, Callers callers) {
    this.lookups = lookups;
    this.bodies = bodies;
    this.callers = callers;
  }

  @GET
  @Path("{id}/payload")
  @Operation(summary = "Get a message's body, byte for byte")
  @RolesAllowed(Role.OPERATOR)
  public Response payload(@PathParam("id") String id) {
    Caller caller = callers.current();
    Records.Detail detail = lookups.detail(Ids.parse(id), caller);
    Integer size = detail.message().bodySize;
    if (size == null) {
      throw Refusal.of(
          Refusal.Kind.NOT_FOUND,
          "The body was too large to store; the message's reason says where it is");
    }
    // The driver may hold it twice more while it reads it.
    StreamingOutput body =
        out ->
            bodies.inTurn(
                3L * size,
                () -> {
                  try {
                    out.write(lookups.body(detail.message().id, caller));
                    return true;
                  } catch (IOException clientLeft) {
                    return false;
                  }
                });
    String type = detail.envelope().text(Property.CONTENT_TYPE);
    return Response.ok(
            body,
            type != null && PLAIN_MEDIA_TYPE.matcher(type).matches()
                ? type
                : MediaType.APPLICATION_OCTET_STREAM)
        .header(HttpHeaders.CONTENT_DISPOSITION, "attachment")
        .header("X-Content-Type-Options", "nosniff")
        .header("Content-Security-Policy", "sandbox; default-src 'none'")
        .build();
  }
}
