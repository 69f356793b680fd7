package dev.embargo.access;

import dev.embargo.config.Settings;
import dev.embargo.message.Caller;
import io.quarkus.security.identity.IdentityProviderManager;
import io.quarkus.security.identity.SecurityIdentity;
import io.quarkus.vertx.http.runtime.security.ChallengeData;
import io.quarkus.vertx.http.runtime.security.HttpAuthenticationMechanism;
import io.smallrye.mutiny.Uni;
import io.vertx.core.http.HttpHeaders;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Singleton;
import java.util.Set;
import org.eclipse.microprofile.config.Config;
import org.jspecify.annotations.Nullable;

/** Recognises configured tokens on the event loop, and leaves any other to OIDC. */
@Singleton
final class TokenMechanism implements HttpAuthenticationMechanism {
  private static final String SCHEME = "Bearer ";
  private static final SecurityIdentity EVERYONE =
      Tokens.identity(Caller.withToken("anonymous", null, null, true), Set.of(Role.OPERATOR));

  private final Tokens tokens;
  private final boolean open;

  TokenMechanism(Settings settings, Config config) {
    this.tokens = new Tokens(settings);
    this.open = Login.of(settings, config) == Login.NONE;
  }

  @Override
  public Uni<SecurityIdentity> authenticate(
      RoutingContext context, IdentityProviderManager providers) {
    return Uni.createFrom()
        .item(open ? EVERYONE : holder(context.request().getHeader(HttpHeaders.AUTHORIZATION)));
  }

  private @Nullable SecurityIdentity holder(@Nullable String authorization) {
    return authorization != null && authorization.regionMatches(true, 0, SCHEME, 0, SCHEME.length())
        ? tokens.holderOf(authorization.substring(SCHEME.length()).strip())
        : null;
  }

  @Override
  public Uni<ChallengeData> getChallenge(RoutingContext context) {
    return Uni.createFrom().item(new ChallengeData(401, "WWW-Authenticate", "Bearer"));
  }

  /** Ahead of OIDC, which refuses every token that it does not know. */
  @Override
  public int getPriority() {
    return 2 * DEFAULT_PRIORITY;
  }
}
