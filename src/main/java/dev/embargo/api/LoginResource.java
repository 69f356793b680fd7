package dev.embargo.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.embargo.access.Login;
import dev.embargo.access.OidcClient;
import dev.embargo.config.Settings;
import dev.embargo.config.VirtualHosts;
import dev.embargo.message.Caller;
import dev.embargo.message.VirtualHost;
import io.quarkus.security.Authenticated;
import jakarta.annotation.security.PermitAll;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.util.List;
import java.util.Locale;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;

/** The routes that tell a client how to log in, and as whom it has. */
@Path("/api/v1")
@Produces(MediaType.APPLICATION_JSON)
@Tag(name = "Login")
public final class LoginResource {
  /** The mode is none, token or oidc. The scope and audience are those to ask the issuer for. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record LoginMethod(
      String mode,
      @Nullable String issuer,
      @Nullable String clientId,
      @Nullable String scope,
      @Nullable String audience) {}

  /**
   * With a null tenant the caller sees all, and with an empty one only messages that have none. Of
   * the virtual hosts that the caller can use, the first is the default.
   */
  public record Me(String name, List<String> roles, @Nullable String tenant, List<String> vhosts) {}

  private final LoginMethod method;
  private final Callers callers;
  private final VirtualHosts hosts;

  LoginResource(Settings settings, Config config, Callers callers, VirtualHosts hosts) {
    Login login = Login.of(settings, config);
    String mode = login.name().toLowerCase(Locale.ROOT);
    OidcClient client = OidcClient.from(config);
    this.method =
        login == Login.OIDC
            ? new LoginMethod(
                mode,
                config.getValue(Login.ISSUER, String.class),
                client.id(),
                client.scope(),
                client.audienceToAskFor())
            : new LoginMethod(mode, null, null, null, null);
    this.callers = callers;
    this.hosts = hosts;
  }

  @GET
  @Path("login")
  @PermitAll
  @Operation(summary = "Say how to log in")
  public LoginMethod login() {
    return method;
  }

  @GET
  @Path("me")
  @Authenticated
  @Operation(summary = "Say whose token this is, and what it may do")
  public Me me() {
    Caller caller = callers.current();
    return new Me(
        caller.name(),
        callers.roles(),
        caller.tenant(),
        hosts.all().stream()
            .filter(caller.scope(null, null)::covers)
            .map(VirtualHost::name)
            .toList());
  }
}
