package dev.embargo.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.embargo.access.Role;
import dev.embargo.broker.BrokerSettings;
import dev.embargo.config.Settings;
import dev.embargo.config.Source;
import dev.embargo.config.Sources;
import dev.embargo.message.Caller;
import dev.embargo.message.Names;
import dev.embargo.message.Refusal;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.util.List;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;

/** The route that says what this deployment uses on the broker, for {@code embargo doctor}. */
@Path("/api/v1/topology")
@Produces(MediaType.APPLICATION_JSON)
@Tag(name = "Import and export")
public final class TopologyResource {
  /** The default virtual host comes first. */
  public record TopologyView(
      String user,
      String prefix,
      boolean declaresTopology,
      boolean hasGateway,
      List<HostView> vhosts) {}

  /** A virtual host with the sources that read there. */
  public record HostView(String name, List<SourceView> sources) {}

  /** A gateway's source has no target, since each of its messages has its own. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record SourceView(
      String name,
      String exchange,
      List<String> routingKeys,
      String queue,
      @Nullable String targetExchange) {}

  private final String user;
  private final boolean declaresTopology;
  private final Names names;
  private final Sources sources;
  private final Callers callers;

  TopologyResource(
      Settings settings, Config config, Names names, Sources sources, Callers callers) {
    this.user = BrokerSettings.from(config).username();
    this.declaresTopology = settings.declareTopology();
    this.names = names;
    this.sources = sources;
    this.callers = callers;
  }

  @GET
  @Operation(summary = "Show the broker's user, exchanges and queues that this deployment uses")
  @RolesAllowed(Role.OPERATOR)
  public TopologyView get() {
    Caller caller = callers.current();
    if (caller.tenant() != null) {
      throw Refusal.of(
          Refusal.Kind.FORBIDDEN,
          "The topology is shared by all tenants, so a tenant's token has no access to it");
    }
    return new TopologyView(
        user,
        names.prefix(),
        declaresTopology,
        sources.all().stream().anyMatch(Source::isGateway),
        sources.hosts().all().stream()
            .filter(caller.scope(null, null)::covers)
            .map(host ->
                new HostView(host.name(), sources.on(host).stream().map(this::view).toList()))
            .toList());
  }

  private SourceView view(Source source) {
    return new SourceView(
        source.name(),
        source.exchange(),
        source.routingKeys(),
        names.queueOf(source.name()),
        source.isGateway() ? null : source.targetExchange());
  }
}
