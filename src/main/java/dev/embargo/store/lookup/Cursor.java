package dev.embargo.store.lookup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.embargo.message.Refusal;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** Where a search goes on: the last index entry that it looked at. Opaque to users. */
public record Cursor(String key, String tenant, long dueAt, long id) {
  private static final String SEPARATOR = "\0";

  public String encode() {
    String joined = String.join(SEPARATOR, key, tenant, Long.toString(dueAt), Long.toString(id));
    return Base64.getUrlEncoder().withoutPadding().encodeToString(joined.getBytes(UTF_8));
  }

  public static @Nullable Cursor decode(@Nullable String encoded) {
    if (encoded == null) {
      return null;
    }
    try {
      String[] parts =
          new String(Base64.getUrlDecoder().decode(encoded), UTF_8).split(SEPARATOR, -1);
      return new Cursor(parts[0], parts[1], Long.parseLong(parts[2]), Long.parseLong(parts[3]));
    } catch (IllegalArgumentException | IndexOutOfBoundsException malformed) {
      throw unknown(encoded);
    }
  }

  public static Refusal unknown(String encoded) {
    return Refusal.invalid("cursor", encoded, "must be the value of next in an earlier reply");
  }
}
