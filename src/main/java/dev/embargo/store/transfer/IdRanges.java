package dev.embargo.store.transfer;

import dev.embargo.store.Ids;
import dev.embargo.store.Locks;
import dev.embargo.store.Tx;
import dev.embargo.store.messages.MessageTable;
import java.util.List;
import java.util.function.LongPredicate;

/**
 * Keeps ids apart between stores. Each cell gives out those of its own range, and an imported
 * message keeps its id only if this store has never given that out and never will.
 */
public final class IdRanges {
  private record Range(long first, long last) {}

  /** The largest cell's ids still have the 18 digits that an id may have. */
  public static final int LARGEST_CELL = 99;

  private static final long CELL_SIZE = 10_000_000_000_000_000L;

  /** More than all replicas can draw while the sequence is being set, so it never goes back. */
  private static final long LEAP = 1L << 30;

  private static final String NEXT =
      "select case when is_called then last_value + "
          + Ids.BLOCK
          + " else last_value end from message_id_block";

  private IdRanges() {}

  /** Moves the sequence into a cell's range. Returns false if it is in that of a higher cell. */
  public static boolean enter(Tx tx, int cell) {
    Locks.instructions(tx);
    long current = next(tx) / CELL_SIZE;
    if (current < cell) {
      skipTo(tx, cell * CELL_SIZE + LEAP);
    }
    return current <= cell;
  }

  /**
   * Moves the sequence past those of these ids that lie ahead in the first half of its range. The
   * sequence does not roll back, so this needs a transaction of its own.
   */
  public static void makeRoomFor(Tx tx, long[] ids) {
    long next = next(tx);
    long limit = next / CELL_SIZE * CELL_SIZE + CELL_SIZE / 2;
    long highest = 0;
    for (long id : ids) {
      highest = id < limit ? Math.max(highest, id) : highest;
    }
    if (highest >= next) {
      Locks.instructions(tx);
      if (highest >= next(tx)) {
        skipTo(tx, highest + LEAP);
      }
    }
  }

  /**
   * Tells the ids that an imported message may keep, if no message has them now.
   *
   * @param assumeRoom for a dry run, which does not call {@link #makeRoomFor}
   */
  public static LongPredicate neverGivenOut(Tx tx, boolean assumeRoom) {
    long ahead = assumeRoom ? next(tx) : Long.MAX_VALUE;
    List<Range> skipped =
        tx.list(
            "select first_id, last_id from skipped_ids order by first_id",
            row -> new Range(row.getLong(1), row.getLong(2)));
    return id ->
        id >= ahead
            || skipped.stream().anyMatch(range -> range.first() <= id && id <= range.last());
  }

  private static long next(Tx tx) {
    return tx.longs(NEXT)[0];
  }

  private static void skipTo(Tx tx, long last) {
    long first = MessageTable.reserve(tx).firstId();
    tx.update("insert into skipped_ids values (?, setval('message_id_block', ?))", first, last);
  }
}
