package dev.embargo.console;

import dev.embargo.access.Login;
import io.quarkus.vertx.http.runtime.filters.Filters;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.config.Config;

/**
 * Guards the console, which is the static files under {@code META-INF/resources}. They hold no
 * data: all of that comes from the API, with the user's token.
 */
@Singleton
final class ConsoleHeaders {
  private static final int BEFORE_STATIC_FILES = 400;

  void register(@Observes Filters filters, Config config) {
    // With no Trusted Types policy allowed, the browser refuses to turn any text into markup.
    // The browser itself redeems its code at the issuer.
    String policy =
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'%s; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
            .formatted(
                config
                    .getOptionalValue(Login.ISSUER, String.class)
                    .map(issuer -> " " + issuer.replaceFirst("^(https?://[^/]+).*", "$1"))
                    .orElse(""));
    filters.register(
        context -> {
          String path = context.normalizedPath();
          if (!path.startsWith("/api/") && !path.startsWith("/q/")) {
            context
                .response()
                .putHeader("Content-Security-Policy", policy)
                .putHeader("X-Content-Type-Options", "nosniff")
                // The address holds an authorization code for a moment.
                .putHeader("Referrer-Policy", "same-origin")
                // Otherwise a browser would mix the modules of two releases.
                .putHeader("Cache-Control", "no-cache");
          }
          context.next();
        },
        BEFORE_STATIC_FILES);
  }
}
