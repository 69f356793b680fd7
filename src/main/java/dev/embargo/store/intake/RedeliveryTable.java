package dev.embargo.store.intake;

import dev.embargo.store.Tx;
import dev.embargo.store.sealing.SealedText;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The statements on {@code intake_receipt}. */
public final class RedeliveryTable {
  /**
   * The number of an origin's last receipt, and the digests on all that are not settled, in order.
   */
  public record Unsettled(long lastNumber, List<Long> digests) {}

  private static final Pattern SPACE = Pattern.compile(" ");

  private RedeliveryTable() {}

  public static Unsettled read(Tx tx, String origin) {
    List<Long> digests = new ArrayList<>();
    List<Long> numbers =
        tx.list(
            "select number, digests, sealed_with from intake_receipt where origin = ? order by number",
            row -> {
              String listed =
                  SealedText.REDELIVERY_DIGESTS.open(
                      tx, row.getInt(3), row.getString(2), origin, row.getLong(1));
              SPACE
                  .splitAsStream(listed)
                  .filter(digest -> !digest.isEmpty())
                  .map(Long::valueOf)
                  .forEach(digests::add);
              return row.getLong(1);
            },
            origin);
    return new Unsettled(numbers.isEmpty() ? 0 : numbers.getLast(), digests);
  }

  /**
   * Adds a receipt, unless another replica has already added one with this number or a later one.
   */
  public static boolean add(Tx tx, String origin, long number, long[] digests) {
    String listed =
        Arrays.stream(digests).mapToObj(Long::toString).collect(Collectors.joining(" "));
    return tx.update(
            """
            insert into intake_receipt (origin, number, digests, sealed_with) select ?, ?, ?, ?
            where not exists (select from intake_receipt where origin = ? and number >= ?)
            """,
            origin,
            number,
            SealedText.REDELIVERY_DIGESTS.seal(tx, listed, origin, number),
            tx.keys.current().id(),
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
        update intake_receipt set digests = '' where origin = ? and number = ?
        """,
        origin,
        number,
        origin,
        number);
  }
}
