package dev.embargo.api;

import dev.embargo.access.Role;
import dev.embargo.control.Lookups;
import dev.embargo.control.Readings;
import dev.embargo.message.Caller;
import dev.embargo.message.Property;
import dev.embargo.message.Refusal;
import dev.embargo.store.Database;
import dev.embargo.store.Ids;
import dev.embargo.store.lookup.BodyPieces;
import dev.embargo.store.lookup.MessageRecord;
import dev.embargo.store.lookup.ReadingTable;
import dev.embargo.store.lookup.Records;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.StreamingOutput;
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
  private final Database database;
  private final Readings readings;
  private final Callers callers;

  PayloadResource(Lookups lookups, Database database, Readings readings, Callers callers) {
    this.readings = readings;
    this.lookups = lookups;
    this.database = database;
    this.callers = callers;
  }

  @GET
  @Path("{id}/payload")
  @Operation(summary = "Get a message's body, byte for byte")
  @RolesAllowed(Role.OPERATOR)
  @Work(Work.Kind.DOWNLOAD)
  public Response payload(@PathParam("id") String id) {
    Caller caller = callers.current();
    Records.Detail detail = lookups.detail(Ids.parse(id), caller);
    Integer size = detail.message().bodySize();
    if (size == null) {
      throw Refusal.of(
          Refusal.Kind.NOT_FOUND,
          "The body was too large to store; the message's reason says where it is");
    }
    // The first piece is read before the reply begins, so that a failure can still be a problem.
    byte[] first = piece(detail.message(), 0);
    readings.record(caller, ReadingTable.What.BODY, detail.message().id());
    StreamingOutput body =
        out -> {
          out.write(first);
          for (int offset = first.length; offset < size; offset += BodyPieces.BYTES) {
            out.write(piece(detail.message(), offset));
          }
        };
    String type = detail.envelope().text(Property.CONTENT_TYPE);
    return Response.ok(
            body,
            type != null && PLAIN_MEDIA_TYPE.matcher(type).matches()
                ? type
                : MediaType.APPLICATION_OCTET_STREAM)
        .header(HttpHeaders.CONTENT_LENGTH, size)
        .header(HttpHeaders.CONTENT_DISPOSITION, "attachment")
        .header("X-Content-Type-Options", "nosniff")
        .header("Content-Security-Policy", "sandbox; default-src 'none'")
        .build();
  }

  private byte[] piece(MessageRecord message, int offset) {
    return database
        .statements(tx -> BodyPieces.read(tx, message, offset))
        .orElseThrow(() ->
            Refusal.of(
                Refusal.Kind.UNAVAILABLE, "The message changed while it was read; ask again"));
  }
}
