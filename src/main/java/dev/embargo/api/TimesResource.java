package dev.embargo.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.embargo.access.Role;
import dev.embargo.message.Refusal;
import dev.embargo.message.Times;
import dev.embargo.message.Window;
import dev.embargo.message.Zones;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import java.time.Instant;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.util.List;
import java.util.regex.Pattern;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;

/** The routes that say how Embargo reads a time, so that a form need not read it itself. */
@Path("/api/v1")
@Produces(MediaType.APPLICATION_JSON)
@Tag(name = "Times")
public final class TimesResource {
  /** How a text is read. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record TimeReading(
      @Schema(description = "Absent if the text means no start or no end.") @Nullable Instant at,
      @Schema(enumeration = {"skipped", "repeated"}) @Nullable String clockChange) {}

  /** In alphabetical order. */
  public record ZoneList(List<String> items) {}

  /** The other names are aliases such as GB, or offsets such as Etc/GMT+1, whose sign misleads. */
  private static final Pattern OF_A_PLACE =
      Pattern.compile(
          "(Africa|America|Antarctica|Arctic|Asia|Atlantic|Australia|Europe|Indian|Pacific)/.*");

  @GET
  @Path("time")
  @Operation(summary = "Read a text as a start or as an end")
  @RolesAllowed({Role.PRODUCER, Role.VIEWER, Role.OPERATOR})
  public TimeReading read(
      @QueryParam("start") @Nullable String start,
      @QueryParam("end") @Nullable String end,
      @QueryParam("zone") @Nullable String zoneName) {
    String text = start == null ? end : start;
    if (text == null || (start != null && end != null)) {
      throw Refusal.invalid("start", null, "is required, or else end, but not both");
    }
    ZoneId zone = zoneName == null ? null : Times.zone("zone", zoneName);
    Instant at =
        Window.instant(
            start == null
                ? Times.endIfSet("end", text, zone)
                : Times.startIfSet("start", text, zone));
    ZoneOffsetTransition change = at == null ? null : Times.clockChange(text, zone);
    return new TimeReading(at, change == null ? null : change.isGap() ? "skipped" : "repeated");
  }

  @GET
  @Path("zones")
  @Operation(summary = "List the time zones that are named after a place")
  @RolesAllowed({Role.PRODUCER, Role.VIEWER, Role.OPERATOR})
  public ZoneList zones() {
    return new ZoneList(
        Zones.names().stream().filter(OF_A_PLACE.asMatchPredicate()).sorted().toList());
  }
}
