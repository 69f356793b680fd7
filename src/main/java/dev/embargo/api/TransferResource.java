package dev.embargo.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.embargo.access.Role;
import dev.embargo.format.ExportFormat;
import dev.embargo.message.Caller;
import dev.embargo.message.Fingerprint;
import dev.embargo.message.Numbers;
import dev.embargo.message.Refusal;
import dev.embargo.transfer.Exporter;
import dev.embargo.transfer.ImportScope;
import dev.embargo.transfer.Importer;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.StreamingOutput;
import jakarta.ws.rs.core.UriInfo;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** The routes that take messages out of the store and bring them back, as streams of any length. */
@Path("/api/v1")
@Tag(name = "Import and export")
public final class TransferResource {
  private static final Logger LOG = Logger.getLogger(TransferResource.class);
  private static final String ENDED = "ended";

  private final Exporter exporter;
  private final Importer importer;
  private final JsonRequests requests;
  private final Callers callers;

  TransferResource(Exporter exporter, Importer importer, JsonRequests requests, Callers callers) {
    this.exporter = exporter;
    this.importer = importer;
    this.requests = requests;
    this.callers = callers;
  }

  @GET
  @Path("export")
  @Operation(
      summary = "Export as JSON Lines",
      description =
          "Takes the filters of GET /messages. By default, everything that has not ended for good.")
  @RolesAllowed(Role.OPERATOR)
  @Work(Work.Kind.STREAM)
  @TakesFilters
  public Response export(
      @QueryParam(ENDED) @DefaultValue("false") String ended, @Context UriInfo uri) {
    Caller caller = callers.current();
    Map<String, String> filter = new HashMap<>();
    uri.getQueryParameters().forEach((name, values) -> filter.put(name, values.getFirst()));
    filter.remove(ENDED);
    Exporter.Export export = exporter.prepare(filter, Flags.isOn(ENDED, ended), caller);
    LOG.infof("An export by %s begins", caller.name());
    StreamingOutput lines = export::writeTo;
    return Response.ok(lines, ExportFormat.MEDIA_TYPE)
        .header(HttpHeaders.CONTENT_DISPOSITION, "attachment; filename=embargo.jsonl")
        .header(HttpHeaders.CACHE_CONTROL, "no-store")
        .header("X-Content-Type-Options", "nosniff")
        .build();
  }

  @POST
  @Path("import")
  @Produces(MediaType.APPLICATION_JSON)
  @Operation(
      summary = "Import an export, or plain requests",
      description =
          "JSON Lines. Each line succeeds or fails by itself, and a repeat doubles nothing.")
  @RequestBody(
      content =
          @Content(
              mediaType = ExportFormat.MEDIA_TYPE,
              schema = @Schema(implementation = String.class)))
  @RolesAllowed(Role.OPERATOR)
  @Work(Work.Kind.STREAM)
  public ImportReport importLines(
      @QueryParam("dryRun") @DefaultValue("false") String dryRun,
      @QueryParam("vhost") @Nullable String vhost,
      @QueryParam("run") @DefaultValue("") String run,
      @QueryParam("attempt") @Nullable String attempt,
      @QueryParam("firstLine") @DefaultValue("1") String firstLine,
      InputStream body) {
    String name = attempt == null ? UUID.randomUUID().toString() : attempt;
    ImportScope scope =
        new ImportScope(
            callers.current(),
            Flags.isOn("dryRun", dryRun),
            vhost,
            run,
            Fingerprint.digest(name.getBytes(UTF_8)).getLong());
    int first =
        Numbers.fromOneTo("firstLine", Numbers.whole("firstLine", firstLine), Integer.MAX_VALUE);
    ImportReport.Tally tally = new ImportReport.Tally(scope.dryRun());
    if (first == 1 && !scope.dryRun()) {
      LOG.infof("An import by %s begins", scope.caller().name());
    }
    try {
      return tally.report(importer.run(body, first, scope, requests::read, tally));
    } catch (IOException brokenOff) {
      throw Refusal.of(
          Refusal.Kind.UNAVAILABLE,
          "The request stopped arriving; send it again, which doubles nothing");
    }
  }
}
