package dev.embargo.control;

import dev.embargo.message.Destination;
import dev.embargo.store.Causes;
import dev.embargo.store.Database;
import dev.embargo.store.Tx;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Groups failed, rejected and retrying messages by cause, with a bounded amount of work. */
@Singleton
public final class Troubles {
  /**
   * The messages with one reason. Its state and cause are the filter that finds them.
   *
   * @param state scheduled, for those that are being retried
   * @param more whether the counting stopped before the last
   * @param destinations those of a few of the messages
   */
  public record Trouble(
      String state,
      String cause,
      String reason,
      String advice,
      int count,
      boolean more,
      List<Destination> destinations) {}

  /** The largest group first. It is complete unless there are too many causes to list. */
  public record TroubleList(List<Trouble> items, boolean complete) {}

  /** Causes of all tenants that are looked at, and those of the caller that are listed. */
  private static final int MOST_SEEN = 1_000;

  private static final int MOST_LISTED = 25;
  private static final int MOST_COUNTED = 10_000;
  private static final int MOST_COUNTED_IN_ALL = 40_000;
  private static final int LEAST_COUNTED = 100;
  private static final int MOST_DESTINATIONS = 5;

  private final Database database;

  Troubles(Database database) {
    this.database = database;
  }

  /** For one tenant, or with null for all. */
  public TroubleList list(@Nullable String tenant) {
    return database.transaction(tx -> list(tx, tenant));
  }

  private static TroubleList list(Tx tx, @Nullable String tenant) {
    List<Trouble> troubles = new ArrayList<>();
    boolean complete = true;
    for (Causes.Place place : Causes.Place.values()) {
      List<Causes.Found> seen = Causes.distinct(tx, place, tenant, MOST_SEEN);
      List<Causes.Found> own =
          seen.stream()
              .filter(found -> found.atLeast() > 0)
              .sorted(Comparator.comparing(Causes.Found::atLeast).reversed())
              .toList();
      complete &= seen.size() < MOST_SEEN && own.size() <= MOST_LISTED;
      for (Causes.Found found : own.subList(0, Math.min(own.size(), MOST_LISTED))) {
        int counted = troubles.stream().mapToInt(Trouble::count).sum();
        int most = counted < MOST_COUNTED_IN_ALL ? MOST_COUNTED : LEAST_COUNTED;
        Causes.group(tx, place, found.cause(), tenant, most + 1)
            .ifPresent(group -> troubles.add(describe(found.cause(), group, most)));
      }
    }
    troubles.sort(Comparator.comparing(Trouble::count).reversed());
    return new TroubleList(troubles, complete);
  }

  private static Trouble describe(long cause, Causes.Group group, int most) {
    return new Trouble(
        group.state().label(),
        Causes.encode(cause),
        group.reason(),
        Advice.on(group.state(), group.reason()),
        Math.min(group.count(), most),
        group.count() > most,
        group.destinations().stream().limit(MOST_DESTINATIONS).toList());
  }
}
