package dev.embargo.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.embargo.access.Role;
import dev.embargo.broker.BrokerHosts;
import dev.embargo.store.Database;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;

/** The route that tells of the two servers. It asks neither, so it answers whatever is down. */
@Path("/api/v1/status")
@Produces(MediaType.APPLICATION_JSON)
@Tag(name = "Statistics")
public final class StatusResource {
  /** A server as this replica last saw it. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Server(boolean up, @Nullable String trouble) {
    static Server with(@Nullable String trouble) {
      return new Server(trouble == null, trouble);
    }
  }

  /** PostgreSQL and RabbitMQ. */
  public record Servers(Server database, Server broker) {}

  private final Database database;
  private final BrokerHosts hosts;

  StatusResource(Database database, BrokerHosts hosts) {
    this.database = database;
    this.hosts = hosts;
  }

  @GET
  @RolesAllowed({Role.VIEWER, Role.OPERATOR})
  @Operation(summary = "Say whether the database and the broker can be reached")
  public Servers status() {
    return new Servers(
        Server.with(database.trouble()),
        Server.with(hosts.trouble(host -> host.broker().trouble())));
  }
}
