package dev.embargo.store;

import dev.embargo.message.Fingerprint;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** The statements on {@code import_receipt}; the migration explains its columns. */
public final class ImportReceipts {
  /** What a line is known by. */
  public record Digest(long high, long low) {
    public static Digest of(byte[]... parts) {
      ByteBuffer digest = Fingerprint.digest(parts);
      return new Digest(digest.getLong(), digest.getLong());
    }
  }

  /**
   * That a line has been imported.
   *
   * @param startsAt that of its message, or the time of the import if that is later
   */
  public record Receipt(
      Digest digest, long startsAt, int copies, long attempt, int seen, long line, long storedId) {
    public static Receipt once(Digest digest, long startsAt, long storedId) {
      return new Receipt(digest, startsAt, 1, 0, 0, 0, storedId);
    }

    public static Receipt none(Digest digest, long now) {
      return new Receipt(digest, now, 0, 0, 0, 0, 0);
    }

    public Receipt metBy(long other, long otherLine) {
      return new Receipt(
          digest, startsAt, copies, other, other == attempt ? seen + 1 : 1, otherLine, storedId);
    }

    public Receipt withCopy(long start) {
      return new Receipt(
          digest, Math.max(startsAt, start), copies + 1, attempt, seen, line, storedId);
    }
  }

  private static final long KEPT_MILLIS = Duration.ofDays(30).toMillis();

  private ImportReceipts() {}

  public static Map<Digest, Receipt> find(Tx tx, Collection<Digest> digests) {
    return tx.map(
        "select high, low, kept_until, copies, attempt, seen, line, stored_id from import_receipt where high = any(?)",
        row -> {
          Digest digest = new Digest(row.getLong(1), row.getLong(2));
          return Map.entry(
              digest,
              new Receipt(
                  digest,
                  row.getLong(3) - KEPT_MILLIS,
                  row.getInt(4),
                  row.getLong(5),
                  row.getInt(6),
                  row.getLong(7),
                  row.getLong(8)));
        },
        Ids.of(digests, Digest::high));
  }

  /** Two imports that write the same receipt collide, and the second runs again. */
  public static void insert(Tx tx, List<Receipt> receipts) {
    tx.copy(
        "copy import_receipt (high, low, kept_until, copies, attempt, seen, line, stored_id) from stdin binary",
        receipts,
        (out, receipt) ->
            out.row(8)
                .bigint(receipt.digest().high())
                .bigint(receipt.digest().low())
                .bigint(receipt.startsAt() + KEPT_MILLIS)
                .integer(receipt.copies())
                .bigint(receipt.attempt())
                .integer(receipt.seen())
                .bigint(receipt.line())
                .bigint(receipt.storedId()));
  }

  /** Removes these receipts as they were read, and none that another import has written since. */
  public static void remove(Tx tx, Collection<Receipt> receipts) {
    if (!receipts.isEmpty()) {
      tx.update(
          """
          delete from import_receipt where ctid = any(array(
            select (select ctid from import_receipt where high = old.high and low = old.low and copies = old.copies)
            from unnest(?::bigint[], ?::bigint[], ?::bigint[]) old (high, low, copies)))
          """,
          Ids.of(receipts, receipt -> receipt.digest().high()),
          Ids.of(receipts, receipt -> receipt.digest().low()),
          Ids.of(receipts, Receipt::copies));
    }
  }

  public static int purge(Tx tx, int limit) {
    return tx.update(
        """
        delete from import_receipt where ctid = any(array(
          select ctid from import_receipt where kept_until < (select embargo_now())
          order by kept_until limit ? for update skip locked))
        """,
        limit);
  }
}
