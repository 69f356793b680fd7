package dev.embargo.access;

import dev.embargo.config.Settings;
import dev.embargo.config.WrongSetting;
import java.util.Optional;
import org.eclipse.microprofile.config.Config;

/** How callers prove who they are. Configured tokens work beside OIDC too. */
public enum Login {
  NONE,
  TOKEN,
  OIDC;

  /** The address to listen on, which is loopback by default when there is no login. */
  public static final String HOST = "quarkus.http.host";

  public static final String ISSUER = "quarkus.oidc.auth-server-url";

  /** Refuses settings that leave the choice open. */
  public static Login of(Settings settings, Config config) {
    Optional<String> issuer = config.getOptionalValue(ISSUER, String.class);
    if (issuer.filter(url -> !url.matches("https?://\\S+")).isPresent()) {
      throw new WrongSetting(ISSUER, "must be the issuer's URL, beginning with https://");
    }
    boolean configured = issuer.isPresent() || !settings.tokens().isEmpty();
    if (settings.auth().isEmpty()) {
      if (!configured) {
        throw new WrongSetting(
            "No login is configured: set EMBARGO_TOKENS_<NAME>_SECRET and EMBARGO_TOKENS_<NAME>_ROLE, or QUARKUS_OIDC_AUTH_SERVER_URL, or for a trial on loopback EMBARGO_AUTH=none");
      }
      return issuer.isPresent() ? OIDC : TOKEN;
    }
    if (!settings.auth().get().strip().equalsIgnoreCase("none")) {
      throw new WrongSetting(
          "embargo.auth", "can only be none; leave it out to log in with tokens or OIDC");
    }
    if (configured) {
      throw new WrongSetting(
          "embargo.auth",
          "is none, which would let everyone in although tokens or OIDC are configured; remove the one or the other");
    }
    return NONE;
  }
}
