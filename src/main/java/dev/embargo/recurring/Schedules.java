package dev.embargo.recurring;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.embargo.config.Limits;
import dev.embargo.control.Lookups;
import dev.embargo.message.Delays;
import dev.embargo.message.Destination;
import dev.embargo.message.Numbers;
import dev.embargo.message.Precondition;
import dev.embargo.message.Refusal;
import dev.embargo.message.ScheduleKey;
import dev.embargo.message.Scope;
import dev.embargo.message.Timing;
import dev.embargo.message.WaysIn;
import dev.embargo.message.Window;
import dev.embargo.store.ClockReading;
import dev.embargo.store.Database;
import dev.embargo.store.Ids;
import dev.embargo.store.Tx;
import dev.embargo.store.lookup.Cursor;
import dev.embargo.store.messages.MessageRow;
import dev.embargo.store.messages.MessageTable;
import dev.embargo.store.recurring.ScheduleRow;
import dev.embargo.store.recurring.ScheduleTable;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Creates, changes, pauses and deletes recurring schedules. */
@Singleton
public final class Schedules {
  /** A schedule with the times at which it will fire next. */
  public record Schedule(ScheduleRow row, List<Instant> nextTimes) {}

  /** A schedule as it has been saved, and whether it is new. */
  public record Saved(Schedule schedule, boolean created) {}

  /** Schedules, and the cursor for what follows them; null at the end. */
  public record Page(List<Schedule> items, @Nullable String next) {}

  /** A schedule as another store had it. */
  public record Restored(
      ScheduleKey key,
      ScheduleRow.Definition definition,
      long since,
      boolean paused,
      @Nullable String reason,
      ScheduleRow.Progress progress) {}

  private static final int TIMES_SHOWN = 5;
  private static final int LONGEST_PREVIEW = 1_000;
  private static final ScheduleRow.Progress STOPPED =
      new ScheduleRow.Progress(Window.NEVER, List.of());

  private final Database database;
  private final Occurrences occurrences;
  private final Templates templates;
  private final Limits limits;

  Schedules(Database database, Occurrences occurrences, Templates templates, Limits limits) {
    this.database = database;
    this.occurrences = occurrences;
    this.templates = templates;
    this.limits = limits;
  }

  /** Unless {@code paused} says otherwise, a schedule that exists stays paused or running. */
  public Saved save(
      ScheduleKey key,
      ScheduleRow.Definition definition,
      @Nullable Boolean paused,
      Precondition precondition) {
    checkName(key.name());
    Destination destination = templates.check(key, definition);
    Timing timing = definition.timing();
    return database.transaction(tx -> {
      ScheduleRow old = lock(tx, key, precondition).orElse(null);
      long now = old == null ? ClockReading.now(tx) : occurrences.withdraw(tx, old);
      long since = since(old, timing, now);
      if (old == null || !old.definition().timing().equals(timing)) {
        new Recurrence(timing, since).refuseIfNoneAfter(now);
      }
      ScheduleRow row =
          new ScheduleRow(
              key,
              definition,
              since,
              destination,
              true,
              null,
              STOPPED,
              old == null ? now : old.revision());
      boolean stopped = Objects.requireNonNullElse(paused, old != null && old.paused());
      return new Saved(store(tx, row, stopped, old, now), old == null);
    });
  }

  private static Optional<ScheduleRow> lock(Tx tx, ScheduleKey key, Precondition precondition) {
    Optional<ScheduleRow> row = ScheduleTable.lock(tx, key);
    precondition.check(row.map(ScheduleRow::etag).orElse(null));
    return row;
  }

  /** Saving at every deployment must not postpone an interval. */
  private static long since(@Nullable ScheduleRow old, Timing timing, long now) {
    return old != null && Objects.equals(old.definition().timing().every(), timing.every())
        ? old.since()
        : now;
  }

  /** Stores a schedule from another store as far on as it was there. Returns whether it is new. */
  public boolean restore(Restored given, boolean dryRun) {
    ScheduleKey key = given.key();
    checkName(key.name());
    Destination destination = templates.check(key, given.definition());
    return database.transaction(tx -> {
      ScheduleRow old = ScheduleTable.find(tx, key).orElse(null);
      if (old != null && !old.definition().equals(given.definition())) {
        throw Refusal.of(
            Refusal.Kind.CONFLICT, "Another schedule has this name here, and stays as it is");
      }
      if (old == null && !dryRun) {
        // A change removes these, so none may be a stranger that has the same id here.
        List<Long> ahead =
            MessageTable.read(tx, Ids.of(given.progress().latestIds()), false).stream()
                .filter(message -> isOccurrenceOf(key, message))
                .map(MessageRow::id)
                .toList();
        ScheduleTable.insert(
            tx,
            new ScheduleRow(
                key,
                given.definition(),
                given.since(),
                destination,
                given.paused(),
                given.reason(),
                new ScheduleRow.Progress(given.progress().nextAt(), ahead),
                ClockReading.now(tx)));
      }
      return old == null;
    });
  }

