package dev.embargo.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import dev.embargo.access.Issuer;
import dev.embargo.harness.Unchecked;
import java.io.IOException;
import java.net.URLDecoder;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;

/** The part of an issuer that a browser meets. It signs a viewer in, if the PKCE proof is right. */
final class SignOn {
  /** The types of the grants that it has honoured. */
  final List<String> grants = new CopyOnWriteArrayList<>();

  private final Issuer issuer;
  private volatile Map<String, String> authorized = Map.of();

  SignOn(Issuer issuer) {
    this.issuer = issuer;
    issuer.add("authorization_endpoint", this::authorize);
    issuer.add("token_endpoint", this::redeem);
  }

  private void authorize(HttpExchange exchange) throws IOException {
    authorized = fields(exchange.getRequestURI().getRawQuery());
    String back = authorized.get("redirect_uri") + "?code=once&state=" + authorized.get("state");
    exchange.getResponseHeaders().add("Location", back);
    Issuer.reply(exchange, 302, Map.of());
  }

  private void redeem(HttpExchange exchange) throws IOException {
    Map<String, String> grant = fields(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
    boolean renewal = "again".equals(grant.get("refresh_token"));
    if (!renewal && !proves(grant)) {
      Issuer.reply(exchange, 400, Map.of("error", "invalid_grant"));
      return;
    }
    grants.add(grant.get("grant_type"));
    // As with Auth0 and Entra ID, a token is for Embargo only if the console has asked for that.
    boolean asked = authorized.get("scope").equals("openid profile offline_access");
    String audience = asked ? authorized.getOrDefault("audience", "none") : "none";
    String token = issuer.token(Map.of("aud", audience, "resource_access", Issuer.roles("viewer")));
    // The first token is about to run out, so that the console has to renew it.
    Issuer.reply(
        exchange,
        200,
        Map.of("access_token", token, "refresh_token", "again", "expires_in", renewal ? 900 : 1));
  }

  private boolean proves(Map<String, String> grant) {
    byte[] digest =
        Unchecked.get(() -> MessageDigest.getInstance("SHA-256"))
            .digest(grant.get("code_verifier").getBytes(UTF_8));
    return grant.get("code").equals("once")
        && grant.get("redirect_uri").equals(authorized.get("redirect_uri"))
        && authorized.get("code_challenge_method").equals("S256")
        && Issuer.encode(digest).equals(authorized.get("code_challenge"));
  }

  private static Map<String, String> fields(String encoded) {
    return Arrays.stream(encoded.split("&", -1))
        .map(pair -> pair.split("=", 2))
        .collect(Collectors.toMap(pair -> pair[0], pair -> URLDecoder.decode(pair[1], UTF_8)));
  }
}
