package dev.embargo.control;

import dev.embargo.message.Scope;
import dev.embargo.message.State;
import dev.embargo.store.Database;
import dev.embargo.store.lookup.Counts;
import dev.embargo.store.lookup.Filter;
import dev.embargo.store.lookup.Search;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.Set;

/** Counts the messages that match a filter, with a bounded amount of work. */
@Singleton
public final class Totals {
  /** With {@code more}, the counting stopped before the end. */
  public record Total(long count, boolean more) {}

  private static final int MOST_COUNTED = 10_000;
  private static final Set<String> KNOWN_TO_THE_COUNTS = Set.of("state", "vhost", "tenant");

  private final Database database;
  private final Counts counts;

  Totals(Database database, Counts counts) {
    this.database = database.forSearches();
    this.counts = counts;
  }

  /** {@code given} names the fields that the filter was made from. */
  public Total of(Filter filter, Set<String> given) {
    if (!KNOWN_TO_THE_COUNTS.containsAll(given)) {
      Search.Page page = database.transaction(tx -> Search.find(tx, filter, null, MOST_COUNTED));
      return new Total(page.ids().size(), page.next() != null);
    }
    Map<State, Long> byState =
        database.transaction(tx -> counts.byState(tx, new Scope(filter.hosts(), filter.tenant())));
    return new Total(
        filter.state() == null
            ? byState.values().stream().mapToLong(Long::longValue).sum()
            : byState.getOrDefault(filter.state(), 0L),
        false);
  }
}