  private static boolean isOccurrenceOf(ScheduleKey key, MessageRow message) {
    return message.origin().wayIn().equals(WaysIn.schedule(key.name()))
        && message.addressing().tenant().equals(key.tenant())
        && message.addressing().vhost().equals(key.vhost());
  }

  private void checkName(String name) {
    int longest = limits.name() - Templates.ID_SUFFIX_BYTES;
    if (name.isBlank()
        || name.getBytes(UTF_8).length > longest
        || name.chars().anyMatch(letter -> letter == '/' || Character.isISOControl(letter))) {
      throw Refusal.invalid(
          "name", name, "must be 1 to " + longest + " bytes, with no slash or control character");
    }
  }

  /** The times during a pause are passed over, whatever the policy for missed ones. */
  public Schedule setPaused(ScheduleKey key, boolean paused, Precondition precondition) {
    return database.transaction(tx -> {
      ScheduleRow old = lock(tx, key, precondition).orElseThrow(Schedules::unknown);
      if (old.paused() == paused) {
        return describe(old, ClockReading.now(tx));
      }
      if (!paused) {
        templates.check(key, old.definition());
      }
      long now = occurrences.withdraw(tx, old);
      return store(tx, old, paused, old, now);
    });
  }

  /** An occurrence that someone has edited, released or cancelled is not made a second time. */
  private Schedule store(
      Tx tx, ScheduleRow defined, boolean paused, @Nullable ScheduleRow old, long now) {
    List<MessageRow> left =
        old == null ? List.of() : MessageTable.read(tx, Ids.of(old.progress().latestIds()), false);
    long nextAt = paused ? Window.NEVER : Recurrence.of(defined).next(now);
    ScheduleRow row =
        defined.with(
            paused,
            null,
            new ScheduleRow.Progress(nextAt, left.stream().map(MessageRow::id).toList()));
    if (old == null) {
      ScheduleTable.insert(tx, row);
    } else {
      ScheduleTable.update(tx, row);
    }
    occurrences.make(
        tx,
        List.of(row),
        now,
        left.stream().map(message -> message.content().messageId()).collect(Collectors.toSet()));
    return describe(row, now);
  }

  public Schedule delete(ScheduleKey key, Precondition precondition) {
    return database.transaction(tx -> {
      ScheduleRow old = lock(tx, key, precondition).orElseThrow(Schedules::unknown);
      occurrences.withdraw(tx, old);
      ScheduleTable.delete(tx, key);
      return new Schedule(old, List.of());
    });
  }

  public Schedule get(ScheduleKey key) {
    return database.transaction(tx ->
        describe(
            ScheduleTable.find(tx, key).orElseThrow(Schedules::unknown), ClockReading.now(tx)));
  }

  public Page list(Scope scope, @Nullable String cursor, long limit) {
    int size = Numbers.fromOneTo("limit", limit, Lookups.LARGEST_PAGE);
    Cursor after = Cursor.decode(cursor);
    return database.transaction(tx -> {
      long now = ClockReading.now(tx);
      List<ScheduleRow> rows = ScheduleTable.page(tx, scope, after, size + 1);
      ScheduleKey last = rows.size() > size ? rows.get(size - 1).key() : null;
      return new Page(
          rows.stream().limit(size).map(row -> describe(row, now)).toList(),
          last == null ? null : ScheduleTable.cursorAfter(last).encode());
    });
  }

  /** The times that a schedule would have if it were saved now, under a name or as a new one. */
  public List<Instant> preview(@Nullable ScheduleKey key, Timing timing, long count) {
    int most = Numbers.fromOneTo("count", count, LONGEST_PREVIEW);
    long now = database.statements(ClockReading::now);
    ScheduleRow old =
        key == null ? null : database.statements(tx -> ScheduleTable.find(tx, key)).orElse(null);
    Recurrence times = new Recurrence(timing, since(old, timing, now));
    times.refuseIfNoneAfter(now);
    return upcoming(times, now, most);
  }

  private static Schedule describe(ScheduleRow row, long now) {
    return new Schedule(
        row, row.paused() ? List.of() : upcoming(Recurrence.of(row), now, TIMES_SHOWN));
  }

  private static List<Instant> upcoming(Recurrence times, long now, int most) {
    return times.between(now, now + Delays.LONGEST, most).stream()
        .map(Instant::ofEpochMilli)
        .toList();
  }

  private static Refusal unknown() {
    return Refusal.of(Refusal.Kind.NOT_FOUND, "There is no schedule of that name");
  }
}
