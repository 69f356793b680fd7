package dev.embargo.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.embargo.access.Role;
import dev.embargo.control.Cancellations;
import dev.embargo.control.EarlyReleases;
import dev.embargo.control.Edits;
import dev.embargo.control.Lookups;
import dev.embargo.control.Retries;
import dev.embargo.control.Totals;
import dev.embargo.message.Numbers;
import dev.embargo.parsing.DraftParser;
import dev.embargo.store.Ids;
import dev.embargo.store.lookup.Filter;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.PATCH;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.UriInfo;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponseSchema;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;

/** The routes that find and change stored messages. */
@Path(MessagesResource.PATH)
@Produces(MediaType.APPLICATION_JSON)
@Tag(name = "Messages")
public final class MessagesResource {
  /** Go on with {@code next} as the cursor until it is null; a page may be short before that. */
  public record MessagePage(
      List<MessageView> items,
      @Nullable String next,
      @JsonInclude(JsonInclude.Include.NON_NULL) Totals.@Nullable Total total) {}

  static final String PATH = "/api/v1/messages";

  private final Lookups lookups;
  private final Totals totals;
  private final Cancellations cancellations;
  private final Edits edits;
  private final EarlyReleases releases;
  private final Retries retries;
  private final JsonRequests requests;
  private final DraftParser parser;
  private final ContentViews views;
  private final Callers callers;

  MessagesResource(
      Lookups lookups,
      Totals totals,
      Cancellations cancellations,
      Edits edits,
      EarlyReleases releases,
      Retries retries,
      JsonRequests requests,
      DraftParser parser,
      ContentViews views,
      Callers callers) {
    this.views = views;
    this.lookups = lookups;
    this.totals = totals;
    this.cancellations = cancellations;
    this.edits = edits;
    this.releases = releases;
    this.retries = retries;
    this.requests = requests;
    this.parser = parser;
    this.callers = callers;
  }

  @GET
  @Work(Work.Kind.SEARCH)
  @Operation(
      summary = "List messages",
      description =
          "Newest first; with state=scheduled, soonest first. Follow next until it is null.")
  @RolesAllowed({Role.VIEWER, Role.OPERATOR})
  @TakesFilters
  public MessagePage list(
      @Context UriInfo uri,
      @QueryParam("cursor") @Nullable String cursor,
      @QueryParam("limit") @DefaultValue("100") String limit,
      @QueryParam("total") @DefaultValue("false") String total) {
    Map<String, String> given = new HashMap<>();
    Filter.NAMES.stream()
        .filter(uri.getQueryParameters()::containsKey)
        .forEach(field -> given.put(field, uri.getQueryParameters().getFirst(field)));
    boolean wantsTotal = Flags.isOn("total", total);
    Filter filter = Filter.of(given, callers.current());
    Lookups.Page page = lookups.list(filter, cursor, Numbers.whole("limit", limit));

    return new MessagePage(
        views.records(page.items()),
        page.next(),
        wantsTotal ? totals.of(filter, given.keySet()) : null);
  }

  @GET
  @Path("{id}")
  @Operation(summary = "Get a message's record, envelope and history")
  @APIResponseSchema(DetailView.class)
  @RolesAllowed({Role.PRODUCER, Role.VIEWER, Role.OPERATOR})
  public Response get(@PathParam("id") String id) {
    return detail(id);
  }

  private Response detail(String id) {
    return views.detail(Ids.parse(id));
  }

  @PATCH
  @Path("{id}")
  @Operation(
      summary = "Edit a message that is not delivered",
      description = "Null removes the end, a header or a property. If-Match refuses a stale edit.")
  @RequestBody(
      content =
          @Content(
              mediaType = MediaType.APPLICATION_JSON,
              schema = @Schema(implementation = MessageRequest.class)))
  @APIResponseSchema(DetailView.class)
  @RolesAllowed({Role.PRODUCER, Role.OPERATOR})
  @Work(Work.Kind.MESSAGE)
  public Response edit(
      @PathParam("id") String id,
      @HeaderParam(HttpHeaders.IF_MATCH) @Nullable String ifMatch,
      InputStream body) {
    Long revision =
        ifMatch == null || ifMatch.equals("*")
            ? null
            : Numbers.whole(HttpHeaders.IF_MATCH, ifMatch.replaceAll("^W/|\"", ""));
    edits.edit(Ids.parse(id), parser.parse(requests.whole(body)), revision, callers.current());
    return detail(id);
  }

  @DELETE
  @Path("{id}")
  @Operation(
      summary = "Cancel a message",
      description =
          "Discards a failed or rejected one, and sends a delivered one's closing event now.")
  @APIResponseSchema(DetailView.class)
  @RolesAllowed({Role.PRODUCER, Role.OPERATOR})
  public Response cancel(@PathParam("id") String id) {
    cancellations.byId(Ids.parse(id), callers.current());
    return detail(id);
  }

  @POST
  @Path("{id}/release")
  @Operation(summary = "Send a scheduled message now")
  @APIResponseSchema(DetailView.class)
  @RolesAllowed(Role.OPERATOR)
  public Response release(@PathParam("id") String id) {
    releases.byId(Ids.parse(id), callers.current());
    return detail(id);
  }

  @POST
  @Path("{id}/restore")
  @Operation(summary = "Undo the cancel of a message")
  @APIResponseSchema(DetailView.class)
  @RolesAllowed(Role.OPERATOR)
  public Response restore(@PathParam("id") String id) {
    retries.restore(Ids.parse(id), callers.current());
    return detail(id);
  }

  @POST
  @Path("{id}/retry")
  @Operation(summary = "Schedule a failed, rejected or expired message again")
  @APIResponseSchema(DetailView.class)
  @RolesAllowed(Role.OPERATOR)
  public Response retry(@PathParam("id") String id) {
    views.quoting(Ids.parse(id), () -> retries.byId(Ids.parse(id), callers.current()));
    return detail(id);
  }
}
