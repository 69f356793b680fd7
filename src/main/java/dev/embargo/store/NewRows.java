package dev.embargo.store;

import org.jspecify.annotations.Nullable;

/** Takes the values of rows that are being inserted, one column after the other. */
public interface NewRows {
  NewRows row(int columns);

  NewRows bigint(long value);

  default NewRows bigint(@Nullable Long value) {
    return value == null ? bytes(null) : bigint(value.longValue());
  }

  NewRows integer(int value);

  NewRows bool(boolean value);

  NewRows text(@Nullable String value);

  /** A null stands for the null of any type. */
  NewRows bytes(byte @Nullable [] value);
}
