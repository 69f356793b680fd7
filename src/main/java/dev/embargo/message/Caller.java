package dev.embargo.message;

import org.jspecify.annotations.Nullable;

/**
 * Who asks for something.
 *
 * @param name what the history records
 * @param id what the caller is known by from one request to the next, which no one else can choose
 * @param vhost the only virtual host that the caller may see and touch, or null for all
 * @param tenant likewise the only tenant
 */
public record Caller(
    String name,
    String id,
    @Nullable VirtualHost vhost,
    @Nullable String tenant,
    boolean operator) {
  /** Embargo itself, at work for one tenant or with null for all. */
  public static Caller service(@Nullable String tenant) {
    return new Caller("Embargo", "service", null, tenant, true);
  }

  public static Caller withToken(
      String name, @Nullable VirtualHost vhost, @Nullable String tenant, boolean operator) {
    return new Caller(name, "token " + name, vhost, tenant, operator);
  }

  /** The same caller, tied to a virtual host. */
  public Caller on(VirtualHost host) {
    return new Caller(name, id, host, tenant, operator);
  }

  public boolean maySee(VirtualHost messageHost, String messageTenant) {
    return (vhost == null || vhost.equals(messageHost))
        && (tenant == null || tenant.equals(messageTenant));
  }

  public boolean maySee(Addressing message) {
    return maySee(message.vhost(), message.tenant());
  }

  /** The tenant that a request means, given the one that it names; null if neither says. */
  public @Nullable String scope(@Nullable String named) {
    if (named != null && tenant != null && !tenant.equals(named)) {
      throw new Refusal(Refusal.Kind.FORBIDDEN, "tenant", named, "is not the tenant of this token");
    }
    return tenant == null ? named : tenant;
  }

  /** What a request to read is about, given the virtual host and the tenant that it names. */
  public Scope scope(@Nullable String namedHost, @Nullable String namedTenant) {
    refuseOtherHost(namedHost);
    String hosts =
        vhost != null
            ? vhost.stored()
            : namedHost == null
                ? ""
                : VirtualHost.storedOpening(Texts.name("vhost", namedHost, Texts.LONGEST_NAME));
    return new Scope(hosts, scope(namedTenant));
  }

  public void refuseOtherHost(@Nullable String named) {
    if (named != null && vhost != null && !vhost.name().equals(named)) {
      throw new Refusal(
          Refusal.Kind.FORBIDDEN, "vhost", named, "is not the virtual host of this token");
    }
  }
}
