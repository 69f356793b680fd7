package dev.embargo.api;

import dev.embargo.access.Role;
import dev.embargo.access.Tokens;
import dev.embargo.config.Limits;
import dev.embargo.message.Caller;
import dev.embargo.message.Refusal;
import dev.embargo.message.Scope;
import io.quarkus.security.identity.SecurityIdentity;
import jakarta.inject.Singleton;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Says who is making the current request, on a route that needs a login. */
@Singleton
public final class Callers {
  private final SecurityIdentity identity;
  private final Limits limits;

  Callers(SecurityIdentity identity, Limits limits) {
    this.identity = identity;
    this.limits = limits;
  }

  public Caller current() {
    Caller caller = identity.getAttribute(Tokens.CALLER);
    if (caller == null) {
      throw Refusal.of(Refusal.Kind.FORBIDDEN, "An OIDC access token must be a JWT");
    }
    return caller;
  }

  /** What the parameters {@code vhost} and {@code tenant} select of all that the caller may see. */
  public Scope scope(@Nullable String vhost, @Nullable String tenant) {
    return current().scope(vhost, tenant == null ? null : limits.checkedName("tenant", tenant));
  }

  public List<String> roles() {
    return Role.ALL.stream().filter(identity::hasRole).toList();
  }

  /** Whether a reply may hold a body, a header's value or an offending value. */
  public boolean seesContent() {
    return identity.hasRole(Role.OPERATOR);
  }
}
