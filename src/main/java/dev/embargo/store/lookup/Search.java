package dev.embargo.store.lookup;

import dev.embargo.message.WaysIn;
import dev.embargo.store.Tx;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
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

  private static final int MOST_ROWS_PER_CALL = 50_000;
  private static final int MOST_ROWS_PER_STATEMENT = 8_192;
  private static final int MOST_IN_ONE_PAGE = 10_000;

  private Search() {}

  public static Page find(Tx tx, Filter filter, @Nullable Cursor from, int limit) {
    return find(tx, filter, from, limit, (at, rows) -> IndexWalk.best(filter, at, rows));
  }

  /** Scheduled messages, such that none on a later page is due before one on this. */
  public static Page findSoonestFirst(Tx tx, Filter filter, @Nullable Cursor from, int limit) {
    return findInOrder(
        tx, filter, from, limit, (at, rows) -> IndexWalk.byDueTime(filter, at, rows));
  }

  /**
   * Messages that ended before a moment, such that all on a later page ended later than those on
   * this. So a page goes on past the limit to the end of its last millisecond.
   */
  public static Page findFirstEnded(
      Tx tx, Filter filter, @Nullable Cursor from, int limit, long before) {
    Page page =
        findInOrder(
            tx, filter, from, limit, (at, rows) -> IndexWalk.byEnd(filter, at, rows, before, true));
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
            (at, rows) -> IndexWalk.byEnd(filter, at, rows, last.dueAt() + 1, true));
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
      BiFunction<@Nullable Cursor, Integer, IndexWalk> ordered) {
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
    IndexWalk given =
        new IndexWalk(
            "select '', '', 0, id from unnest(?::bigint[]) given (id)", "id", List.<Object>of(ids));
    return step(tx, filter, given).stream().filter(Step::matches).map(Step::id).toList();
  }

  private static Page find(
      Tx tx,
      Filter filter,
      @Nullable Cursor from,
      int limit,
      BiFunction<@Nullable Cursor, Integer, IndexWalk> walk) {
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

  private static List<Step> step(Tx tx, Filter filter, IndexWalk walk) {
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
            and (f.schedule is null or m.way_in = '%5$s' || f.schedule)
            and (f.closing_events or m.closes is null)
          offset 0)
        from (%3$s) walk (key, tenant, due_at, id) order by %4$s
        """
            .formatted(
                walk.message(), walk.candidate(), walk.sql(), walk.order(), WaysIn.SCHEDULE_PREFIX),
        row ->
            new Step(
                new Cursor(row.getString(1), row.getString(2), row.getLong(3), row.getLong(4)),
                row.getLong(5),
                row.getBoolean(6)),
        parameters.toArray());
  }
}
