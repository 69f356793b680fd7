package dev.embargo.api;

import dev.embargo.access.Role;
import dev.embargo.access.Tokens;
import dev.embargo.message.Caller;
import dev.embargo.message.Refusal;
import io.quarkus.security.identity.SecurityIdentity;
import jakarta.inject.Singleton;
import java.util.List;

/** Says who is making the current request, on a route that needs a login. */
@Singleton
public final class Callers {
  private final SecurityIdentity identity;

  Callers(SecurityIdentity identity) {
    this.identity = identity;
  }

  public Caller current() {
    Caller caller = identity.getAttribute(Tokens.CALLER);
    if (caller == null) {
      throw Refusal.of(Refusal.Kind.FORBIDDEN, "An OIDC access token must be a JWT");
    }
    return caller;
  }

  public List<String> roles() {
    return Role.ALL.stream().filter(identity::hasRole).toList();
  }

  /** Whether a reply may hold a body, a header's value or an offending value. */
  public boolean seesContent() {
    return identity.hasRole(Role.OPERATOR);
  }
}
