package dev.embargo.store;

import dev.embargo.message.Refusal;
import java.util.Collection;
import java.util.function.ToLongFunction;

/** Message ids as statements take them, and as users see them. */
public final class Ids {
  /** How many ids one value of {@code message_id_block} reserves. */
  public static final int BLOCK = 16_384;

  private Ids() {}

  public static long[] of(Collection<Long> ids) {
    return of(ids, Long::longValue);
  }

  public static <T> long[] of(Collection<T> items, ToLongFunction<T> id) {
    return items.stream().mapToLong(id).toArray();
  }

  public static boolean isId(String text) {
    return text.matches("[1-9]\\d{0,17}");
  }

  public static long parse(String id) {
    if (!isId(id)) {
      throw unknown();
    }
    return Long.parseLong(id);
  }

  public static Refusal unknown() {
    return Refusal.of(
        Refusal.Kind.NOT_FOUND, "There is no message with that id, or it is no longer kept");
  }
}
