package dev.embargo.control;

import dev.embargo.message.Scope;
import dev.embargo.store.Database;
import dev.embargo.store.Tx;
import dev.embargo.store.lookup.FailureIndex;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Groups failed, rejected and retrying messages by cause, with a bounded amount of work. */
@Singleton
public final class FailureGroups {
  /**
   * The messages with one code and offending field. Its state and cause are the filter that finds
   * them.
   *
   * @param state scheduled, for those that are being retried
   * @param more whether the counting stopped before the last
   * @param destinations the commonest of the {@code destinationCount} that were counted
   */
  public record FailureGroup(
      String state,
      String cause,
      String code,
      String reason,
      String advice,
      int count,
      boolean more,
      int destinationCount,
      List<FailureIndex.Share> destinations) {}

  /** The largest group first. It is complete unless there are too many causes to list. */
  public record FailureGroupList(List<FailureGroup> items, boolean complete) {}

  /** Causes of all tenants that are looked at, and those of the caller that are listed. */
  private static final int MOST_SEEN = 1_000;

  private static final int MOST_LISTED = 25;
  private static final int MOST_COUNTED = 10_000;
  private static final int MOST_COUNTED_IN_ALL = 40_000;
  private static final int LEAST_COUNTED = 100;

  private final Database database;

  FailureGroups(Database database) {
    this.database = database.forSearches();
  }

  public FailureGroupList list(Scope scope) {
    return database.transaction(tx -> list(tx, scope));
  }

  private static FailureGroupList list(Tx tx, Scope scope) {
    List<FailureGroup> groups = new ArrayList<>();
    boolean complete = true;
    for (FailureIndex.Place place : FailureIndex.Place.values()) {
      List<FailureIndex.Found> seen = FailureIndex.distinct(tx, place, scope, MOST_SEEN);
      List<FailureIndex.Found> own =
          seen.stream()
              .filter(found -> found.atLeast() > 0)
              .sorted(Comparator.comparingInt(FailureIndex.Found::atLeast).reversed())
              .toList();
      complete &= seen.size() < MOST_SEEN && own.size() <= MOST_LISTED;
      for (FailureIndex.Found found : own.subList(0, Math.min(own.size(), MOST_LISTED))) {
        int counted = groups.stream().mapToInt(FailureGroup::count).sum();
        int most = counted < MOST_COUNTED_IN_ALL ? MOST_COUNTED : LEAST_COUNTED;
        FailureIndex.group(tx, place, found.cause(), scope, most + 1)
            .ifPresent(group -> groups.add(describe(found.cause(), group, most)));
      }
    }
    groups.sort(Comparator.comparingInt(FailureGroup::count).reversed());
    return new FailureGroupList(groups, complete);
  }

  private static FailureGroup describe(long cause, FailureIndex.Group group, int most) {
    return new FailureGroup(
        group.state().label(),
        FailureIndex.encode(cause),
        group.code().code(),
        group.reason(),
        group.code().advice(group.state()),
        Math.min(group.count(), most),
        group.count() > most,
        group.destinationCount(),
        group.destinations());
  }
}
