package dev.embargo.control;

import dev.embargo.lifecycle.Cancelling;
import dev.embargo.lifecycle.Changed;
import dev.embargo.lifecycle.MessageLocks;
import dev.embargo.lifecycle.Moving;
import dev.embargo.message.Caller;
import dev.embargo.message.Refusal;
import dev.embargo.message.State;
import dev.embargo.message.StatedWindow;
import dev.embargo.message.Window;
import dev.embargo.parsing.WaysIn;
import dev.embargo.store.ClockReading;
import dev.embargo.store.Cursor;
import dev.embargo.store.Database;
import dev.embargo.store.Filter;
import dev.embargo.store.Ids;
import dev.embargo.store.Search;
import dev.embargo.store.Tx;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Acts on everything that matches a filter, in short transactions of a bounded size. One call works
 * for a bounded time and says where to go on. Running an action again changes nothing twice.
 */
@Singleton
public final class BulkActions {
  /**
   * What to act on.
   *
   * @param cursor the {@code next} of the previous call, if this one goes on from it
   * @param patience how long this call may work
   */
  public record Selection(
      Map<String, ?> filter, boolean dryRun, @Nullable String cursor, Duration patience) {}

  /**
   * What one call did.
   *
   * @param refused how many messages were left as they are, by reason
   * @param next null when the whole selection is through
   */
  public record Report(
      long matched, long changed, Map<String, Long> refused, @Nullable String next) {}

  private record Step(int matched, int changed, Collection<Refusal> refused) {
    static Step of(Changed changed) {
      return new Step(
          changed.count() + changed.refused().size(), changed.count(), changed.refused());
    }
  }

  /** One of the ways of {@link Search}. */
  @FunctionalInterface
  private interface Finder {
    Search.Page find(Tx tx, Filter filter, @Nullable Cursor from);
  }

  private static final int STEP = 1_000;

  /** A retry holds the lock that keyed intake needs, and may read each message's body. */
  private static final int RETRY_STEP = 100;

  private static final Finder IN_ANY_ORDER =
      (tx, filter, from) -> Search.find(tx, filter, from, STEP);

  private static final int MOST_REASONS = 20;

  private final Database database;
  private final Cancelling cancelling;
  private final Retries retries;
  private final Moving moving;
  private final EarlyReleases releases;

  BulkActions(
      Database database,
      Cancelling cancelling,
      Retries retries,
      Moving moving,
      EarlyReleases releases) {
    this.database = database;
    this.cancelling = cancelling;
    this.retries = retries;
    this.moving = moving;
    this.releases = releases;
  }

  /** Without a state in the filter, this touches only scheduled messages. */
  public Report cancel(Selection selection, Caller caller) {
    return run(
        selection,
        caller,
        List.of(State.SCHEDULED),
        IN_ANY_ORDER,
        (tx, ids) ->
            new Step(ids.length, cancelling.cancel(tx, ids, WaysIn.rest(caller)), List.of()));
  }

  /** Without a state in the filter, this touches failed and rejected messages. */
  public Report retry(Selection selection, Caller caller) {
    return run(
        selection,
        caller,
        List.of(State.FAILED, State.REJECTED),
        (tx, filter, from) -> Search.find(tx, filter, from, RETRY_STEP),
        (tx, ids) -> Step.of(retries.retry(tx, MessageLocks.all(tx, ids, false), caller)));
  }

  /** Gives scheduled messages this start, this end, or both. */
  public Report reschedule(Selection selection, StatedWindow window, Caller caller) {
    if (window.start() == null && window.end() == null) {
      throw Refusal.invalid("visibleFrom", null, "or visibleTo is required");
    }
    window.resolve(
        database.statements(ClockReading::now), new Window(Long.MIN_VALUE, Window.NEVER));
    return run(
        selection,
        caller,
        List.of(State.SCHEDULED),
        IN_ANY_ORDER,
        (tx, ids) ->
            Step.of(
                moving.reschedule(
                    tx,
                    MessageLocks.scheduled(tx, ids),
                    window,
                    ClockReading.now(tx),
                    WaysIn.rest(caller))));
  }

  /** Makes scheduled messages due now, in the order of their starts. */
  public Report release(Selection selection, Caller caller) {
    return run(
        selection,
        caller,
        List.of(State.SCHEDULED),
        (tx, filter, from) -> Search.findSoonestFirst(tx, filter, from, STEP),
        (tx, ids) -> Step.of(releases.release(tx, ids, caller)));
  }

  private Report run(
      Selection selection,
      Caller caller,
      List<State> usualStates,
      Finder finder,
      BiFunction<Tx, long[], Step> action) {
    if (selection.filter().values().stream().allMatch(value -> value == null)
        || "".equals(selection.filter().get("keyPrefix"))) {
      throw Refusal.invalid(
          "filter",
          null,
          "may not be empty; to mean everything that waits, say {\"state\": \"scheduled\"}");
    }
    Filter filter = Filter.of(selection.filter(), caller);
    Walk walk =
        new Walk(
            filter.state() == null ? usualStates : List.of(filter.state()), selection.cursor());
    long deadline = System.nanoTime() + selection.patience().toNanos();
    long matched = 0;
    long changed = 0;
    Map<String, Long> refused = new LinkedHashMap<>();
    Finder chosen = selection.dryRun() ? IN_ANY_ORDER : finder;
    do {
      Search.Page page =
          database
              .forSearches()
              .transaction(tx -> chosen.find(tx, filter.toActOn(walk.state()), walk.at));
      long[] ids = Ids.of(page.ids());
      Step step =
          selection.dryRun() || ids.length == 0
              ? new Step(ids.length, 0, List.of())
              : database.transaction(tx -> action.apply(tx, ids));
      matched += step.matched();
      changed += step.changed();
      for (Refusal refusal : step.refused()) {
        refused.merge(
            refused.size() < MOST_REASONS || refused.containsKey(refusal.reason())
                ? refusal.reason()
                : "Other reasons.",
            1L,
            Long::sum);
      }
      walk.goOn(page.next());
    } while (!walk.isOver() && System.nanoTime() - deadline < 0);
    return new Report(matched, changed, refused, walk.isOver() ? null : walk.encode());
  }

  /** A place in a search that goes through several states, one after the other. */
  private static final class Walk {
    private final List<State> states;
    private int index;
    @Nullable Cursor at;

    Walk(List<State> states, @Nullable String cursor) {
      this.states = states;
      if (cursor != null) {
        index = cursor.isEmpty() ? -1 : cursor.charAt(0) - '0';
        if (index < 0 || index >= states.size()) {
          throw Cursor.unknown(cursor);
        }
        at = cursor.length() == 1 ? null : Cursor.decode(cursor.substring(1));
      }
    }

    State state() {
      return states.get(index);
    }

    void goOn(@Nullable Cursor next) {
      at = next;
      index += next == null ? 1 : 0;
    }

    boolean isOver() {
      return index >= states.size();
    }

    String encode() {
      return index + (at == null ? "" : at.encode());
    }
  }
}
