package dev.embargo.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.embargo.access.Role;
import dev.embargo.config.Limits;
import dev.embargo.control.Lookups;
import dev.embargo.message.Caller;
import dev.embargo.message.Numbers;
import dev.embargo.message.Refusal;
import dev.embargo.message.Scope;
import dev.embargo.store.Database;
import dev.embargo.store.Ids;
import dev.embargo.store.lookup.ReadingTable;
import dev.embargo.store.lookup.ReadingTable.Reading;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;

/** The route that says who was shown content. */
@Path("/api/v1/readings")
@Produces(MediaType.APPLICATION_JSON)
@Tag(name = "Messages")
public final class ReadingsResource {
  /**
   * One reader's first reading of one thing in an hour.
   *
   * @param readerId unlike a name, nobody else can choose it
   * @param id the message; left out for a schedule
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record ReadingView(
      Instant at,
      String by,
      String readerId,
      String what,
      @Nullable String id,
      boolean beforeStart) {
    static ReadingView of(Reading reading) {
      return new ReadingView(
          Instant.ofEpochMilli(reading.at()),
          reading.reader(),
          reading.readerId(),
          reading.what().label(),
          reading.messageId() == 0 ? null : Long.toString(reading.messageId()),
          reading.beforeStart());
    }
  }

  /** Readings, newest first, and the cursor for the next page. */
  public record ReadingPage(List<ReadingView> items, @Nullable String next) {}

  private final Database database;
  private final Lookups lookups;
  private final Callers callers;
  private final Limits limits;

  ReadingsResource(Database database, Lookups lookups, Callers callers, Limits limits) {
    this.database = database;
    this.lookups = lookups;
    this.callers = callers;
    this.limits = limits;
  }

  @GET
  @Operation(
      summary = "List who read a message, all messages under a key, or a schedule",
      description = "Give one of id, key and schedule.")
  @RolesAllowed(Role.OPERATOR)
  public ReadingPage list(
      @QueryParam("id") @Nullable String id,
      @QueryParam("key") @Nullable String key,
      @QueryParam("schedule") @Nullable String schedule,
      @QueryParam("vhost") @Nullable String vhost,
      @QueryParam("tenant") @Nullable String tenant,
      @QueryParam("beforeStart") @DefaultValue("false") String beforeStart,
      @QueryParam("cursor") @Nullable String cursor,
      @QueryParam("limit") @DefaultValue("100") String limit) {
    if (Stream.of(id, key, schedule).filter(Objects::nonNull).count() != 1) {
      throw Refusal.of(Refusal.Kind.INVALID, "Give exactly one of id, key and schedule");
    }

    int size = Numbers.fromOneTo("limit", Numbers.whole("limit", limit), Lookups.LARGEST_PAGE);
    ReadingTable.Page page =
        new ReadingTable.Page(
            Flags.isOn("beforeStart", beforeStart),
            cursor == null ? Long.MAX_VALUE : Numbers.whole("cursor", cursor),
            size + 1);
    Caller caller = callers.current();
    List<Reading> found =
        database.statements(tx -> {
          if (id != null) {
            Scope scope = callers.scope(vhost, tenant);
            return ReadingTable.ofMessage(tx, Ids.parse(id), scope, page);
          }
          return key != null
              ? ReadingTable.underKey(tx, lookups.key(key, vhost, tenant, caller), page)
              : ReadingTable.ofSchedule(
                  tx,
                  lookups.key(
                      limits.checkedName("schedule", Objects.requireNonNull(schedule)),
                      vhost,
                      tenant,
                      caller),
                  page);
        });
    return new ReadingPage(
        found.stream().limit(size).map(ReadingView::of).toList(),
        found.size() > size ? Long.toString(found.get(size - 1).number()) : null);
  }
}
