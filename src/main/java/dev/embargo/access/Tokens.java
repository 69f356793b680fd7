package dev.embargo.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.embargo.config.Limits;
import dev.embargo.config.Settings;
import dev.embargo.config.WrongSetting;
import dev.embargo.message.Caller;
import dev.embargo.message.Refusal;
import dev.embargo.message.VirtualHost;
import io.quarkus.security.identity.SecurityIdentity;
import io.quarkus.security.runtime.QuarkusPrincipal;
import io.quarkus.security.runtime.QuarkusSecurityIdentity;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The bearer tokens from the settings. They are found by their SHA-256, so the time that a lookup
 * takes says nothing of how much of a secret was right.
 */
public final class Tokens {
  /** The attribute of an identity that holds its {@link Caller}. */
  public static final String CALLER = Caller.class.getName();

  private static final int SHORTEST_SECRET = 16;

  private final Map<ByteBuffer, SecurityIdentity> byDigest = new HashMap<>();

  public Tokens(Settings settings) {
    Limits limits = Limits.of(settings.limits());
    settings.tokens().forEach((name, token) -> add(name, token, limits, settings.prefix()));
  }

  private void add(String name, Settings.TokenSettings token, Limits limits, String prefix) {
    String setting = "embargo.tokens." + name + ".";
    // A secret that was read from a file often ends in a line break. Quarkus rewrites $$ and ${}.
    String secret = token.secret().strip();
    if (secret.length() < SHORTEST_SECRET || !secret.matches("[\\p{Graph}&&[^$]]+")) {
      throw new WrongSetting(
          setting + "secret",
          "must be at least "
              + SHORTEST_SECRET
              + " ASCII characters with no space or $, such as the output of openssl rand -hex 32");
    }
    Set<String> roles =
        token.role().stream()
            .map(role -> role.strip().toLowerCase(Locale.ROOT))
            .collect(Collectors.toSet());
    if (!Role.ALL.containsAll(roles)) {
      throw new WrongSetting(setting + "role", "must be producer, viewer or operator");
    }
    String tenant;
    try {
      tenant =
          token.tenant().map(named -> limits.checkedName("tenant", named.strip())).orElse(null);
    } catch (Refusal unfit) {
      throw new WrongSetting(setting + "tenant", "must be UTF-8 within embargo.limits.name");
    }
    VirtualHost vhost =
        token.vhost().map(named -> new VirtualHost(named.strip(), prefix)).orElse(null);
    SecurityIdentity other =
        byDigest.put(
            digest(secret),
            identity(Caller.withToken(name, vhost, tenant, roles.contains(Role.OPERATOR)), roles));
    if (other != null) {
      throw new WrongSetting(
          setting + "secret", "is the same as that of token " + other.getPrincipal().getName());
    }
  }

  static SecurityIdentity identity(Caller caller, Set<String> roles) {
    return QuarkusSecurityIdentity.builder()
        .setPrincipal(new QuarkusPrincipal(caller.name()))
        .addRoles(roles)
        .addAttribute(CALLER, caller)
        .build();
  }

  @Nullable SecurityIdentity holderOf(String secret) {
    return byDigest.get(digest(secret));
  }

  private static ByteBuffer digest(String secret) {
    try {
      return ByteBuffer.wrap(MessageDigest.getInstance("SHA-256").digest(secret.getBytes(UTF_8)));
    } catch (NoSuchAlgorithmException impossible) {
      throw new IllegalStateException(impossible);
    }
  }
}
