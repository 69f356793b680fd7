package dev.embargo.store;

import dev.embargo.message.Window;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The statements with which a lane finds what is due. */
public final class LaneTable {
  /**
   * The start of a round.
   *
   * @param locked whether this transaction has the lane to itself
   * @param snapshot what to give the next look, so that it sees only newer notices
   * @param rewindTo the earliest timer committed since the previous look, if any
   */
  public record Look(
      boolean locked, ClockReading clock, String snapshot, @Nullable Position rewindTo) {}

  /** What all replicas have set since a snapshot. */
  public record News(ClockReading clock, String snapshot, List<TimerSet> timers) {}

  private static final String UNSEEN = Snapshots.unseen("timer_notice");

  private static final String LOOK =
      "select pg_try_advisory_xact_lock_shared(?, ?) and pg_try_advisory_xact_lock(?, ?), "
          + ClockReading.SQL
          + ", pg_current_snapshot()::text, min(due_at), min(id) from ("
          + UNSEEN
          + ") unseen where lane = ?";

  private static final String CLAIM =
      "select "
          + TimerRow.COLUMNS
          + """
       from timer
      where lane = ? and (due_at, id) >= (?, ?) and due_at <= ? %s
      order by due_at, id limit ? for update
      """;
  private static final String CLAIM_ANY = CLAIM.replace("%s", "");
  private static final String CLAIM_AMONG =
      CLAIM.replace("%s", "and (destination in (select unnest(?::int[]))) is not distinct from ?");

  private LaneTable() {}

  public static Look look(Tx tx, int lane, @Nullable String lastSnapshot) {
    long asked = System.nanoTime();
    return tx.one(
        LOOK,
        row -> {
          Long dueAt = Tx.longOrNull(row, 4);
          return new Look(
              row.getBoolean(1),
              new ClockReading(row.getDouble(2), asked, System.nanoTime()),
              row.getString(3),
              dueAt == null ? null : new Position(dueAt, row.getLong(5)));
        },
        Locks.SPACE,
        Locks.RULES,
        Locks.SPACE,
        lane,
        lastSnapshot,
        lastSnapshot,
        lane);
  }

  /**
   * Locks the first timers from a position that are due and are, or are not, for those
   * destinations.
   */
  public static List<TimerRow> claim(
      Tx tx, int lane, Position from, long now, int[] destinations, boolean among, int limit) {
    return destinations.length == 0 && !among
        ? tx.list(CLAIM_ANY, TimerRow::read, lane, from.dueAt(), from.id(), now, limit)
        : tx.list(
            CLAIM_AMONG,
            TimerRow::read,
            lane,
            from.dueAt(),
            from.id(),
            now,
            destinations,
            among,
            limit);
  }

  /** When the lane's first timer after {@code now} falls due. */
  public static long nextDue(Tx tx, int lane, long now) {
    return tx.first(
            "select due_at from timer where lane = ? and due_at > ? order by due_at limit 1",
            row -> row.getLong(1),
            lane,
            now)
        .orElse(Window.NEVER);
  }

  public static News news(Tx tx, @Nullable String lastSnapshot) {
    long asked = System.nanoTime();
    List<TimerSet> timers = new ArrayList<>();
    return tx.list(
            "select "
                + ClockReading.SQL
                + ", pg_current_snapshot()::text, lane, min(due_at) from ("
                + UNSEEN
                + ") unseen group by rollup (lane)",
            row -> {
              if (row.getObject(3) != null) {
                timers.add(new TimerSet(row.getInt(3), row.getLong(4)));
              }
              return new News(
                  new ClockReading(row.getDouble(1), asked, System.nanoTime()),
                  row.getString(2),
                  timers);
            },
            lastSnapshot,
            lastSnapshot)
        .get(0);
  }

  /** Makes every replica look at a lane now. */
  public static void wake(Tx tx, int lane) {
    long now =
        tx.one(
            "insert into timer_notice (due_at, id, lane) values (embargo_now(), 0, ?) returning due_at",
            row -> row.getLong(1),
            lane);
    tx.announce(new TimerSet(lane, now));
  }
}
