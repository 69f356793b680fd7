package dev.embargo.api;

import dev.embargo.access.Role;
import dev.embargo.access.Tokens;
import dev.embargo.config.Limits;
import dev.embargo.config.Settings;
import dev.embargo.message.Caller;
import dev.embargo.message.Refusal;
import dev.embargo.message.Texts;
import io.quarkus.security.identity.SecurityIdentity;
import jakarta.inject.Singleton;
import jakarta.json.JsonString;
import java.util.List;
import java.util.Objects;
import org.eclipse.microprofile.jwt.JsonWebToken;
import org.jspecify.annotations.Nullable;

/** Says who is making the current request, on a route that needs a login. */
@Singleton
public final class Callers {
  private static final String ALL_TENANTS = "*";

  private final SecurityIdentity identity;
  private final Settings.Oidc oidc;
  private final Limits limits;

  Callers(SecurityIdentity identity, Settings settings, Limits limits) {
    this.identity = identity;
    this.oidc = settings.oidc();
    this.limits = limits;
  }

  public Caller current() {
    Caller configured = identity.getAttribute(Tokens.CALLER);
    if (configured != null) {
      return configured;
    }
    if (!(identity.getPrincipal() instanceof JsonWebToken token)) {
      throw Refusal.of(Refusal.Kind.FORBIDDEN, "An OIDC access token must be a JWT");
    }
    return new Caller(
        Texts.storable(Objects.requireNonNullElse(token.getName(), "unnamed"), Texts.LONGEST_NAME),
        "subject "
            + Texts.storable(
                Objects.toString(token.getSubject(), token.getName()), Texts.LONGEST_NAME),
        tenantOf(token),
        identity.hasRole(Role.OPERATOR));
  }

  /** A claim that cannot be read must not come to mean every tenant. */
  private @Nullable String tenantOf(JsonWebToken token) {
    Object claim = token.getClaim(oidc.tenantClaim());
    if (claim == null && !oidc.requireTenant()) {
      return null;
    }
    Object value = claim instanceof JsonString text ? text.getString() : claim;
    if (!(value instanceof String tenant) || tenant.isBlank()) {
      throw Refusal.of(
          Refusal.Kind.FORBIDDEN,
          "The token's claim " + oidc.tenantClaim() + " must be one tenant as text, or * for all");
    }
    return tenant.equals(ALL_TENANTS) ? null : limits.checkedName("tenant", tenant);
  }

  public List<String> roles() {
    return Role.ALL.stream().filter(identity::hasRole).toList();
  }

  /** Whether a reply may hold a body, a header's value or an offending value. */
  public boolean seesContent() {
    return identity.hasRole(Role.OPERATOR);
  }
}
