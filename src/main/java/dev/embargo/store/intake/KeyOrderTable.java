package dev.embargo.store.intake;

import dev.embargo.store.Ids;
import dev.embargo.store.Tx;
import java.util.List;
import java.util.Map;

/** The statements on {@code key_order}. Hold the instruction lock for the first two. */
public final class KeyOrderTable {
  /**
   * What decides whether an instruction can have passed another on its way in.
   *
   * @param rank its priority, as far as the broker honours it
   * @param detoured whether it was dead-lettered, and so read from another queue
   */
  public record Place(int rank, boolean detoured, boolean cancel, boolean versioned) {}

  private KeyOrderTable() {}

  /** The last instruction to count under each of these keys, if it was read at or after a time. */
  public static Map<Long, Place> since(Tx tx, long[] keys, long time) {
    return tx.map(
        "select key, rank, detoured, cancel, versioned from key_order where key = any(?) and read_at >= ?",
        row ->
            Map.entry(
                row.getLong(1),
                new Place(row.getInt(2), row.getBoolean(3), row.getBoolean(4), row.getBoolean(5))),
        keys,
        time);
  }

  public static void put(Tx tx, String way, Map<Long, Place> places) {
    List<Place> values = List.copyOf(places.values());
    tx.update(
        """
        insert into key_order (key, rank, detoured, cancel, versioned, way, read_at)
        select *, ?, (select embargo_now())
        from unnest(?::bigint[], ?::int[], ?::boolean[], ?::boolean[], ?::boolean[])
        on conflict (key) do update
        set (rank, detoured, cancel, versioned, read_at)
          = (excluded.rank, excluded.detoured, excluded.cancel, excluded.versioned, excluded.read_at)
        """,
        way,
        Ids.of(places.keySet()),
        values.stream().mapToInt(Place::rank).toArray(),
        values.stream().map(Place::detoured).toArray(Boolean[]::new),
        values.stream().map(Place::cancel).toArray(Boolean[]::new),
        values.stream().map(Place::versioned).toArray(Boolean[]::new));
  }

  /** Forgets instructions that can have passed nothing which is still unread. */
  public static int purge(Tx tx, int limit) {
    return tx.update(
        """
        delete from key_order where ctid = any(array(
          select old.ctid from read_progress, lateral (
            select ctid from key_order
            where key_order.way = read_progress.way and read_at < read_up_to - 60000
            order by read_at limit ? for update skip locked
          ) old limit ?))
        """,
        limit,
        limit);
  }
}
