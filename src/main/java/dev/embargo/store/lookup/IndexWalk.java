package dev.embargo.store.lookup;

import dev.embargo.message.Destination;
import dev.embargo.message.Fingerprint;
import dev.embargo.message.State;
import dev.embargo.message.WaysIn;
import dev.embargo.store.Ids;
import dev.embargo.store.messages.Position;
import dev.embargo.store.release.LaneDirectory;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A statement that walks one index for a {@link Search}. It gives the next (key, tenant, due_at,
 * id) in its order.
 *
 * @param message the column with the message's id, where the walk goes by another number
 * @param candidate a cheap condition on its further columns, which every match meets
 */
record IndexWalk(
    String sql, String order, List<Object> parameters, String message, String candidate) {
  /** Past every other character, so that it ends the range of a prefix. */
  static final String LAST_CHARACTER = Character.toString(Character.MAX_CODE_POINT);

  private static final String NEWEST_FIRST = "id desc";
  private static final String SOONEST_FIRST = "due_at, id";

  /** The prefix is no parameter, since the planner must see that the partial index fits. */
  private static final String BY_SCHEDULE =
      """
      select '', '', 0, id from scheduled_message
      where way_in like '%1$s%%' and way_in collate "C" >= '%1$s' || ?
        and (way_in collate "C", id) < ('%1$s' || ?, ?)
      order by way_in collate "C" desc, id desc limit ?\
      """
          .formatted(WaysIn.SCHEDULE_PREFIX);

  IndexWalk(String sql, String order, List<Object> parameters) {
    this(sql, order, parameters, "id", "true");
  }

  static IndexWalk best(Filter filter, @Nullable Cursor at, int rows) {
    long below = at == null ? Long.MAX_VALUE : at.id();
    State state = filter.state();
    if (filter.messageId() != null) {
      // "id + 0" keeps the planner from walking the primary key for its order.
      return new IndexWalk(
          "select '', '', 0, id from scheduled_message where fingerprint_high between ? and ? and id + 0 < ? order by id + 0 desc limit ?",
          NEWEST_FIRST,
          List.of(
              Fingerprint.leastHigh(filter.messageId()),
              Fingerprint.greatestHigh(filter.messageId()),
              below,
              rows));
    }
    if (filter.key() != null) {
      return byKey(filter.key(), filter.key(), filter, at, rows);
    }
    if (filter.correlationId() != null) {
      return new IndexWalk(
          """
          select '', '', 0, id from scheduled_message where correlation_id >= ? and (correlation_id, id) < (?, ?)
          order by correlation_id desc, id desc limit ?\
          """,
          NEWEST_FIRST,
          List.of(filter.correlationId(), filter.correlationId(), below, rows));
    }
    if (filter.schedule() != null) {
      return new IndexWalk(
          BY_SCHEDULE, NEWEST_FIRST, List.of(filter.schedule(), filter.schedule(), below, rows));
    }
    if (filter.search() != null) {
      return byAnyName(filter.search(), below, rows);
    }
    if (filter.cause() != null) {
      return byCause(filter.cause(), filter, at, rows);
    }
    if (filter.keyPrefix() != null) {
      return byKey(filter.keyPrefix(), filter.keyPrefix() + LAST_CHARACTER, filter, at, rows);
    }
    if (state == State.SCHEDULED) {
      return byDueTime(filter, at, rows);
    }
    if (filter.endedAfter() != null || filter.endedBefore() != null) {
      return byEnd(filter, at, rows, Long.MAX_VALUE, false);
    }
    if (state == State.DELIVERED) {
      return new IndexWalk(
          "select '', '', 0, id from outcome where id < ? order by id desc limit ?",
          NEWEST_FIRST,
          List.of(below, rows));
    }
    if (state != null) {
      return new IndexWalk(
          """
          select '', '', 0, id from outcome where state <> 'delivered' and state >= ? and (state, id) < (?, ?)
          order by state desc, id desc limit ?\
          """,
          NEWEST_FIRST,
          List.of(state.label(), state.label(), below, rows));
    }
    return new IndexWalk(
        "select '', '', 0, id from scheduled_message where id < ? order by id desc limit ?",
        NEWEST_FIRST,
        List.of(below, rows));
  }

  private static IndexWalk byAnyName(String name, long below, int rows) {
    return new IndexWalk(
        """
        select '', '', 0, id from (
          select ?::bigint
          union select id from scheduled_message where fingerprint_high between ? and ?
          union select id from scheduled_message where key = ?
          union (select id from scheduled_message where correlation_id >= ? and (correlation_id, id) < (?, ?)
                 order by correlation_id desc, id desc limit ?)
        ) named (id) where id + 0 < ? order by id + 0 desc limit ?\
        """,
        NEWEST_FIRST,
        List.of(
            Ids.isId(name) ? Ids.parse(name) : Long.MAX_VALUE,
            Fingerprint.leastHigh(name),
            Fingerprint.greatestHigh(name),
            name,
            name,
            name,
            below,
            rows,
            below,
            rows));
  }

  /** A tenant's walk stays within that tenant, whatever its cursor says. */
  private static IndexWalk byCause(long cause, Filter filter, @Nullable Cursor at, int rows) {
    String tenant = filter.tenant();
    String from = tenant != null ? tenant : at != null ? at.tenant() : LAST_CHARACTER;
    List<Object> each =
        List.of(
            cause,
            FailureIndex.least(tenant),
            from,
            at == null ? Long.MAX_VALUE : at.id(),
            filter.hosts(),
            rows);
    String in =
        """
        (select tenant, id from %s and %s = ? and tenant >= ? and (tenant, id) < (?, ?) and starts_with(vhost, ?)
         order by tenant desc, id desc limit ?)\
        """;
    return new IndexWalk(
        "select '', tenant, 0, id from (%s union all %s) caused order by tenant desc, id desc limit ?"
            .formatted(
                in.formatted(FailureIndex.Place.ENDED.rows, FailureIndex.Place.ENDED.cause),
                in.formatted(FailureIndex.Place.RETRYING.rows, FailureIndex.Place.RETRYING.cause)),
        "tenant desc, id desc",
        Stream.of(each, each, List.<Object>of(rows)).flatMap(List::stream).toList());
  }

  /**
   * Backwards, so that a key's latest message comes first. A cursor never names another tenant's or
   * host's key.
   */
  private static IndexWalk byKey(
      String least, String greatest, Filter filter, @Nullable Cursor at, int rows) {
    String tenant = filter.tenant();
    Cursor below =
        at == null
            ? new Cursor(greatest, tenant == null ? LAST_CHARACTER : tenant, 0, Long.MAX_VALUE)
            : at;
    return new IndexWalk(
        """
        select key, tenant, 0, id from scheduled_message
        where key >= ? and (key, tenant, id) < (?, ?, ?) and (? or tenant = ?) and starts_with(vhost, ?)
        order by key desc, tenant desc, id desc limit ?\
        """,
        "key desc, tenant desc, id desc",
        List.of(
            least,
            below.key(),
            below.tenant(),
            below.id(),
            tenant == null,
            Objects.requireNonNullElse(tenant, ""),
            filter.hosts(),
            rows));
  }

  /** Through the two indexes that together hold every outcome by when it ended. */
  static IndexWalk byEnd(
      Filter filter, @Nullable Cursor at, int rows, long before, boolean forwards) {
    long low = Objects.requireNonNullElse(filter.endedAfter(), Long.MIN_VALUE);
    long high = Math.min(before, Objects.requireNonNullElse(filter.endedBefore(), Long.MAX_VALUE));
    Cursor from =
        at != null
            ? at
            : forwards ? new Cursor("", "", low, Long.MAX_VALUE) : new Cursor("", "", high, 0);
    List<Object> each = List.of(from.dueAt(), from.id(), forwards ? high : low, rows);
    return new IndexWalk(
        """
        select '', '', at, id from (
          (select kept_from as at, id from outcome where (kept_from, id) %1$s (?, ?) and ? %1$s kept_from
           and kept_from - ended_at = 0 order by kept_from %2$s, id %2$s limit ?)
          union all
          (select ended_at, id from outcome where (ended_at, id) %1$s (?, ?) and ? %1$s ended_at
           and kept_from is distinct from ended_at order by ended_at %2$s, id %2$s limit ?)
        ) ended order by at %2$s, id %2$s limit ?\
        """
            .formatted(forwards ? ">" : "<", forwards ? "asc" : "desc"),
        forwards ? SOONEST_FIRST : "due_at desc, id desc",
        Stream.of(each, each, List.<Object>of(rows)).flatMap(List::stream).toList());
  }

  static IndexWalk byDueTime(Filter filter, @Nullable Cursor at, int rows) {
    Position after =
        at != null
            ? new Position(at.dueAt(), at.id())
            : filter.dueAfter() != null
                ? new Position(filter.dueAfter(), Long.MAX_VALUE)
                : Position.FIRST;
    // A timer's destination tells most other routing keys apart without a look at the message.
    int bits = filter.routingKey() == null ? 0 : Destination.ROUTING_KEY_BITS;
    int wanted =
        new Destination("", Objects.requireNonNullElse(filter.routingKey(), "")).number() & bits;
    return new IndexWalk(
        """
        select '', '', due_at, turn, id as message, destination & bits = wanted as candidate
        from (select ?::int, ?::int) sought (bits, wanted), lane_count,
        lateral (select lane from (%s) every (lane)
                 where bits = 0 or lane >= 1000 or lane & 255 >= lanes or lane & 255 = wanted %% lanes offset 0) searched,
        lateral (select due_at, turn, id, destination from timer
                 where lane = searched.lane and (due_at, turn) > (?, ?) and due_at < ?
                 order by due_at, turn limit ?) waiting
        order by due_at, turn limit ?\
        """
            .formatted(LaneDirectory.ALL),
        SOONEST_FIRST,
        List.of(
            bits,
            wanted,
            after.dueAt(),
            after.turn(),
            Objects.requireNonNullElse(filter.dueBefore(), Long.MAX_VALUE),
            rows,
            rows),
        "message",
        "candidate");
  }
}
