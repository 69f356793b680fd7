package dev.embargo.store.release;

import dev.embargo.message.Addressing;
import dev.embargo.message.Destination;
import dev.embargo.message.VirtualHost;
import dev.embargo.message.Window;
import dev.embargo.store.Ids;
import dev.embargo.store.Tx;
import dev.embargo.store.messages.Closable;
import dev.embargo.store.messages.TimerRow;
import dev.embargo.store.messages.TimerTable;
import dev.embargo.store.sealing.Keyring;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The statements with which a round locks timers. None waits for a lock: a round that has published
 * must not lose a deadlock, or it would publish again.
 */
public final class ClaimTable {
  /**
   * A claim with what is needed to publish it, so that this takes no further round trip.
   *
   * @param message null if it is damaged, or larger than {@link #MOST_BYTES}
   * @param closable null unless it needs a closing event and has none
   * @param firstId for that, the first of the ids that are reserved for the whole claim
   */
  public record Found(
      Claim claim, @Nullable Outgoing message, @Nullable Closable closable, long firstId) {}

  /** A claim ends with the message that takes it to this size. */
  public static final int MOST_BYTES = 1 << 20;

  /**
   * The lock is taken on the very version of the row that was read. An edit changes the timer with
   * the message, so what is published is never older than what is locked. A closing event is left
   * alone while another round has its message, since that round may yet withdraw it.
   */
  private static final String CLAIM =
      ScanQuery.WITH
          + """
          select %1$s, lane, revision, accepted_at, mine.locked is not null,
                 refusing.probed, supersedes, exchange, routing_key, starts_at, window_end, envelope, body,
                 closable, case when closable is not null then (select nextval('message_id_block')) end, sealed_with, queue
          from (
            select found.*, place,
                   sum(size) over (order by place, found.due_at, found.turn rows unbounded preceding) - size as bytes
            from start, lateral (
              select ctid as address, xmin as version, lane, keyed, closing, %1$s from timer
              where %%s and (due_at, turn) >= (start.due_at, start.turn)
                and due_at <= (select now from clock) and %2$s
              order by due_at, turn limit start.most) found
          ) due
          cross join lateral (
            select m.vhost, revision, accepted_at, exchange, routing_key, starts_at, m.ends_at as window_end, closes, envelope, sealed_with, queue,
                   case when size <= %3$d then body end as body,
                   keyed and exists (select from closing_event
                                     where key = m.key and tenant = m.tenant and vhost = m.vhost and message_id <> m.id offset 0) as supersedes,
                   case when closing and not exists (select from closing_event where message_id = m.id offset 0)
                        then array[source, tenant, key, on_close, message_id, correlation_id, scheduled_by, m.vhost]
                   end as closable
            from scheduled_message m where m.id = due.id offset 0
          ) message
          left join lateral (
            select true as locked from timer
            where ctid = address and xmin = version
              and (closes is null or not exists (
                select from timer closed where closed.id = closes
                  and not exists (select from timer where id = closed.id for update skip locked) offset 0))
            for update skip locked
          ) mine on true
          left join lateral (
            select coalesce((due_at, turn) <= (through_due_at, through_turn), false) as probed
            from refusing_destination
            where routing_key = message.routing_key and exchange = message.exchange and vhost = message.vhost
              and (select exists (select from refusing_destination)) offset 0
          ) refusing on true
          where bytes < %3$d
          order by place, due_at, turn
          """
              .formatted(TimerRow.COLUMNS, ScanQuery.IS_FREE, MOST_BYTES);

  private static final String BY_LANE = CLAIM.formatted("lane = start.lane");
  private static final String BY_DESTINATION =
      CLAIM.formatted(
          "embargo_line(lane, destination) = embargo_line(start.lane, start.destination)");

  private ClaimTable() {}

  /** The first due timers from each place, in order. */
  public static List<Found> claim(Tx tx, ScanQuery query) {
    return tx.list(BY_LANE, row -> read(row, tx.keys), query.parametersAnd());
  }

  /** The same, but from each place only those of its destination. */
  public static List<Found> claimByDestination(Tx tx, ScanQuery query) {
    return tx.list(BY_DESTINATION, row -> read(row, tx.keys), query.parametersAnd());
  }

  private static Found read(ResultSet row, Keyring keys) throws SQLException {
    TimerRow timer = TimerRow.read(row);
    int at = TimerRow.WIDTH;
    boolean probed = row.getBoolean(at + 5);
    Claim.Standing standing =
        row.wasNull()
            ? Claim.Standing.TAKING
            : probed ? Claim.Standing.PROBED : Claim.Standing.REFUSING;
    int sealedWith = row.getInt("sealed_with");
    // It is left to a replica that has its key, as if that one had it in hand.
    boolean canOpen = keys.canOpen(sealedWith);
    Claim claim =
        new Claim(
            timer,
            row.getInt(at + 1),
            new Destination(row.getString(at + 7), row.getString(at + 8)),
            row.getInt(at + 2),
            row.getLong(at + 3),
            row.getBoolean(at + 4) && canOpen,
            standing,
            row.getBoolean(at + 6));
    Window window = Window.of(row.getLong(at + 9), Tx.longOrNull(row, at + 10));
    byte[] body = row.getBytes(at + 12);
    Array closable = row.getArray(at + 13);
    return new Found(
        claim,
        body == null || !canOpen
            ? null
            : new Outgoing(
                    timer.id(),
                    window.start(),
                    window.end(),
                    claim.destination(),
                    row.getString("queue"),
                    row.getBytes(at + 11),
                    body)
                .opened(keys.withId(sealedWith)),
        closable == null ? null : closable(claim, window, (String[]) closable.getArray()),
        row.getLong(at + 14));
  }

  private static Closable closable(Claim claim, Window window, String[] texts) {
    Addressing addressing =
        new Addressing(
            VirtualHost.ofStored(texts[7]),
            texts[0],
            texts[1],
            texts[2],
            null,
            texts[3],
            claim.destination());
    return new Closable(claim.id(), addressing, window, texts[4], texts[5], texts[6]);
  }

  /** Of these timers, those that exist but could not be locked. */
  public static long[] lockOrList(Tx tx, long[] ids) {
    return tx.longs(
        """
        select id from timer seen where id = any(?)
          and not exists (select from timer where id = seen.id for update skip locked)
        """,
        ids);
  }

  /**
   * Locks the timers of earlier claims, unless they have ended or been edited or tried since. This
   * waits, so it is not for a round.
   */
  public static long[] lockUnchanged(Tx tx, List<Claim> claims) {
    long[] ids = Ids.of(claims, Claim::id);
    TimerTable.lock(tx, ids);
    return tx.longs(
        """
        select id from unnest(?::bigint[], ?::int[], ?::int[]) claimed (id, revision, attempts)
        where attempts = (select attempts from timer where id = claimed.id)
          and revision = (select revision from scheduled_message where id = claimed.id)
        """,
        ids,
        claims.stream().mapToInt(Claim::revision).toArray(),
        claims.stream().mapToInt(claim -> claim.timer().attempts()).toArray());
  }
}
