package dev.embargo.store;

import dev.embargo.message.Window;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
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

  /**
   * What has fallen due since a round's last claim.
   *
   * @param whole false if the timers may not be all that is due, or may not be the first
   */
  public record Sequel(ClockReading clock, List<TimerRow> timers, boolean whole, long nextDue) {}

  /** What all replicas have set since a snapshot. */
  public record News(ClockReading clock, String snapshot, List<TimerSet> timers) {}

  private static final String UNSEEN = Snapshots.unseen("timer_notice");

  private static final String LOOK =
      "select pg_try_advisory_xact_lock_shared(embargo_lock_space(), ?)"
          + " and pg_try_advisory_xact_lock(embargo_lock_space(), ?), "
          + ClockReading.SQL
          + ", pg_current_snapshot()::text, min(due_at), min(id) from ("
          + UNSEEN
          + ") unseen where lane = ?";

  private static final String CLAIM =
      "select "
          + TimerRow.COLUMNS
          + """
       from timer
      where lane = ? and (due_at, turn) >= (?, ?) and due_at <= ?
        and not exists (select from (UNSEEN) unseen where lane = ? and (due_at, id) < (?, ?)) %s
      order by due_at, turn limit ? for update
      """
              .replace("UNSEEN", UNSEEN);
  private static final String CLAIM_ANY = CLAIM.replace("%s", "");
  private static final String CLAIM_AMONG =
      CLAIM.replace("%s", "and (destination in (select unnest(?::int[]))) is not distinct from ?");

  private static final String CLAIM_AFTER =
      """
      with clock as materialized (
        select millis, floor(millis)::bigint as now, ?::int as lane, ?::bigint as since from (select %s as millis offset 0) reading
      )
      select free.*, due.id, millis,
             (select due_at from timer where lane = clock.lane and due_at > now order by due_at limit 1),
             exists (select from (%s) unseen where lane = clock.lane and due_at <= since)
      from clock
      left join lateral (
        select id, due_at, turn from timer where lane = clock.lane and due_at > since and due_at <= now
        order by due_at, turn limit ?
      ) due on true
      left join lateral (
        select %s from timer
        where id = due.id and due_at + 0 = due.due_at and lane + 0 = clock.lane for update skip locked
      ) free on true
      order by due.due_at, due.turn
      """
          .formatted(ClockReading.SQL, UNSEEN, TimerRow.COLUMNS);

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
        Locks.RULES,
        lane,
        lastSnapshot,
        lastSnapshot,
        lane);
  }

  /**
   * Locks the first timers from a position that are due and are, or are not, for those
   * destinations. It locks none if timers have been committed behind that position since the look:
   * those must go first, and the next look rewinds to them.
   */
  public static List<TimerRow> claim(
      Tx tx,
      int lane,
      @Nullable String lastSnapshot,
      Position from,
      long now,
      int[] destinations,
      boolean among,
      int limit) {
    List<@Nullable Object> values = new ArrayList<>();
    Collections.addAll(values, lane, from.dueAt(), from.turn(), now);
    Collections.addAll(values, lastSnapshot, lastSnapshot, lane, from.dueAt(), from.turn());
    boolean any = destinations.length == 0 && !among;
    if (!any) {
      Collections.addAll(values, destinations, among);
    }
    values.add(limit);
    return tx.list(any ? CLAIM_ANY : CLAIM_AMONG, TimerRow::read, values.toArray());
  }

  /**
   * Locks the timers that have fallen due after {@code since}. It waits for no lock: a round that
   * has published must not lose a deadlock.
   */
  public static Sequel claimAfter(
      Tx tx, int lane, long since, @Nullable String lastSnapshot, int limit) {
    long asked = System.nanoTime();
    List<TimerRow> timers = new ArrayList<>();
    List<Sequel> rows =
        tx.list(
            CLAIM_AFTER,
            row -> {
              boolean locked = row.getObject(1) != null;
              if (locked) {
                timers.add(TimerRow.read(row));
              }
              int rest = TimerRow.WIDTH;
              boolean skipped = !locked && row.getObject(rest + 1) != null;
              return new Sequel(
                  new ClockReading(row.getDouble(rest + 2), asked, System.nanoTime()),
                  timers,
                  !skipped && !row.getBoolean(rest + 4) && timers.size() < limit,
                  Objects.requireNonNullElse(Tx.longOrNull(row, rest + 3), Window.NEVER));
            },
            lane,
            since,
            lastSnapshot,
            lastSnapshot,
            limit);
    return rows.stream().filter(row -> !row.whole()).findFirst().orElse(rows.get(0));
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
