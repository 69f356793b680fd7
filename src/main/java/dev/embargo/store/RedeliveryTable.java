package dev.embargo.store;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The statements on {@code intake_receipt}. */
public final class RedeliveryTable {
  /**
   * The number of an origin's last receipt, and the digests on all that are not settled, in order.
   */
  public record Unsettled(long lastNumber, List<Long> digests) {}

  private RedeliveryTable() {}

  public static Unsettled read(Tx tx, String origin) {
    List<Long> digests = new ArrayList<>();
    List<Long> numbers =
        tx.list(
            "select number, digests from intake_receipt where origin = ? order by number",
            row -> {
              Collections.addAll(digests, (Long[]) row.getArray(2).getArray());
              return row.getLong(1);
            },
            origin);
    return new Unsettled(numbers.isEmpty() ? 0 : numbers.get(numbers.size() - 1), digests);
  }

  /**
   * Adds a receipt, unless another replica has already added one with this number or a later one.
   */
  public static boolean add(Tx tx, String origin, long number, long[] digests) {
    return tx.update(
            """
        insert into intake_receipt select ?, ?, ?
        where not exists (select from intake_receipt where origin = ? and number >= ?)
        """,
            origin,
            number,
            digests,
            origin,
            number)
        == 1;
  }

  /**
   * Forgets the digests up to a receipt. That receipt stays, to fence off a replica that is behind.
   */
  public static int settle(Tx tx, String origin, long number) {
    return tx.update(
        """
        with older as (delete from intake_receipt where origin = ? and number < ?)
        update intake_receipt set digests = '{}' where origin = ? and number = ?
        """,
        origin,
        number,
        origin,
        number);
  }
}
