package dev.embargo.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.interfaces.RSAPublicKey;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** As much of an OIDC issuer as a service meets: discovery, keys and signed tokens, on loopback. */
public final class Issuer implements AutoCloseable {
  static final String DISCOVERY = "/.well-known/openid-configuration";
  static final Object ABSENT = new Object();
  static final String KEYS = "/keys";

  private final Set<String> askedFor = ConcurrentHashMap.newKeySet();
  private final Map<String, String> discovery = new ConcurrentHashMap<>();
  private final HttpServer server;
  private final KeyPair keys;
  private volatile boolean down;

  public Issuer() {
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
      generator.initialize(2048);
      keys = generator.generateKeyPair();
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException | GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
    discovery.putAll(
        Map.of("issuer", url(), "jwks_uri", url() + KEYS, "introspection_endpoint", url()));
    server.createContext("/", this::answer);
    server.start();
  }

  public String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  Set<String> askedFor() {
    return askedFor;
  }

  void setDown(boolean isDown) {
    down = isDown;
  }

  /**
   * An access token in Keycloak's shape for an operator of all tenants, but for the claims that are
   * given.
   */
  public String token(Map<String, ?> changed) {
    long now = Instant.now().getEpochSecond();
    Map<String, Object> claims =
        new HashMap<>(Map.of("iss", url(), "aud", "embargo", "iat", now - 900, "exp", now + 900));
    claims.putAll(Map.of("sub", "17", "preferred_username", "ada", "typ", "Bearer", "tenant", "*"));
    claims.put("resource_access", roles("operator"));
    claims.putAll(changed);
    claims.values().removeIf(ABSENT::equals);
    String signed = encode(json(Map.of("alg", "RS256", "kid", "one"))) + "." + encode(json(claims));
    try {
      Signature signature = Signature.getInstance("SHA256withRSA");
      signature.initSign(keys.getPrivate());
      signature.update(signed.getBytes(UTF_8));
      return signed + "." + encode(signature.sign());
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The claim resource_access with these roles for Embargo. */
  public static Map<String, ?> roles(String... roles) {
    return Map.of("embargo", Map.of("roles", List.of(roles)));
  }

  private void answer(HttpExchange exchange) throws IOException {
    String path = exchange.getRequestURI().getPath();
    askedFor.add(path);
    String modulus = encode(((RSAPublicKey) keys.getPublic()).getModulus().toByteArray());
    reply(
        exchange,
        down ? 503 : 200,
        path.equals(KEYS)
            ? Map.of("keys", List.of(Map.of("kty", "RSA", "kid", "one", "n", modulus, "e", "AQAB")))
            : discovery);
  }

  /** Serves a further endpoint, and names it in the discovery document. */
  public void add(String endpoint, HttpHandler handler) {
    server.createContext("/" + endpoint, handler);
    discovery.put(endpoint, url() + "/" + endpoint);
  }

  public static void reply(HttpExchange exchange, int status, Object value) throws IOException {
    byte[] reply = json(value);
    exchange.getResponseHeaders().add("Content-Type", "application/json");
    exchange.getResponseHeaders().add("Access-Control-Allow-Origin", "*");
    exchange.sendResponseHeaders(status, reply.length);
    exchange.getResponseBody().write(reply);
    exchange.close();
  }

  private static byte[] json(Object value) {
    return new ObjectMapper().valueToTree(value).toString().getBytes(UTF_8);
  }

  public static String encode(byte[] bytes) {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
