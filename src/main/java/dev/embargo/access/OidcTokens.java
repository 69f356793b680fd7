package dev.embargo.access;

import dev.embargo.config.Limits;
import dev.embargo.config.Settings;
import dev.embargo.config.VirtualHosts;
import dev.embargo.message.Caller;
import dev.embargo.message.Refusal;
import dev.embargo.message.Texts;
import dev.embargo.message.VirtualHost;
import io.quarkus.security.identity.AuthenticationRequestContext;
import io.quarkus.security.identity.SecurityIdentity;
import io.quarkus.security.identity.SecurityIdentityAugmentor;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.jwt.JsonWebToken;
import org.jspecify.annotations.Nullable;

/** Says who holds a token whose signature, issuer, audience and expiry Quarkus has checked. */
@Singleton
final class OidcTokens implements SecurityIdentityAugmentor {
  private static final String ROLES_PATH = "quarkus.oidc.roles.role-claim-path";
  private static final String TENANT = "tenant";
  private static final String VHOST = "vhost";
  private static final String ALL_TENANTS = "*";

  private final OidcClient client;
  private final boolean rolesAreConfigured;
  private final String tenantClaim;
  private final boolean requireTenant;
  private final Limits limits;
  private final VirtualHosts hosts;

  OidcTokens(Settings settings, Config config, Limits limits, VirtualHosts hosts) {
    this.client = OidcClient.from(config);
    this.rolesAreConfigured = config.getOptionalValues(ROLES_PATH, String.class).isPresent();
    this.tenantClaim = settings.oidc().tenantClaim();
    this.requireTenant = settings.oidc().requireTenant();
    this.limits = limits;
    this.hosts = hosts;
  }

  @Override
  public Uni<SecurityIdentity> augment(
      SecurityIdentity identity, AuthenticationRequestContext context) {
    return Uni.createFrom()
        .item(() ->
            identity.getPrincipal() instanceof JsonWebToken token
                ? holderOf(token, identity.getRoles())
                : identity);
  }

  private SecurityIdentity holderOf(JsonWebToken token, Set<String> rolesAtThePath) {
    Claims claims = Claims.of(token.getRawToken());
    if (!claims.areOfAnAccessToken()) {
      throw new RefusedToken("it is an ID token, or lacks the scope of an access token");
    }
    String subject = claims.subject();
    if (subject.isBlank() || !subject.equals(Texts.storable(subject, Texts.LONGEST_NAME))) {
      throw new RefusedToken("its claim sub does not say whose it is");
    }
    Set<String> roles = rolesAreConfigured ? rolesAtThePath : claims.rolesFor(client);
    Caller caller =
        new Caller(
            Texts.storable(
                Objects.requireNonNullElse(token.getName(), subject), Texts.LONGEST_NAME),
            "subject " + subject,
            hostOf(claims, roles),
            tenantOf(claims, roles),
            roles.contains(Role.OPERATOR));
    return Tokens.identity(
        caller, Role.ALL.stream().filter(roles::contains).collect(Collectors.toSet()));
  }

  /** What the roles such as tenant:news and a claim say of one matter. */
  private static Set<String> valuesOf(
      String matter, Set<String> roles, Claims claims, String claim) {
    Set<String> named = new HashSet<>();
    roles.stream()
        .filter(role -> role.startsWith(matter + ":"))
        .forEach(role -> named.add(role.substring(matter.length() + 1)));
    if (claims.has(claim)) {
      named.add(claims.text(claim));
    }
    return named;
  }

  /** Null if the token is not tied to one. */
  private @Nullable VirtualHost hostOf(Claims claims, Set<String> roles) {
    Set<String> named = valuesOf(VHOST, roles, claims, VHOST);
    if (named.size() > 1 || !named.stream().allMatch(hosts::serves)) {
      throw new RefusedToken(
          "its claim vhost and its vhost: roles must name one virtual host that Embargo serves");
    }
    return named.stream().findFirst().map(hosts::named).orElse(null);
  }

  /** Null for all, which neither a missing tenant nor one that cannot be read may come to mean. */
  private @Nullable String tenantOf(Claims claims, Set<String> roles) {
    Set<String> named = valuesOf(TENANT, roles, claims, tenantClaim);
    if (named.isEmpty() && !requireTenant) {
      return "";
    }
    String tenant = named.stream().findFirst().orElse("");
    if (named.size() > 1 || tenant.isBlank()) {
      throw new RefusedToken(
          "its claim "
              + tenantClaim
              + " and its tenant: roles must name one tenant as text, or * for all");
    }
    try {
      return tenant.equals(ALL_TENANTS) ? null : limits.checkedName("tenant", tenant);
    } catch (Refusal unfit) {
      throw new RefusedToken("its tenant is not UTF-8 within embargo.limits.name");
    }
  }
}
