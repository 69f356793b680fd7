package dev.embargo.store;

import dev.embargo.message.Destination;
import dev.embargo.message.Fingerprint;
import dev.embargo.message.State;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the ids that match a filter. It walks the best index for the filter and checks the other
 * fields row by row. One call looks at a bounded number of rows, so none scans the store.
 */
public final class Search {
  /** Matching ids, and where to go on; null at the end. A page may be short before the end. */
  public record Page(List<Long> ids, @Nullable Cursor next) {}

  private record Step(Cursor at, long id, boolean matches) {}

  /**
   * A statement that gives the next (key, tenant, due_at, id) in its order, and that order.
   *
   * @param message the column with the message's id, where the walk goes by another number
   * @param candidate a cheap condition on its further columns, which every match meets
   */
  private record Walk(
      String sql, String order, List<Object> parameters, String message, String candidate) {
    Walk(String sql, String order, List<Object> parameters) {
      this(sql, order, parameters, "id", "true");
    }
  }

  private static final int MOST_ROWS_PER_CALL = 50_000;
  private static final int MOST_ROWS_PER_STATEMENT = 8_192;
  private static final String NEWEST_FIRST = "id desc";
  private static final String SOONEST_FIRST = "due_at, id";
  private static final int MOST_IN_ONE_PAGE = 10_000;

  /** Past every other character, so that it ends the range of a prefix. */
  static final String LAST_CHARACTER = Character.toString(Character.MAX_CODE_POINT);

  private static final String CHECK =
      """
      select walk.key, walk.tenant, walk.due_at, walk.id, walk.%1$s, %2$s and exists (
        select from message_record m, (
          select ?::text, ?::text, ?::text, ?::text, ?::text, ?::text, ?::text, ?::text, ?::text, ?::text, ?::text,
                 ?::bigint, ?::bigint, ?::text, ?::bigint, ?::boolean, ?::bigint, ?::bigint, ?::text
        ) f (hosts, state, exchange, routing_key, message_id, correlation_id, key, key_prefix, tenant, type, app_id,
             due_after, due_before, search, cause, closing_events, ended_after, ended_before, schedule)
        where m.id = walk.%1$s
          and starts_with(m.vhost, f.hosts)
          and (f.state is null or m.state = f.state)
          and (f.exchange is null or m.exchange = f.exchange)
          and (f.routing_key is null or m.routing_key = f.routing_key)
          and (f.message_id is null or m.message_id = f.message_id)
          and (f.correlation_id is null or coalesce(m.correlation_id = f.correlation_id, false))
          and (f.key is null or coalesce(m.key = f.key, false))
          and (f.key_prefix is null or starts_with(m.key, f.key_prefix))
          and (f.tenant is null or m.tenant = f.tenant)
          and (f.type is null or m.type = f.type)
          and (f.app_id is null or m.app_id = f.app_id)
          and (f.due_after is null or coalesce(m.due_at, m.starts_at) > f.due_after)
          and (f.due_before is null or coalesce(m.due_at, m.starts_at) < f.due_before)
          and (f.search is null or f.search in (m.id::text, m.key, m.message_id, m.correlation_id))
          and (f.cause is null or embargo_cause(m.code, m.field) = f.cause)
          and (f.ended_after is null or coalesce(m.ended_at > f.ended_after, false))
          and (f.ended_before is null or coalesce(m.ended_at < f.ended_before, false))
          and (f.schedule is null or m.way_in = 'schedule ' || f.schedule)
          and (f.closing_events or m.closes is null)
        offset 0)
      from (%3$s) walk (key, tenant, due_at, id) order by %4$s
      """;

  private Search() {}

  public static Page find(Tx tx, Filter filter, @Nullable Cursor from, int limit) {
    return find(tx, filter, from, limit, (at, rows) -> walk(filter, at, rows));
  }

  /** Scheduled messages, such that none on a later page is due before one on this. */
  public static Page findSoonestFirst(Tx tx, Filter filter, @Nullable Cursor from, int limit) {
    return findInOrder(tx, filter, from, limit, (at, rows) -> byDueTime(filter, at, rows));
  }

