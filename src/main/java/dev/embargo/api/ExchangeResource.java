package dev.embargo.api;

import dev.embargo.access.Role;
import dev.embargo.broker.Exchanges;
import dev.embargo.config.Limits;
import dev.embargo.config.VirtualHosts;
import dev.embargo.message.Destination;
import dev.embargo.message.Names;
import dev.embargo.message.Refusal;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;

/** The route that finds a misspelt exchange, whose pause would hold nothing. */
@Path("/api/v1/exchange")
@Produces(MediaType.APPLICATION_JSON)
@Tag(name = "Destinations")
public final class ExchangeResource {
  /** Whether the broker has it; null if the broker does not say. */
  public record ExchangeView(String name, @Nullable Boolean exists) {}

  private final Exchanges exchanges;
  private final VirtualHosts hosts;
  private final Names names;
  private final Limits limits;
  private final Callers callers;

  ExchangeResource(
      Exchanges exchanges, VirtualHosts hosts, Names names, Limits limits, Callers callers) {
    this.exchanges = exchanges;
    this.hosts = hosts;
    this.names = names;
    this.limits = limits;
    this.callers = callers;
  }

  @GET
  @Operation(summary = "Say whether the broker has an exchange, by default the outbound one")
  @RolesAllowed({Role.VIEWER, Role.OPERATOR})
  @Work(Work.Kind.SEARCH)
  public ExchangeView get(
      @QueryParam("name") @Nullable String given, @QueryParam("vhost") @Nullable String vhost) {
    if (callers.current().tenant() != null) {
      throw Refusal.of(Refusal.Kind.FORBIDDEN, "A tenant's token cannot ask about exchanges");
    }
    String name =
        Destination.exchangeNamed(
            given == null ? names.outbound() : limits.checkedName("name", given));
    return new ExchangeView(name, exchanges.exists(hosts.meant(vhost, callers.current()), name));
  }
}
