package dev.embargo.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.embargo.lifecycle.BulkAction;
import dev.embargo.message.Caller;
import dev.embargo.message.Fingerprint;
import dev.embargo.message.Refusal;
import dev.embargo.message.State;
import dev.embargo.store.ClockReading;
import dev.embargo.store.Database;
import dev.embargo.store.Ids;
import dev.embargo.store.Tx;
import dev.embargo.store.lookup.Cursor;
import dev.embargo.store.lookup.Filter;
import dev.embargo.store.lookup.Search;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Takes an action through everything that matches a filter, in steps of a bounded size. One call
 * works for a bounded time and says where to go on.
 */
@Singleton
final class BulkWalk {
  /** One of the ways of {@link Search}. */
  @FunctionalInterface
  interface Finder {
    Search.Page find(Tx tx, Filter filter, @Nullable Cursor from, long beganAt);
  }

  /**
   * What to do.
   *
   * @param name with the filter, what makes two requests the same action
   * @param usualStates what it acts on, one after the other, unless the filter has a state
   */
  record Plan(
      String name, List<State> usualStates, Finder finder, Function<BulkStep, BulkReport> step) {}

  /** A place in the walk: in which of its states, and where in that. */
  private record Place(int state, long beganAt, @Nullable Cursor at) {
    private static final Pattern ENCODED = Pattern.compile("(\\d)\\.(\\d{1,18})\\.(.*)");

    static Place decode(String cursor, int states) {
      Matcher parts = ENCODED.matcher(cursor);
      if (!parts.matches() || Integer.parseInt(parts.group(1)) >= states) {
        throw Cursor.unknown(cursor);
      }
      return new Place(
          Integer.parseInt(parts.group(1)),
          Long.parseLong(parts.group(2)),
          parts.group(3).isEmpty() ? null : Cursor.decode(parts.group(3)));
    }

    String encode() {
      return state + "." + beganAt + "." + (at == null ? "" : at.encode());
    }
  }

  private final Database database;

  BulkWalk(Database database) {
    this.database = database.forSearches();
  }

  BulkReport run(BulkSelection selection, Caller caller, Plan plan) {
    if (selection.filter().values().stream().allMatch(value -> value == null)
        || "".equals(selection.filter().get("keyPrefix"))) {
      throw Refusal.invalid(
          "filter",
          null,
          "may not be empty; to mean everything that waits, say {\"state\": \"scheduled\"}");
    }
    Filter filter = Filter.of(selection.filter(), caller);
    List<State> states = filter.state() == null ? plan.usualStates() : List.of(filter.state());
    Place place =
        selection.cursor() == null
            ? new Place(0, database.statements(ClockReading::now), null)
            : Place.decode(selection.cursor(), states.size());
    String words =
        plan.name() + "\0" + Objects.requireNonNullElse(selection.actionId(), filter.toString());
    BulkAction action =
        new BulkAction(Fingerprint.digest(words.getBytes(UTF_8)).getLong(), place.beganAt());
    long deadline = System.nanoTime() + selection.patience().toNanos();
    BulkReport report = BulkReport.NOTHING;
    do {
      State state = states.get(place.state());
      Cursor from = place.at();
      Search.Page page =
          database.transaction(
              tx -> plan.finder().find(tx, filter.toActOn(state), from, action.beganAt()));
      report =
          report.plus(
              plan.step()
                  .apply(new BulkStep(Ids.of(page.ids()), state, selection.dryRun(), action)));
      place =
          new Place(place.state() + (page.next() == null ? 1 : 0), place.beganAt(), page.next());
    } while (place.state() < states.size() && System.nanoTime() - deadline < 0);
    return report.goingOnAt(place.state() < states.size() ? place.encode() : null);
  }
}
