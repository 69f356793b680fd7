package dev.embargo.message;

import org.jspecify.annotations.Nullable;

/**
 * Who asks for something.
 *
 * @param name what the history records
 * @param id what the caller is known by from one request to the next, which no one else can choose
 * @param tenant the only tenant that the caller may see and touch, or null for all
 */
public record Caller(String name, String id, @Nullable String tenant, boolean operator) {
  /** Embargo itself, at work for one tenant or with null for all. */
  public static Caller service(@Nullable String tenant) {
    return new Caller("Embargo", "service", tenant, true);
  }

  public static Caller withToken(String name, @Nullable String tenant, boolean operator) {
    return new Caller(name, "token " + name, tenant, operator);
  }

  public boolean maySee(String messageTenant) {
    return tenant == null || tenant.equals(messageTenant);
  }

  /** The tenant that a request means, given the one that it names; null if neither says. */
  public @Nullable String scope(@Nullable String named) {
    if (named != null && !maySee(named)) {
      throw new Refusal(Refusal.Kind.FORBIDDEN, "tenant", named, "is not the tenant of this token");
    }
    return tenant == null ? named : tenant;
  }
}
