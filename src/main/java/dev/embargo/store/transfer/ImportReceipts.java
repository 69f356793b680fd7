package dev.embargo.store.transfer;

import dev.embargo.message.Fingerprint;
import dev.embargo.store.Ids;
import dev.embargo.store.Tx;
import dev.embargo.store.sealing.Seal;
import java.nio.ByteBuffer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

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

  private static final String COLUMNS =
      "high, low, kept_until, copies, attempt, seen, line, stored_id, sealed_with";

  private ImportReceipts() {}

  public static Map<Digest, Receipt> find(Tx tx, Collection<Digest> digests) {
    return tx
        .list(
            "select " + COLUMNS + " from import_receipt where high = any(?)",
            row -> read(tx, row),
            tx.keys.forLookups().stream()
                .flatMap(seal -> digests.stream().map(seal::digest))
                .mapToLong(Digest::high)
                .toArray())
        .stream()
        .collect(Collectors.toMap(Receipt::digest, receipt -> receipt, (one, other) -> one));
  }

  private static Receipt read(Tx tx, ResultSet row) throws SQLException {
    return new Receipt(
        tx.keys.withId(row.getInt(9)).openDigest(new Digest(row.getLong(1), row.getLong(2))),
        row.getLong(3) - KEPT_MILLIS,
        row.getInt(4),
        row.getLong(5),
        row.getInt(6),
        row.getLong(7),
        row.getLong(8));
  }

  /** Moves receipts to the current key, and returns how many. One that is there already stays. */
  public static int reseal(Tx tx, Seal old, int limit) {
    List<Receipt> moved =
        tx.list(
            """
            delete from import_receipt where ctid = any(array(
              select ctid from import_receipt where sealed_with = ? limit ? for update skip locked))
            returning
            """
                + COLUMNS,
            row -> read(tx, row),
            old.id(),
            limit);
    if (!moved.isEmpty()) {
      Map<Digest, Receipt> there = find(tx, moved.stream().map(Receipt::digest).toList());
      insert(tx, moved.stream().filter(receipt -> !there.containsKey(receipt.digest())).toList());
    }
    return moved.size();
  }

  /** Two imports that write the same receipt collide, and the second runs again. */
  public static void insert(Tx tx, List<Receipt> receipts) {
    tx.copy(
        "copy import_receipt (" + COLUMNS + ") from stdin binary",
        receipts,
        (out, receipt) -> {
          Digest stored = tx.keys.current().digest(receipt.digest());
          out.row(9)
              .bigint(stored.high())
              .bigint(stored.low())
              .bigint(receipt.startsAt() + KEPT_MILLIS)
              .integer(receipt.copies())
              .bigint(receipt.attempt())
              .integer(receipt.seen())
              .bigint(receipt.line())
              .bigint(receipt.storedId())
              .integer(tx.keys.current().id());
        });
  }

  /** Removes these receipts as they were read, and none that another import has written since. */
  public static void remove(Tx tx, Collection<Receipt> receipts) {
    for (Seal seal : receipts.isEmpty() ? List.<Seal>of() : tx.keys.forLookups()) {
      tx.update(
          """
          delete from import_receipt where ctid = any(array(
            select (select ctid from import_receipt where high = old.high and low = old.low and copies = old.copies)
            from unnest(?::bigint[], ?::bigint[], ?::bigint[]) old (high, low, copies)))
          """,
          Ids.of(receipts, receipt -> seal.digest(receipt.digest()).high()),
          Ids.of(receipts, receipt -> seal.digest(receipt.digest()).low()),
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
