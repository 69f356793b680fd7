package dev.embargo.access;

import io.quarkus.security.AuthenticationFailedException;
import org.jose4j.jwt.consumer.ErrorCodes;
import org.jose4j.jwt.consumer.InvalidJwtException;

/** Why a token does not count. The reason never quotes the token, so it can be shown and logged. */
public final class RefusedToken extends RuntimeException {
  private static final long serialVersionUID = 1L;
  private static final String UNSIGNED =
      "it is neither a configured token nor an access token that the issuer has signed";

  private final String reason;

  RefusedToken(String reason) {
    super(reason, null, false, false);
    this.reason = reason;
  }

  /** Completes "The token is refused, since". */
  public static String reasonOf(Throwable failure) {
    for (Throwable link = failure; link != null; link = link.getCause()) {
      if (link instanceof RefusedToken refused) {
        return refused.reason;
      }
      if (link instanceof InvalidJwtException invalid) {
        return whatIsInvalid(invalid);
      }
    }
    return failure instanceof AuthenticationFailedException
        ? UNSIGNED
        : "it is not a configured token, sent as Authorization: Bearer <token>";
  }

  private static String whatIsInvalid(InvalidJwtException invalid) {
    if (invalid.hasErrorCode(ErrorCodes.ISSUER_INVALID)) {
      return "its claim iss is not the issuer at " + Login.ISSUER;
    }
    if (invalid.hasErrorCode(ErrorCodes.AUDIENCE_INVALID)
        || invalid.hasErrorCode(ErrorCodes.AUDIENCE_MISSING)) {
      return "its claim aud does not hold Embargo's audience (quarkus.oidc.token.audience, or else the client id); Keycloak needs an audience mapper";
    }
    if (invalid.hasExpired()) {
      return "it has expired";
    }
    return invalid.hasErrorCode(ErrorCodes.NOT_YET_VALID)
        ? "it is not valid yet; check the clocks"
        : UNSIGNED;
  }
}
