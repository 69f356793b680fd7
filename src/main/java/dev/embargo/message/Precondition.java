package dev.embargo.message;

import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A request's If-Match and If-None-Match, to be checked under the lock of what it changes. */
public record Precondition(@Nullable String ifMatch, @Nullable String ifNoneMatch) {
  public static final Precondition NONE = new Precondition(null, null);

  public static String etag(Object version) {
    return "\"" + version + "\"";
  }

  /** Takes the present ETag, or null if there is nothing. */
  public void check(@Nullable String etag) {
    if (ifMatch != null && !names(ifMatch, etag)) {
      throw new Refusal(
          Refusal.Kind.STALE,
          "If-Match",
          ifMatch,
          etag == null
              ? "is stale: this has been deleted since"
              : "is stale: this has been changed since; read it again");
    }
    if (ifNoneMatch != null && names(ifNoneMatch, etag)) {
      throw new Refusal(
          Refusal.Kind.STALE, "If-None-Match", ifNoneMatch, "does not hold: this exists already");
    }
  }

  /** A proxy that compresses makes a tag weak, and a shell drops its quotes. */
  private static boolean names(String header, @Nullable String etag) {
    return etag != null
        && Stream.of(header.split(",", -1))
            .map(tag -> tag.strip().replaceAll("^W/|\"", ""))
            .anyMatch(tag -> tag.equals("*") || etag(tag).equals(etag));
  }
}
