package dev.embargo.store.sealing;

import dev.embargo.message.Fingerprint;
import dev.embargo.store.Ids;
import dev.embargo.store.Tx;
import dev.embargo.store.transfer.ImportReceipts;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The statements that find what is not under the current key, and move it there. */
public final class Resealing {
  /** How many rows are still under a key other than the current one. */
  public record Remainder(String key, long rows) {}

  private static final String MESSAGES = "scheduled_message";
  private static final int MOST_ROWS = 500;
  private static final int MOST_BYTES = 2 << 20;

  /** Steps from one key to the next in each index. */
  private static final String KEYS_IN_USE =
      inEveryTable(
          """
          (with recursive used (id) as (
             select min(sealed_with) from %1$s where %2$s and sealed_with >= 0
             union all
             select (select min(sealed_with) from %1$s where %2$s and sealed_with > used.id) from used where id is not null)
           select id from used where id is not null)
          """,
          " union ");

  private static final String COUNT =
      "select "
          + inEveryTable("(select count(*) from %s where %s and sealed_with = wanted)", " + ")
          + " from (select ?::int as wanted) given";

  private Resealing() {}

  /**
   * Says that this replica's current key is in use, and names the others that have been said to be
   * within so long.
   */
  public static List<String> otherFirstKeys(Tx tx, Duration within) {
    return tx.list(
        """
        with own as (insert into first_key values (?, embargo_now())
                     on conflict (id) do update set seen_at = excluded.seen_at returning *)
        select other.id from first_key other, own where other.id <> own.id and other.seen_at > own.seen_at - ?
        """,
        row -> Keyring.nameOf(row.getInt(1)),
        tx.keys.current().id(),
        within.toMillis());
  }

  private static String inEveryTable(String statement, String between) {
    return Stream.concat(
            Stream.of(MESSAGES, "import_receipt").map(table -> statement.formatted(table, "true")),
            Stream.of(SealedText.values())
                .map(text -> statement.formatted(text.table, text.filled)))
        .collect(Collectors.joining(between));
  }

  private static List<Integer> otherKeys(Tx tx) {
    List<Integer> ids = tx.list(KEYS_IN_USE, row -> row.getInt(1));
    tx.keys.noteInUse(ids);
    return ids.stream().filter(id -> id != tx.keys.current().id()).sorted().toList();
  }

  /** The names of the keys that something is sealed with, and that this replica does not have. */
  public static List<String> missingKeys(Tx tx) {
    return otherKeys(tx).stream().filter(id -> !tx.keys.knows(id)).map(Keyring::nameOf).toList();
  }

  public static List<Remainder> remainders(Tx tx) {
    return otherKeys(tx).stream()
        .map(id -> new Remainder(Keyring.nameOf(id), tx.one(COUNT, row -> row.getLong(1), id)))
        .toList();
  }

  /** Moves some rows to the current key, and returns how many. It passes over those in use. */
  public static int step(Tx tx) {
    for (Seal old : otherKeys(tx).stream().filter(tx.keys::canOpen).map(tx.keys::withId).toList()) {
      for (SealedText text : SealedText.values()) {
        int moved = text.reseal(tx, old);
        if (moved > 0) {
          return moved;
        }
      }
      int receipts = ImportReceipts.reseal(tx, old, MOST_ROWS);
      if (receipts > 0) {
        return receipts;
      }
      List<String> ids =
          lockSome(
              tx,
              MESSAGES,
              "true",
              "id",
              "octet_length(envelope) + coalesce(octet_length(body), 0)",
              old);
      if (!ids.isEmpty()) {
        return reseal(tx, Ids.of(ids, Long::parseLong));
      }
    }
    return 0;
  }

  /** Locks rows under a key, and names as many of them as fit in memory together. */
  static List<String> lockSome(
      Tx tx, String table, String filled, String name, String size, Seal old) {
    return tx.list(
        """
        with locked as materialized (
          select %s as name, %s as size from %s where %s and sealed_with = ? limit %d for update skip locked)
        select name from (select name, sum(size) over (rows unbounded preceding) - size as before from locked) summed
        where before < %d
        """
            .formatted(name, size, table, filled, MOST_ROWS, MOST_BYTES),
        row -> row.getString(1),
        old.id());
  }

  /** Locks a message and brings it under the current key, so that a part of it can be written. */
  public static void prepareForEdit(Tx tx, long id) {
    if (tx.one(
            "select sealed_with from scheduled_message where id = ? for update",
            row -> row.getInt(1),
            id)
        != tx.keys.current().id()) {
      reseal(tx, new long[] {id});
    }
  }

  /**
   * Two replicas with different first keys can each store a copy of one message at the same moment.
   * The copy that is moved then retires its fingerprint, which the other has.
   */
  private static int reseal(Tx tx, long[] lockedIds) {
    List<SealedMessage> rows =
        tx.list(
            "select id, sealed_with, fingerprint_high, fingerprint_low, keyed_digest, envelope, body from scheduled_message where id = any(?)",
            row ->
                new SealedMessage(
                        row.getLong(1),
                        row.getInt(2),
                        new Fingerprint(row.getLong(3), row.getLong(4)),
                        Tx.longOrNull(row, 5),
                        row.getBytes(6),
                        row.getBytes(7))
                    .resealed(tx.keys),
            lockedIds);
    return tx.update(
        """
        update scheduled_message m
        set sealed_with = new.sealed_with, fingerprint_high = new.high, keyed_digest = new.keyed_digest,
            fingerprint_low = case when exists (
              select from scheduled_message where fingerprint_high = new.high and fingerprint_low = new.low
                and vhost = m.vhost and id <> new.id offset 0)
              then new.low # new.id else new.low end,
            envelope = new.envelope, body = case when m.body is not null then new.body end
        from unnest(?::bigint[], ?::int[], ?::bigint[], ?::bigint[], ?::bigint[], ?::bytea[], ?::bytea[])
          new (id, sealed_with, high, low, keyed_digest, envelope, body)
        where m.ctid = (select ctid from scheduled_message where id = new.id)
        """,
        Ids.of(rows, SealedMessage::id),
        rows.stream().mapToInt(SealedMessage::sealedWith).toArray(),
        Ids.of(rows, row -> row.fingerprint().high()),
        Ids.of(rows, row -> row.fingerprint().low()),
        rows.stream().map(SealedMessage::keyedDigest).toArray(Long[]::new),
        rows.stream().map(SealedMessage::envelope).toArray(byte[][]::new),
        rows.stream()
            .map(row -> Objects.requireNonNullElse(row.body(), new byte[0]))
            .toArray(byte[][]::new));
  }
}
