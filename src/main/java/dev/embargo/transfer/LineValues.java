package dev.embargo.transfer;

import dev.embargo.message.Refusal;
import dev.embargo.message.Texts;
import dev.embargo.store.Ids;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * How the lines of an export spell their values. A line may have been edited, so each is checked.
 */
final class LineValues {
  private static final Instant EARLIEST = Instant.parse("-9999-01-01T00:00:00Z");
  private static final Instant LATEST = Instant.parse("+10001-01-01T00:00:00Z");
  private static final int LONGEST_TEXT = 10_000;

  private LineValues() {}

  static @Nullable String time(@Nullable Long millis) {
    return millis == null ? null : Instant.ofEpochMilli(millis).toString();
  }

  static @Nullable Long millis(String field, @Nullable String time) {
    if (time == null) {
      return null;
    }
    try {
      Instant instant = Instant.parse(time);
      if (instant.isAfter(EARLIEST)
          && instant.isBefore(LATEST)
          && instant.equals(instant.truncatedTo(ChronoUnit.MILLIS))) {
        return instant.toEpochMilli();
      }
    } catch (DateTimeException refusedBelow) {
      // One sentence serves for both.
    }
    throw Refusal.invalid(field, time, "must be a time like 2030-01-03T09:00:00.250Z");
  }

  static <T> T required(String field, @Nullable T value) {
    if (value == null) {
      throw Refusal.invalid(field, null, "is required");
    }
    return value;
  }

  /** For what is only shown or searched. */
  static @Nullable String text(@Nullable String text) {
    return text == null ? null : Texts.storable(text, LONGEST_TEXT);
  }

  static @Nullable String name(@Nullable String text) {
    return text == null ? null : Texts.storable(text, Texts.LONGEST_NAME);
  }

  static int count(String field, @Nullable Integer count) {
    if (count != null && (count < 0 || count > Integer.MAX_VALUE / 2)) {
      throw Refusal.invalid(field, count, "is not a count");
    }
    return count == null ? 0 : count;
  }

  static @Nullable Long id(String field, @Nullable String id) {
    if (id != null && !Ids.isId(id)) {
      throw Refusal.invalid(field, id, "is not an id of Embargo's");
    }
    return id == null ? null : Long.valueOf(id);
  }

  static @Nullable String idText(@Nullable Long id) {
    return id == null ? null : id.toString();
  }

  static @Nullable String unlessEmpty(String text) {
    return text.isEmpty() ? null : text;
  }

  static @Nullable Integer unlessZero(int count) {
    return count == 0 ? null : count;
  }

  static @Nullable Boolean ifTrue(boolean value) {
    return value ? Boolean.TRUE : null;
  }
}
