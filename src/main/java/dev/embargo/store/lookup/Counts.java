package dev.embargo.store.lookup;

import dev.embargo.message.Scope;
import dev.embargo.message.State;
import dev.embargo.message.VirtualHost;
import dev.embargo.store.Database;
import dev.embargo.store.Snapshots;
import dev.embargo.store.Tx;
import dev.embargo.store.release.LaneDirectory;
import jakarta.inject.Singleton;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;

/** How many messages there are, from totals that triggers keep, so that nothing is scanned. */
@Singleton
public final class Counts {
  /** The messages that are due and have not left. */
  public record Overdue(long count, long oldestMillis) {}

  /** How long after their start the latest deliveries were published, in milliseconds. */
  public record Lateness(int sampled, long p50, long p99, long max) {}

  private static final int MOST_COUNTED_PER_LANE = 50_000;
  private static final int LATENESS_SAMPLE = 1_000;
  private static final int RATE_SAMPLE = 10_000;

  private static final String UNFOLDED = Snapshots.unseen("count_change");

  /** Every change that this snapshot saw has been folded. */
  private volatile String folded = Snapshots.NONE;

  /** Folds the changes into the totals, unless another replica is doing so. */
  public void fold(Database database) {
    String seen = folded;
    database
        .statements(tx ->
            tx.first(
                """
                with turn as (select pg_try_advisory_xact_lock(embargo_lock_space(), -3) as ours),
                changes as (
                  delete from count_change
                                  where ctid = any(array(select ctid from (%s) unfolded)) and (select ours from turn)
                                  returning *
                ), states as (
                  insert into state_count (tenant, state, vhost, n) select tenant, state, vhost, sum(n) from changes group by 1, 2, 3
                              on conflict (tenant, state, vhost) do update set n = state_count.n + excluded.n
                ), minutes as (
                  insert into due_count (minute, tenant, vhost, n)
                              select minute, tenant, vhost, sum(due.n) from changes, unnest(minutes, counts) due (minute, n)
                  group by 1, 2, 3 having sum(due.n) <> 0
                  on conflict (minute, tenant, vhost) do update set n = due_count.n + excluded.n
                )
                select pg_current_snapshot()::text from turn where ours
                """
                    .formatted(UNFOLDED),
                row -> row.getString(1),
                seen,
                seen))
        .ifPresent(snapshot -> folded = snapshot);
  }

  /** Drops empty totals, and makes the next fold start from the beginning. */
  public int sweep(Tx tx) {
    folded = Snapshots.NONE;
    return tx.update(
        """
        with turn as (select pg_try_advisory_xact_lock(embargo_lock_space(), -3) as ours),
        states as (delete from state_count where n = 0 and (select ours from turn))
        delete from due_count where minute < (select embargo_now()) / 60000 and n = 0 and (select ours from turn)
        """);
  }

  /** The number of kept messages in each state. */
  public Map<State, Long> byState(Tx tx, Scope scope) {
    String seen = folded;
    Map<State, Long> counts = new EnumMap<>(State.class);
    Arrays.stream(State.values()).forEach(state -> counts.put(state, 0L));
    tx.list(
            """
            select state, sum(n) from (
              select vhost, tenant, state, n from state_count
              union all select vhost, tenant, state, n from (%s) unfolded
                ) counted where embargo_covers(?, ?, vhost, tenant) group by state
            """
                .formatted(UNFOLDED),
            row -> Map.entry(State.of(row.getString(1)), row.getLong(2)),
            seen,
            seen,
            scope.hosts(),
            scope.tenant())
        .forEach(count -> counts.put(count.getKey(), count.getValue()));
    return counts;
  }

