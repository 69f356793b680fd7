package dev.embargo.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.jspecify.annotations.Nullable;

/**
 * Why some input or request cannot be accepted. The offending value is kept apart from the reason,
 * since it may be secret and the reason reaches logs and notices.
 */
public final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1L;
  private static final int LONGEST_SHOWN = 255;

  /** The sort of refusal; each has a stable problem type over HTTP. */
  public enum Kind {
    INVALID,
    TOO_LARGE,
    WINDOW_CLOSED,
    CONFLICT,
    STALE,
    NOT_FOUND,
    FORBIDDEN,
    UNAVAILABLE
  }

  private final Kind kind;
  private final @Nullable Reason code;
  private final @Nullable String field;
  private final @Nullable String value;
  private final String reason;

  /** With a field, {@code predicate} completes a sentence that begins with the field's name. */
  public Refusal(Kind kind, @Nullable String field, @Nullable Object value, String predicate) {
    this(kind, usualCode(kind), field, value, predicate);
  }

  /** The same with a code that says more than the kind does. */
  public Refusal(
      Kind kind,
      @Nullable Reason code,
      @Nullable String field,
      @Nullable Object value,
      String predicate) {
    super(null, null, false, false);
    this.kind = kind;
    this.code = code;
    this.field = field == null ? null : Texts.storable(field, LONGEST_SHOWN);
    this.value = value == null ? null : Texts.storable(shown(value), LONGEST_SHOWN);
    this.reason = (this.field == null ? predicate : this.field + " " + predicate) + ".";
  }

  public static Refusal invalid(String field, @Nullable Object value, String predicate) {
    return new Refusal(Kind.INVALID, field, value, predicate);
  }

  public static Refusal invalid(
      Reason code, String field, @Nullable Object value, String predicate) {
    return new Refusal(Kind.INVALID, code, field, value, predicate);
  }

  private static @Nullable Reason usualCode(Kind kind) {
    return switch (kind) {
      case INVALID -> Reason.INVALID;
      case TOO_LARGE -> Reason.OVER_LIMIT;
      case WINDOW_CLOSED -> Reason.WINDOW_CLOSED;
      default -> null;
    };
  }

  public static Refusal tooLarge(String field, long limit, String unit, String setting) {
    return new Refusal(
        Kind.TOO_LARGE,
        field,
        null,
        "is over the limit of " + limit + " " + unit + " (embargo.limits." + setting + ")");
  }

  public static Refusal of(Kind kind, String sentence) {
    return new Refusal(kind, null, null, sentence);
  }

  private static String shown(Object value) {
    return value instanceof byte[] bytes ? new String(bytes, UTF_8) : value.toString();
  }

  public Kind kind() {
    return kind;
  }

  /** Null for a refusal that is about the request and not about a message. */
  public @Nullable Reason code() {
    return code;
  }

  public @Nullable String field() {
    return field;
  }

  public @Nullable String value() {
    return value;
  }

  public String reason() {
    return reason;
  }

  @Override
  public String getMessage() {
    return reason;
  }
}