  /**
   * Messages that ended before a moment, such that all on a later page ended later than those on
   * this. So a page goes on past the limit to the end of its last millisecond.
   */
  public static Page findFirstEnded(
      Tx tx, Filter filter, @Nullable Cursor from, int limit, long before) {
    Page page =
        findInOrder(tx, filter, from, limit, (at, rows) -> byEnd(filter, at, rows, before, true));
    Cursor last = page.next();
    if (last == null) {
      return page;
    }
    Page rest =
        find(
            tx,
            filter,
            last,
            MOST_ROWS_PER_CALL,
            (at, rows) -> byEnd(filter, at, rows, last.dueAt() + 1, true));
    return new Page(
        Stream.concat(page.ids().stream(), rest.ids().stream()).toList(),
        rest.next() == null ? new Cursor("", "", last.dueAt(), Long.MAX_VALUE) : rest.next());
  }

  /**
   * Few enough come as one page by the best index; more than that takes the walk that has the
   * order.
   */
  private static Page findInOrder(
      Tx tx,
      Filter filter,
      @Nullable Cursor from,
      int limit,
      BiFunction<@Nullable Cursor, Integer, Walk> ordered) {
    if (from == null && filter.namesMessages()) {
      Page all = find(tx, filter, null, MOST_IN_ONE_PAGE);
      if (all.next() == null) {
        return all;
      }
    }
    return find(tx, filter, from, limit, ordered);
  }

  /** Those of these messages that match, in the order of their ids. */
  public static List<Long> matching(Tx tx, Filter filter, long[] ids) {
    Walk given =
        new Walk(
            "select '', '', 0, id from unnest(?::bigint[]) given (id)", "id", List.<Object>of(ids));
    return step(tx, filter, given).stream().filter(Step::matches).map(Step::id).toList();
  }

  private static Page find(
      Tx tx,
      Filter filter,
      @Nullable Cursor from,
      int limit,
      BiFunction<@Nullable Cursor, Integer, Walk> walk) {
    List<Long> ids = new ArrayList<>();
    Cursor at = from;
    int rows = limit + 1;
    for (int looked = 0;
        looked < MOST_ROWS_PER_CALL;
        looked += rows, rows = Math.min(rows * 4, MOST_ROWS_PER_STATEMENT)) {
      List<Step> steps = step(tx, filter, walk.apply(at, rows));
      for (Step step : steps) {
        if (step.matches() && ids.size() == limit) {
          return new Page(ids, at);
        }
        if (step.matches()) {
          ids.add(step.id());
        }
        at = step.at();
      }
      if (steps.size() < rows) {
        return new Page(ids, null);
      }
    }
    return new Page(ids, at);
  }

  private static List<Step> step(Tx tx, Filter filter, Walk walk) {
    List<@Nullable Object> parameters = new ArrayList<>();
    Collections.addAll(
        parameters,
        filter.hosts(),
        filter.state() == null ? null : filter.state().label(),
        filter.exchange(),
        filter.routingKey(),
        filter.messageId(),
        filter.correlationId(),
        filter.key(),
        filter.keyPrefix(),
        filter.tenant(),
        filter.type(),
        filter.appId(),
        filter.dueAfter(),
        filter.dueBefore(),
        filter.search(),
        filter.cause(),
        filter.closingEvents(),
        filter.endedAfter(),
        filter.endedBefore(),
        filter.schedule());
    parameters.addAll(walk.parameters());
    return tx.list(
        CHECK.formatted(walk.message(), walk.candidate(), walk.sql(), walk.order()),
        row ->
            new Step(
                new Cursor(row.getString(1), row.getString(2), row.getLong(3), row.getLong(4)),
                row.getLong(5),
                row.getBoolean(6)),
        parameters.toArray());
  }

