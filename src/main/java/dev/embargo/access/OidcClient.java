package dev.embargo.access;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.Config;
import org.jspecify.annotations.Nullable;

/** How Embargo is registered with the issuer. */
public record OidcClient(String id, List<String> audiences, List<String> furtherScopes) {
  public static OidcClient from(Config config) {
    return new OidcClient(
        config.getValue("quarkus.oidc.client-id", String.class),
        list(config, "quarkus.oidc.token.audience"),
        list(config, "quarkus.oidc.authentication.scopes"));
  }

  private static List<String> list(Config config, String setting) {
    return config.getOptionalValues(setting, String.class).orElse(List.of()).stream()
        .map(String::strip)
        .toList();
  }

  /** What the console asks for. */
  public String scope() {
    return Stream.concat(Stream.of("openid", "profile"), furtherScopes.stream())
        .distinct()
        .collect(Collectors.joining(" "));
  }

  /** The audience that the console has to ask for, which is none if its own id will do. */
  public @Nullable String audienceToAskFor() {
    return audiences.isEmpty() || audiences.contains(id) || audiences.contains("any")
        ? null
        : audiences.getFirst();
  }

  Stream<String> names() {
    return Stream.concat(Stream.of(id), audiences.stream());
  }
}
