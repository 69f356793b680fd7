package dev.embargo.access;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a token says, in the shapes that the providers give it. */
record Claims(JsonNode json) {
  private static final ObjectMapper JSON = new ObjectMapper();

  static Claims of(String signedToken) {
    try {
      return new Claims(
          JSON.readTree(Base64.getUrlDecoder().decode(signedToken.split("\\.", -1)[1])));
    } catch (IOException checkedBefore) {
      throw new UncheckedIOException(checkedBefore);
    }
  }

  /**
   * An ID token has the same issuer and may have the same audience, and needs no claim of its own.
   * So an access token has to show that it is one.
   */
  boolean areOfAnAccessToken() {
    if (text("typ").equals("ID")
        || text("token_use").equals("id")
        || has("at_hash")
        || has("c_hash")) {
      return false;
    }
    // What Entra ID and Auth0 give a program has no scope.
    return Stream.of("scope", "scp", "client_id", "appid", "gty").anyMatch(this::has)
        || (isFromEntra() && has("azp"))
        || text("typ").equals("Bearer");
  }

  /** Groups and realm roles are left out, since they were not given with Embargo in mind. */
  Set<String> rolesFor(OidcClient client) {
    Stream<JsonNode> lists;
    if (has("resource_access") || has("realm_access") || text("typ").equals("Bearer")) {
      lists = client.names().map(name -> json.path("resource_access").path(name).path("roles"));
    } else if (isFromEntra()) {
      lists = Stream.of(json.path("roles"));
    } else {
      lists = isFromAuth0() ? Stream.of(json.path("permissions")) : Stream.empty();
    }
    return lists.flatMap(JsonNode::valueStream).map(JsonNode::asText).collect(Collectors.toSet());
  }

  private boolean isFromEntra() {
    return has("tid") && has("ver");
  }

  /** By the subject, since the issuer can be on any domain. */
  private boolean isFromAuth0() {
    return subject().contains("|") || subject().endsWith("@clients");
  }

  String subject() {
    return text("sub");
  }

  boolean has(String claim) {
    return json.hasNonNull(claim);
  }

  /** Empty if the claim is missing or is not text. */
  String text(String claim) {
    return json.path(claim).isTextual() ? json.path(claim).asText() : "";
  }
}