  private static Walk walk(Filter filter, @Nullable Cursor at, int rows) {
    long below = at == null ? Long.MAX_VALUE : at.id();
    State state = filter.state();
    if (filter.messageId() != null) {
      // "id + 0" keeps the planner from walking the primary key for its order.
      return new Walk(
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
      return new Walk(
          """
          select '', '', 0, id from scheduled_message where correlation_id >= ? and (correlation_id, id) < (?, ?)
          order by correlation_id desc, id desc limit ?""",
          NEWEST_FIRST,
          List.of(filter.correlationId(), filter.correlationId(), below, rows));
    }
    if (filter.schedule() != null) {
      return new Walk(
          """
          select '', '', 0, id from scheduled_message
          where way_in like 'schedule %' and way_in collate "C" >= 'schedule ' || ?
            and (way_in collate "C", id) < ('schedule ' || ?, ?)
          order by way_in collate "C" desc, id desc limit ?""",
          NEWEST_FIRST, List.of(filter.schedule(), filter.schedule(), below, rows));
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
      return new Walk(
          "select '', '', 0, id from outcome where id < ? order by id desc limit ?",
          NEWEST_FIRST,
          List.of(below, rows));
    }
    if (state != null) {
      return new Walk(
          """
          select '', '', 0, id from outcome where state <> 'delivered' and state >= ? and (state, id) < (?, ?)
          order by state desc, id desc limit ?""",
          NEWEST_FIRST,
          List.of(state.label(), state.label(), below, rows));
    }
    return new Walk(
        "select '', '', 0, id from scheduled_message where id < ? order by id desc limit ?",
        NEWEST_FIRST,
        List.of(below, rows));
  }

  private static Walk byAnyName(String name, long below, int rows) {
    return new Walk(
        """
        select '', '', 0, id from (
          select ?::bigint
          union select id from scheduled_message where fingerprint_high between ? and ?
          union select id from scheduled_message where key = ?
          union (select id from scheduled_message where correlation_id >= ? and (correlation_id, id) < (?, ?)
                 order by correlation_id desc, id desc limit ?)
        ) named (id) where id + 0 < ? order by id + 0 desc limit ?""",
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
  private static Walk byCause(long cause, Filter filter, @Nullable Cursor at, int rows) {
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
         order by tenant desc, id desc limit ?)""";
    return new Walk(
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
  private static Walk byKey(
      String least, String greatest, Filter filter, @Nullable Cursor at, int rows) {
    String tenant = filter.tenant();
    Cursor below =
        at == null
            ? new Cursor(greatest, tenant == null ? LAST_CHARACTER : tenant, 0, Long.MAX_VALUE)
            : at;
    return new Walk(
        """
        select key, tenant, 0, id from scheduled_message
        where key >= ? and (key, tenant, id) < (?, ?, ?) and (? or tenant = ?) and starts_with(vhost, ?)
        order by key desc, tenant desc, id desc limit ?""",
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
  private static Walk byEnd(
      Filter filter, @Nullable Cursor at, int rows, long before, boolean forwards) {
    long low = Objects.requireNonNullElse(filter.endedAfter(), Long.MIN_VALUE);
    long high = Math.min(before, Objects.requireNonNullElse(filter.endedBefore(), Long.MAX_VALUE));
    Cursor from =
        at != null
            ? at
            : forwards ? new Cursor("", "", low, Long.MAX_VALUE) : new Cursor("", "", high, 0);
    List<Object> each = List.of(from.dueAt(), from.id(), forwards ? high : low, rows);
    return new Walk(
        """
        select '', '', at, id from (
          (select kept_from as at, id from outcome where (kept_from, id) %1$s (?, ?) and ? %1$s kept_from
           and kept_from - ended_at = 0 order by kept_from %2$s, id %2$s limit ?)
          union all
          (select ended_at, id from outcome where (ended_at, id) %1$s (?, ?) and ? %1$s ended_at
           and kept_from is distinct from ended_at order by ended_at %2$s, id %2$s limit ?)
        ) ended order by at %2$s, id %2$s limit ?"""
            .formatted(forwards ? ">" : "<", forwards ? "asc" : "desc"),
        forwards ? SOONEST_FIRST : "due_at desc, id desc",
        Stream.of(each, each, List.<Object>of(rows)).flatMap(List::stream).toList());
  }

  private static Walk byDueTime(Filter filter, @Nullable Cursor at, int rows) {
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
    return new Walk(
        """
        select '', '', due_at, turn, id as message, destination & bits = wanted as candidate
        from (select ?::int, ?::int) sought (bits, wanted), lane_count,
        lateral (select lane from (%s) every (lane)
                 where bits = 0 or lane >= 1000 or lane & 255 >= lanes or lane & 255 = wanted %% lanes offset 0) searched,
        lateral (select due_at, turn, id, destination from timer
                 where lane = searched.lane and (due_at, turn) > (?, ?) and due_at < ?
                 order by due_at, turn limit ?) waiting
        order by due_at, turn limit ?"""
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
