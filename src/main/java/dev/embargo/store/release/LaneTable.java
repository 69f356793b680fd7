package dev.embargo.store.release;

import dev.embargo.message.Window;
import dev.embargo.store.ClockReading;
import dev.embargo.store.Locks;
import dev.embargo.store.Snapshots;
import dev.embargo.store.Tx;
import dev.embargo.store.messages.Position;
import dev.embargo.store.messages.TimerSet;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The statements with which a lane finds out what is due, without locking any timer. */
public final class LaneTable {
  /** Who waits for a lock of this transaction. */
  public enum Waiter {
    NONE,
    FOR_A_MESSAGE,
    /** It keeps every other lane from starting a round meanwhile. */
    FOR_THE_RULES
  }

  /**
   * Where a lane stands.
   *
   * @param first its first timer that is not in hand or behind a gate
   * @param changedAhead the earliest time after the scan's place for which timers have been set;
   *     not given for a rule's lane
   */
  public record Head(int lane, @Nullable Position first, long changedAhead) {}

  /**
   * What a round sees between two claims.
   *
   * @param ruleVersion null if the lane's lock is not ours
   * @param snapshot what to give the next look, so that it sees only newer changes
   * @param probeAt when one of the lane's refusing destinations is next to be looked at
   */
  public record Look(
      @Nullable String ruleVersion,
      ClockReading clock,
      String snapshot,
      Waiter waiter,
      long probeAt,
      List<Head> heads) {}

  /** The destinations in a stretch of a backlog that should not wait for it, and where it ends. */
  public record Survey(List<Integer> destinations, Position last) {}

  /** What all replicas have set since a snapshot, and whether any destination is refusing. */
  public record News(
      ClockReading clock, String snapshot, List<TimerSet> timers, boolean anyRefusing) {}

  private static final String LOOK =
      ScanQuery.WITH
          + """
          , header as materialized (
            select case when not pg_try_advisory_xact_lock_shared(embargo_lock_space(), ?) then null
                        when pg_try_advisory_xact_lock(embargo_lock_space(), ?) then embargo_rule_version() end,
                   (select millis from clock), pg_current_snapshot()::text,
                   case when ? then (
                     select max(case when locktype = 'advisory' then 2 else 1 end)
                     from (select locktype, pid from pg_locks where not granted offset 0) waiting
                     where pg_backend_pid() = any(pg_blocking_pids(pid))) end as waiter,
                   (select look_at from refusing_destination where lane = ? order by look_at limit 1)
          )
          select header.*, start.lane, head.due_at, head.turn,
                 case when start.lane < 1000 then
                   (select min(due_at) from changes where lane = start.lane and due_at > start.scanned_to) end
          from header left join start on true left join lateral (
            select due_at, turn from timer
            where lane = start.lane and (due_at, turn) >= (start.due_at, start.turn) and %s
            order by due_at, turn limit 1) head on true
          """
              .formatted(ScanQuery.IS_FREE);

  /**
   * Small tenants come first, then what fell due last, then destinations with few messages. Of too
   * many, those that are just like the backlog are left out, or they would crowd the front.
   */
  private static final String SURVEY =
      """
      with stretch as materialized (
        select tenant, destination, due_at, turn from timer
        where lane = ? and (due_at, turn) >= (?, ?) and due_at <= (select embargo_now())
        order by due_at, turn limit ?
      ), grouped as materialized (
        select destination, count(*) as n, max(due_at) as latest, sum(count(*)) over (partition by tenant) as of_tenant
        from stretch group by tenant, destination)
      select array(select destination from grouped
                   where (select count(*) from grouped) <= ? or of_tenant < (select max(of_tenant) from grouped)
                      or latest > (select min(latest) from grouped) or 4 * n <= (select max(n) from grouped)
                   order by of_tenant, latest desc, n limit ?),
             due_at, turn
      from (select due_at, turn from stretch order by due_at desc, turn desc limit 1) last
      """;

  private LaneTable() {}

  /**
   * Tries to lock a lane, and finds the first timer after each of the places.
   *
   * @param forWaiters whether to look for a waiter, which costs more than all the rest
   */
  public static Look look(Tx tx, int lane, ScanQuery query, boolean forWaiters) {
    long asked = System.nanoTime();
    List<Head> heads = new ArrayList<>();
    return tx.list(
            LOOK,
            row -> {
              if (row.getObject(6) != null) {
                heads.add(head(row));
              }
              return new Look(
                  row.getString(1),
                  new ClockReading(row.getDouble(2), asked, System.nanoTime()),
                  row.getString(3),
                  Waiter.values()[row.getInt(4)],
                  orNever(row, 5),
                  heads);
            },
            query.parametersAnd(Locks.RULES, lane, forWaiters, lane))
        .getFirst();
  }

  /** Tries to lock a lane outside a round. */
  public static boolean tryLock(Tx tx, int lane) {
    return tx.one(
        "select pg_try_advisory_xact_lock(embargo_lock_space(), ?)",
        row -> row.getBoolean(1),
        lane);
  }

  private static Head head(ResultSet row) throws SQLException {
    Long dueAt = Tx.longOrNull(row, 7);
    return new Head(
        row.getInt(6), dueAt == null ? null : new Position(dueAt, row.getLong(8)), orNever(row, 9));
  }

  private static long orNever(ResultSet row, int column) throws SQLException {
    return Objects.requireNonNullElse(Tx.longOrNull(row, column), Window.NEVER);
  }

  /** Surveys so many due timers from a position. Empty if there are none. */
  public static Optional<Survey> survey(Tx tx, int lane, Position from, int timers, int most) {
    return tx.first(
        SURVEY,
        row ->
            new Survey(
                List.of((Integer[]) row.getArray(1).getArray()),
                new Position(row.getLong(2), row.getLong(3))),
        lane,
        from.dueAt(),
        from.turn(),
        timers,
        most,
        most);
  }

  public static News news(Tx tx, @Nullable String lastSnapshot) {
    long asked = System.nanoTime();
    List<TimerSet> timers = new ArrayList<>();
    return tx.list(
            """
            select %s, pg_current_snapshot()::text, lane, min(due_at), exists (select from refusing_destination)
            from (%s) unseen group by rollup (lane)
            """
                .formatted(ClockReading.SQL, Snapshots.unseen("timer_change")),
            row -> {
              if (row.getObject(3) != null) {
                timers.add(new TimerSet(row.getInt(3), row.getLong(4)));
              }
              return new News(
                  new ClockReading(row.getDouble(1), asked, System.nanoTime()),
                  row.getString(2),
                  timers,
                  row.getBoolean(5));
            },
            lastSnapshot,
            lastSnapshot)
        .getFirst();
  }

  /** Makes every replica look at a lane now. */
  public static void wake(Tx tx, int lane) {
    long now =
        tx.one(
            "insert into timer_change (due_at, turn, lane) values (embargo_now(), 0, ?) returning due_at",
            row -> row.getLong(1),
            lane);
    tx.announce(new TimerSet(lane, now));
  }
}
