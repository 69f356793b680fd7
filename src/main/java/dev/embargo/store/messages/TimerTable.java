package dev.embargo.store.messages;

import dev.embargo.config.VirtualHosts;
import dev.embargo.message.Addressing;
import dev.embargo.message.Ending;
import dev.embargo.message.Reason;
import dev.embargo.message.State;
import dev.embargo.store.Ids;
import dev.embargo.store.Tx;
import dev.embargo.store.intake.ReadProgressTable;
import dev.embargo.store.release.LaneDirectory;
import dev.embargo.store.release.Lanes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The statements that set, move and end timers. Lock a timer before moving or ending it. */
public final class TimerTable {
  /** A message to be released at {@code dueAt}. */
  public record NewTimer(MessageRow message, long dueAt, int size, boolean wasDue) {
    public NewTimer(MessageRow message, long dueAt) {
      this(message, dueAt, message.content().size(), false);
    }
  }

  /** Where a timer goes, with its message as that now is. */
  public record Move(
      MessageRow message, boolean sameDestination, long dueAt, long turn, int size) {}

  /** Whether a window of a scheduled message had closed, as of a moment. */
  public record Closed(long now, boolean any) {}

  /**
   * Each of some messages left by {@code at}, and no later than so long after it fell due.
   *
   * @param notBefore the time on record for those before them, so that records keep their order
   */
  public record Latest(long notBefore, long at, long lateMillis) {}

  private TimerTable() {}

  public static void insert(Tx tx, List<NewTimer> timers, LaneDirectory lanes) {
    Map<Integer, Long> earliest = new HashMap<>();
    tx.copy(
        "copy timer (id, due_at, ends_at, lane, destination, size, keyed, closing, was_due, tenant, turn, waits_for, vhost) from stdin binary",
        timers,
        (out, timer) -> {
          MessageRow message = timer.message();
          Addressing addressing = message.addressing();
          int destination = addressing.destination().number();
          int lane = lanes.of(addressing.vhost()).home(destination);
          earliest.merge(lane, timer.dueAt(), Math::min);
          out.row(13)
              .bigint(message.id())
              .bigint(timer.dueAt())
              .bigint(message.endsAt())
              .integer(lane)
              .integer(destination);
          out.integer(timer.size())
              .bool(addressing.key() != null)
              .bool(addressing.onClose() != null)
              .bool(timer.wasDue())
              .text(addressing.tenant())
              .bigint(message.id())
              .text(ReadProgressTable.wayOf(message))
              .text(addressing.vhost().stored());
        });
    earliest.forEach((lane, dueAt) -> tx.announce(new TimerSet(lane, dueAt)));
  }

  /**
   * Locks the timers of those messages that are still scheduled, waiting for a release that has
   * them in hand. All who wait lock in this order, so that they do not deadlock.
   */
  public static List<TimerRow> lock(Tx tx, long[] ids) {
    return ids.length == 0
        ? List.of()
        : tx.list(
            "select "
                + TimerRow.COLUMNS
                + " from timer where id = any(?) order by due_at, turn for update",
            TimerRow::read,
            ids);
  }

  /** Ends scheduled messages. One that expires keeps the broker's last words in its reason. */
  public static void end(Tx tx, long[] ids, Ending ending) {
    end(tx, ids, ending, null);
  }

  /** Records messages that have been published. */
  public static void deliver(Tx tx, long[] ids, Latest published) {
    end(tx, ids, Ending.DELIVERED, published);
  }

  private static void end(Tx tx, long[] ids, Ending ending, @Nullable Latest published) {
    if (ids.length > 0) {
      writeOutcomes(tx, ids, ending, published);
      tx.announce(new Ended(ending.state(), ids));
    }
  }

  /** Fails if these deliveries could not be recorded, and otherwise changes nothing. */
  public static void rehearseDelivery(Tx tx, long[] ids) {
    tx.update("savepoint rehearsal");
    writeOutcomes(tx, ids, Ending.DELIVERED, null);
    tx.update("rollback to rehearsal; release rehearsal");
  }

