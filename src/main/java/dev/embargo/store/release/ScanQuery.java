package dev.embargo.store.release;

import dev.embargo.store.ClockReading;
import dev.embargo.store.Ids;
import dev.embargo.store.Snapshots;
import dev.embargo.store.messages.Position;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a look or a claim reads. Either starts at each place, or further back if timers have been
 * committed there since the snapshot, so that none is skipped or overtaken.
 *
 * @param inHand the ids that the round already has
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record ScanQuery(List<Place> places, @Nullable String snapshot, Gates gates, long[] inHand) {
  /**
   * A place in a lane, and how many timers to claim from there.
   *
   * @param destination the number of the only destination to claim for, where a claim goes by that
   */
  public record Place(int lane, Position from, int destination, int most) {}

  /**
   * A round rewinds for its own changes itself, as a snapshot does not tell which it has seen. The
   * earliest changes are arrays, since a join would walk them all for each of hundreds of lanes.
   */
  static final String WITH =
      """
      with clock as materialized (select millis, floor(millis)::bigint as now from (select %s as millis offset 0) reading),
      changes as materialized (
        select lane, due_at, turn from (%s) unseen where xid is distinct from pg_current_xact_id_if_assigned()),
      earliest as materialized (
        select array_agg(lane) as lanes, array_agg(due_at) as due_ats, array_agg(turn) as turns
        from (select distinct on (lane) * from changes order by lane, due_at, turn) each_lane),
      gates as materialized (select ?::text[] as ways, ?::bigint[] as times, ?::bigint as otherwise),
      in_hand as materialized (select unnest(?::bigint[]) as id),
      start as materialized (
        select lane, destination, most, place, wanted.due_at as scanned_to,
               coalesce(late.due_at, wanted.due_at) as due_at, coalesce(late.turn, wanted.turn) as turn
        from unnest(?::int[], ?::bigint[], ?::bigint[], ?::int[], ?::int[])
             with ordinality wanted (lane, due_at, turn, destination, most, place)
        left join lateral (
          select due_ats[i] as due_at, turns[i] as turn
          from (select *, array_position(lanes, wanted.lane) as i from earliest offset 0) found
          where (due_ats[i], turns[i]) < (wanted.due_at, wanted.turn)) late on true)
      """
          .formatted(ClockReading.SQL, Snapshots.unseen("timer_change"));

  /** Whether a timer is neither in hand nor due behind a gate. */
  static final String IS_FREE =
      """
      id not in (select id from in_hand)
      and (waits_for is null or due_at > (select now from clock)
           or due_at <= (select coalesce(times[array_position(ways, waits_for)], otherwise) from gates))
      """;

  /** The parameters of {@link #WITH}, followed by those of the rest of a statement. */
  @Nullable Object[] parametersAnd(Object... rest) {
    String[] ways = gates.byWay().keySet().toArray(String[]::new);
    List<@Nullable Object> all = new ArrayList<>();
    Collections.addAll(all, snapshot, snapshot);
    Collections.addAll(all, ways, Ids.of(List.of(ways), gates::of), gates.otherwise(), inHand);
    all.add(places.stream().mapToInt(Place::lane).toArray());
    all.add(Ids.of(places, place -> place.from().dueAt()));
    all.add(Ids.of(places, place -> place.from().turn()));
    all.add(places.stream().mapToInt(Place::destination).toArray());
    all.add(places.stream().mapToInt(Place::most).toArray());
    Collections.addAll(all, rest);
    return all.toArray();
  }
}
