package dev.embargo.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.embargo.message.Reason;
import dev.embargo.message.Refusal;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.Response;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** An RFC 9457 problem, with the offending field and its value. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Problem(
    String type,
    String title,
    int status,
    String detail,
    @Nullable String code,
    @Nullable String field,
    @Nullable String value) {
  static final String MEDIA_TYPE = "application/problem+json";

  private static final int UNAUTHORIZED = 401;
  private static final int UNAVAILABLE = 503;

  /** The offending value may come from a stored message, so it counts as content. */
  static Problem of(Refusal refusal, boolean withContent) {
    Problem whole = of(refusal);
    return withContent
        ? whole
        : new Problem(
            whole.type, whole.title, whole.status, whole.detail, whole.code, whole.field, null);
  }

  private static Problem of(Refusal refusal) {
    return switch (refusal.kind()) {
      case INVALID -> of(refusal, "invalid", "Invalid request", 400);
      case FORBIDDEN -> of(refusal, "forbidden", "Forbidden", 403);
      case NOT_FOUND -> of(refusal, "not-found", "Not found", 404);
      case CONFLICT -> of(refusal, "conflict", "Conflict", 409);
      case STALE -> of(refusal, "stale", "Changed in the meantime", 412);
      case TOO_LARGE -> of(refusal, "too-large", "Over a limit", 413);
      case WINDOW_CLOSED -> of(refusal, "window-closed", "The window has closed", 422);
      case UNAVAILABLE -> of(refusal, "unavailable", "Unavailable", UNAVAILABLE);
    };
  }

  private static Problem of(Refusal refusal, String slug, String title, int status) {
    Reason code = refusal.code();
    return new Problem(
        type(slug),
        title,
        status,
        refusal.reason(),
        code == null ? null : code.code(),
        refusal.field(),
        refusal.value());
  }

  /** A problem that the status says all about. */
  static Problem of(Response.StatusType status, String detail) {
    return new Problem(
        type(status.getReasonPhrase().toLowerCase(Locale.ROOT).replace(' ', '-')),
        status.getReasonPhrase(),
        status.getStatusCode(),
        detail,
        null,
        null,
        null);
  }

  private static String type(String slug) {
    return "urn:embargo:problem:" + slug;
  }

  Response toResponse() {
    return Response.status(status)
        .type(MEDIA_TYPE)
        .header(HttpHeaders.RETRY_AFTER, status == UNAVAILABLE ? 2 : null)
        .header(HttpHeaders.WWW_AUTHENTICATE, status == UNAUTHORIZED ? "Bearer" : null)
        .entity(this)
        .build();
  }
}
