package dev.embargo.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.embargo.access.Role;
import dev.embargo.broker.BrokerHosts;
import dev.embargo.message.Caller;
import dev.embargo.message.VirtualHost;
import dev.embargo.release.Release;
import dev.embargo.store.Database;
import dev.embargo.store.release.RefusingDestination;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.time.Instant;
import java.util.List;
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

  /** A destination whose queue refuses messages or does not confirm them. */
  public record Stuck(
      String vhost, String exchange, String routingKey, String reason, Instant nextProbeAt) {
    static Stuck of(VirtualHost host, RefusingDestination one) {
      return new Stuck(
          host.name(),
          one.destination().exchange(),
          one.destination().routingKey(),
          one.words(),
          Instant.ofEpochMilli(one.probeAt()));
    }
  }

  /**
   * PostgreSQL and RabbitMQ.
   *
   * @param stuck empty for a tenant, since destinations are shared by all
   * @param gatewayConnections the clients of the gateway, if this replica runs one
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Servers(
      Server database, Server broker, List<Stuck> stuck, @Nullable Long gatewayConnections) {}

  private final Database database;
  private final BrokerHosts hosts;
  private final Release release;
  private final MeterRegistry meters;
  private final Callers callers;

  StatusResource(
      Database database,
      BrokerHosts hosts,
      Release release,
      MeterRegistry meters,
      Callers callers) {
    this.database = database;
    this.hosts = hosts;
    this.release = release;
    this.meters = meters;
    this.callers = callers;
  }

  @GET
  @RolesAllowed({Role.VIEWER, Role.OPERATOR})
  @Operation(summary = "Say whether the database and the broker can be reached, and what is stuck")
  public Servers status() {
    Gauge connections = meters.find("embargo.gateway.connections").gauge();
    return new Servers(
        Server.with(database.trouble()),
        Server.with(hosts.trouble(host -> host.broker().trouble())),
        stuck(callers.current()),
        connections == null ? null : (long) connections.value());
  }

  private List<Stuck> stuck(Caller caller) {
    return hosts.all().stream()
        .map(BrokerHosts.BrokerHost::vhost)
        .filter(host -> caller.tenant() == null && caller.scope(null, null).covers(host))
        .flatMap(host -> release.refusing(host).stream().map(one -> Stuck.of(host, one)))
        .toList();
  }
}
