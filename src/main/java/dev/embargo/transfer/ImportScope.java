package dev.embargo.transfer;

import dev.embargo.config.VirtualHosts;
import dev.embargo.message.Caller;
import dev.embargo.message.VirtualHost;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Who imports, and how.
 *
 * @param vhost where the lines of an export go, whatever they say
 * @param run plain requests are repeats only of those under the same name
 * @param attempt the same for all requests that carry the parts of one file
 */
public record ImportScope(
    Caller caller, boolean dryRun, @Nullable String vhost, String run, long attempt) {
  /** Like a request, a line that names no tenant gets the caller's. */
  String tenantOf(@Nullable String named) {
    return Objects.requireNonNullElse(caller.scope(named), "");
  }

  /** Ids are shared by all tenants and hosts, so only a caller who sees all may choose them. */
  boolean keepsIds() {
    return spansTenants() && caller.vhost() == null;
  }

  /** Fingerprints and sources reach across tenants, so a tenant's word does not set them. */
  boolean spansTenants() {
    return caller.tenant() == null;
  }

  VirtualHost vhostOf(@Nullable String named, VirtualHosts hosts) {
    return hosts.meant(vhost != null ? vhost : named, caller);
  }
}
