package dev.embargo.store.sealing;

import dev.embargo.store.Tx;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * The text columns that hold content or digests of it. Each has a {@code sealed_with} beside it.
 */
public enum SealedText {
  OFFENDING_VALUE("outcome", "value", "value is not null", "id::text"),
  SCHEDULED_MESSAGE("recurring_schedule", "message", "true", "tenant, name, vhost"),
  REDELIVERY_DIGESTS("intake_receipt", "digests", "digests <> ''", "origin, number::text");

  final String table;
  private final String column;

  /** Which rows have something to seal. */
  final String filled;

  /** What names a row. A sealed value is bound to that and to its table. */
  private final String row;

  SealedText(String table, String column, String filled, String row) {
    this.table = table;
    this.column = column;
    this.filled = filled;
    this.row = row;
  }

  public String seal(Tx tx, String plain, Object... row) {
    return tx.keys.current().text(place(row), plain);
  }

  /** Empty if it is damaged, so that one row stops no other. */
  public String open(Tx tx, int sealedWith, String stored, Object... row) {
    return stored.isEmpty()
        ? stored
        : Objects.requireNonNullElse(tx.keys.withId(sealedWith).openText(place(row), stored), "");
  }

  private List<String> place(Object... row) {
    return Stream.concat(Stream.of(table), Stream.of(row).map(Object::toString)).toList();
  }

  /** Moves some rows from an earlier key to the current one, and returns how many. */
  int reseal(Tx tx, Seal old) {
    record Resealed(String address, int sealedWith, String text) {}
    String[] addresses =
        Resealing.lockSome(tx, table, filled, "ctid::text", "octet_length(" + column + ")", old)
            .toArray(String[]::new);
    List<Resealed> rows =
        tx.list(
            "select ctid::text, %s, array[%s] from %s where ctid = any(?::text[]::tid[])"
                .formatted(column, row, table),
            found -> {
              Object[] name = (Object[]) found.getArray(3).getArray();
              String plain = old.openText(place(name), found.getString(2));
              return plain == null
                  ? new Resealed(found.getString(1), Seal.DAMAGED.id(), found.getString(2))
                  : new Resealed(found.getString(1), tx.keys.current().id(), seal(tx, plain, name));
            },
            (Object) addresses);
    return tx.update(
        """
        update %s old set sealed_with = new.sealed_with, %s = new.text
        from unnest(?::text[]::tid[], ?::int[], ?::text[]) new (address, sealed_with, text) where old.ctid = new.address
        """
            .formatted(table, column),
        rows.stream().map(Resealed::address).toArray(String[]::new),
        rows.stream().mapToInt(Resealed::sealedWith).toArray(),
        rows.stream().map(Resealed::text).toArray(String[]::new));
  }
}