  /** How many scheduled messages fall due in each step of whole minutes, by the step's number. */
  public Map<Long, Long> dueByStep(
      Tx tx, Scope scope, long fromMinute, long toMinute, long stepMinutes) {
    String seen = folded;
    return tx.map(
        """
        select (minute - ?) / ?, sum(n) from (
          select minute, vhost, tenant, n from due_count
          union all
          select minute, vhost, tenant, due.n from (%s) unfolded, unnest(minutes, counts) due (minute, n)
        ) counted where minute >= ? and minute < ? and embargo_covers(?, ?, vhost, tenant) group by 1
        """
            .formatted(UNFOLDED),
        row -> Map.entry(row.getLong(1), row.getLong(2)),
        fromMinute,
        stepMinutes,
        seen,
        seen,
        fromMinute,
        toMinute,
        scope.hosts(),
        scope.tenant());
  }

  /**
   * Earlier minutes come from the totals, and the current one from the timers, up to a bound. The
   * oldest leaves out what a pause or a rate limit holds back on purpose.
   */
  public Overdue overdue(Tx tx, Scope scope, long now) {
    long minute = now / 60_000;
    long beforeAllTime = -Integer.MAX_VALUE * 100L;
    long earlier = dueByStep(tx, scope, beforeAllTime, minute, Long.MAX_VALUE).getOrDefault(0L, 0L);
    return tx.one(
        """
        select (select count(*) from (%s) lanes (lane),
                lateral (select vhost, tenant from timer where lane = lanes.lane and due_at between ? and ? limit ?) due
                where embargo_covers(?, ?, vhost, tenant)),
               (select min(due_at) from (select first_lane + generate_series(0, lanes - 1) from virtual_host, lane_count) lanes (lane),
                lateral (select due_at from (select due_at, vhost, tenant from timer where lane = lanes.lane and due_at <= ?
                                             order by due_at limit ?) due
                         where embargo_covers(?, ?, vhost, tenant) limit 1) oldest)
        """
            .formatted(LaneDirectory.ALL),
        row -> {
          Long oldest = Tx.longOrNull(row, 2);
          return new Overdue(earlier + row.getLong(1), oldest == null ? 0 : now - oldest);
        },
        minute * 60_000,
        now,
        MOST_COUNTED_PER_LANE,
        scope.hosts(),
        scope.tenant(),
        now,
        MOST_COUNTED_PER_LANE,
        scope.hosts(),
        scope.tenant());
  }

  /** Deliveries a second over the last minute, or over less if that holds a whole sample. */
  public double releaseRate(Tx tx, Scope scope, long now) {
    return tx.one(
        """
        select count(*) filter (where state = 'delivered' and embargo_covers(?, ?, vhost, tenant))
               * 1000.0 / case when count(*) < ? then 60000 else greatest(1, ? - min(kept_from)) end
        from (select kept_from, state, vhost, tenant from outcome where kept_from between ? and ?
              order by kept_from desc limit ?) latest
        """,
        row -> row.getDouble(1),
        scope.hosts(),
        scope.tenant(),
        RATE_SAMPLE,
        now,
        now - 60_000,
        now,
        RATE_SAMPLE);
  }

  /** From the latest deliveries of all replicas. A start in the past counts from acceptance. */
  public Lateness lateness(Tx tx, Scope scope, long now) {
    return tx.one(
        """
        select count(*), percentile_disc(0.5) within group (order by late),
               percentile_disc(0.99) within group (order by late), max(late)
        from (select * from outcome where kept_from <= ? order by kept_from desc limit ?) latest,
        lateral (select ended_at - greatest(starts_at, accepted_at) as late
                 from scheduled_message where id = latest.id offset 0) message
        where state = 'delivered' and embargo_covers(?, ?, vhost, tenant)
        """,
        row -> new Lateness(row.getInt(1), row.getLong(2), row.getLong(3), row.getLong(4)),
        now,
        LATENESS_SAMPLE,
        scope.hosts(),
        scope.tenant());
  }

  /** The virtual hosts that have scheduled messages, with how many. */
  public static Map<VirtualHost, Long> scheduledByHost(Tx tx) {
    return tx.map(
        """
        select vhost, sum(n) from (select vhost, state, n from state_count union all select vhost, state, n from count_change) counted
        where state = 'scheduled' group by vhost having sum(n) > 0
        """,
        row -> Map.entry(VirtualHost.ofStored(row.getString(1)), row.getLong(2)));
  }
}