  private static void writeOutcomes(Tx tx, long[] ids, Ending ending, @Nullable Latest published) {
    State state = ending.state();
    boolean attempted = state == State.DELIVERED || state == State.FAILED;
    tx.update(
        """
        with ended as (
          delete from timer where id = any(?)
          returning *, least((select embargo_now()), greatest(?::bigint, least(?::bigint, due_at + ?::bigint))) as at)
        insert into outcome (id, ended_at, kept_from, attempts, state, vhost, tenant, may_have_left, code, reason)
        select id, at, case when ? then greatest(at, case when closing then ends_at end) end,
               attempts + ?, ?, vhost, tenant, ?,
               case when ? and lapses then ? else ?::text end,
               case when ? and lapses then ? else ?::text end || case when ? then coalesce(' ' || reason, '') else '' end
        from ended
        """,
        ids,
        published == null ? null : published.notBefore(),
        published == null ? null : published.at(),
        published == null ? null : published.lateMillis(),
        !state.needsAttention(),
        attempted ? 1 : 0,
        state.label(),
        ending.mayHaveLeft(),
        state == State.EXPIRED,
        Reason.MISSED.code(),
        ending.storedCode(),
        state == State.EXPIRED,
        Ending.LAPSED.reason(),
        ending.reason(),
        state == State.EXPIRED);
  }

  public static Closed anyClosed(Tx tx, long since, VirtualHosts hosts) {
    return tx.one(
        """
        select now, exists (select from timer where ends_at between ? and now and vhost = any(?::text[])
                            order by ends_at offset 0)
        from embargo_now() now
        """,
        row -> new Closed(row.getLong(1), row.getBoolean(2)),
        since,
        hosts.stored());
  }

  /**
   * Locks timers whose window has closed since {@code since}, but none that a release has in hand.
   */
  public static long[] lockClosed(Tx tx, long since, VirtualHosts hosts, int limit) {
    return tx.longs(
        """
        select id from timer where ends_at between ? and (select embargo_now()) and vhost = any(?::text[])
        order by ends_at limit ? for update skip locked
        """,
        since,
        hosts.stored(),
        limit);
  }

  /**
   * A message that keeps its destination keeps its lane, and so its place behind a rule. With a new
   * due time it no longer waits for a retry, and with a future one no longer counts as retrying.
   * With a later one it starts over, or it could pass those that are still on their way to that
   * lane.
   */
  public static void move(Tx tx, List<Move> moves, LaneDirectory lanes) {
    List<Addressing> targets = moves.stream().map(move -> move.message().addressing()).toList();
    announce(
        tx,
        """
        with moved as (
          update timer t
          set was_due = was_due or t.due_at <= embargo_now(), due_at = new.due_at, turn = new.turn,
              ends_at = nullif(new.ends_at, 9223372036854775807), size = new.size, lapses = false, lapses_at = null,
              lane = case when new.same_destination
                               and (new.due_at = t.due_at or new.due_at < t.due_at and lane - new.first_lane not in (?, ?))
                          then lane else new.home end,
              code = case when new.due_at = t.due_at or new.due_at <= embargo_now() then code end,
              reason = case when new.due_at = t.due_at or new.due_at <= embargo_now() then reason end,
              destination = new.destination
          from unnest(?::bigint[], ?::bigint[], ?::bigint[], ?::bigint[], ?::bigint[], ?::bigint[], ?::bigint[], ?::bigint[], ?::boolean[])
               new (id, due_at, turn, ends_at, destination, size, first_lane, home, same_destination)
          -- By address, so that no plan can walk the timers instead. The rows are locked, so they stay put.
          where t.ctid = (select ctid from timer where id = new.id)
          returning t.lane, t.due_at
        )
        """,
        Lanes.RETRYING,
        Lanes.PARKED,
        Ids.of(moves, move -> move.message().id()),
        Ids.of(moves, Move::dueAt),
        Ids.of(moves, Move::turn),
        Ids.of(moves, move -> move.message().window().end()),
        Ids.of(moves, move -> move.message().addressing().destination().number()),
        Ids.of(moves, Move::size),
        Ids.of(targets, target -> lanes.of(target.vhost()).first()),
        Ids.of(targets, target -> lanes.of(target.vhost()).home(target.destination().number())),
        moves.stream().map(Move::sameDestination).toArray(Boolean[]::new));
  }

  /** Runs a statement that moves timers, and wakes their lanes on commit. */
  public static void announce(Tx tx, String withMoved, @Nullable Object... parameters) {
    tx.list(
            withMoved + " select lane, min(due_at) from moved group by lane",
            row -> new TimerSet(row.getInt(1), row.getLong(2)),
            parameters)
        .forEach(tx::announce);
  }
}
