package dev.embargo.store;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows as plain inserts, which can share one round trip. Each copy takes two. */
final class InsertRows implements NewRows {
  private final List<String> statements = new ArrayList<>();
  private final List<@Nullable Object> values = new ArrayList<>();
  private String target = "";

  /** The rows that follow are for the table and the columns of this {@code copy}. */
  InsertRows inPlaceOf(String copy) {
    target = copy.substring("copy".length(), copy.lastIndexOf(')') + 1);
    return this;
  }

  @Override
  public NewRows row(int columns) {
    statements.add(
        "insert into%s values (%s)"
            .formatted(target, String.join(",", Collections.nCopies(columns, "?"))));
    return this;
  }

  @Override
  public NewRows bigint(long value) {
    return add(value);
  }

  @Override
  public NewRows integer(int value) {
    return add(value);
  }

  @Override
  public NewRows bool(boolean value) {
    return add(value);
  }

  @Override
  public NewRows text(@Nullable String value) {
    return add(value);
  }

  @Override
  public NewRows bytes(byte @Nullable [] value) {
    return add(value);
  }

  private NewRows add(@Nullable Object value) {
    values.add(value);
    return this;
  }

  void send(Tx tx) {
    tx.update(String.join(";", statements), values.toArray());
  }
}
