package dev.embargo.lifecycle;

import dev.embargo.config.Sources;
import dev.embargo.message.Ending;
import dev.embargo.message.State;
import dev.embargo.message.Window;
import dev.embargo.store.Database;
import dev.embargo.store.Ids;
import dev.embargo.store.Tx;
import dev.embargo.store.messages.HistoryTable;
import dev.embargo.store.messages.MessageRow;
import dev.embargo.store.messages.MessageTable;
import dev.embargo.store.messages.TimerRow;
import dev.embargo.store.messages.TimerTable;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Gives locked messages another window or destination. Their timers, closing events and histories
 * follow.
 */
@Singleton
public final class Moving {
  /** The order in which they would have left. */
  private static final Comparator<LockedMessage> BY_START =
      Comparator.<LockedMessage>comparingLong(message -> message.row().window().start())
          .thenComparingLong(message -> timerOf(message).turn());

  private final Database database;
  private final Sources sources;
  private final ClosingEvents closingEvents;

  Moving(Database database, Sources sources, ClosingEvents closingEvents) {
    this.database = database;
    this.sources = sources;
    this.closingEvents = closingEvents;
  }

  /** Stores an edit, which leaves the state as it is. A null body leaves the stored one. */
  public void edit(
      Tx tx,
      LockedMessage old,
      MessageRow edited,
      byte @Nullable [] body,
      long now,
      String by,
      String detail) {
    MessageTable.rewrite(tx, edited, body);
    if (old.state() == State.SCHEDULED) {
      TimerTable.move(
          tx, List.of(moveTo(old, edited, edited.content().size(), now)), database.lanes());
    }
    closingEvents.follow(tx, new long[] {old.id()});
    endReplaysBy(tx, List.of(edited), now);
    HistoryTable.addChanges(tx, List.of(old.row()), "edited", by, detail, null);
  }

  /** A message with the window and destination that it is to get. */
  public record Change(LockedMessage old, MessageRow changed) {}

  /**
   * Refuses a window that has closed, unless the message has ended and so can wait for a further
   * edit.
   */
  public void check(Change change, long now) {
    if (change.old().state() == State.SCHEDULED) {
      dueTime(change.changed(), now);
    }
  }

  /** Stores changes that have passed {@link #check}. */
  public void reschedule(
      Tx tx, List<Change> changes, long now, String by, @Nullable BulkAction action) {
    if (changes.isEmpty()) {
      return;
    }
    MessageTable.move(tx, changes.stream().map(Change::changed).toList());
    TimerTable.move(
        tx,
        changes.stream()
            .filter(change -> change.old().state() == State.SCHEDULED)
            .map(
                change -> moveTo(change.old(), change.changed(), timerOf(change.old()).size(), now))
            .toList(),
        database.lanes());
    closingEvents.follow(tx, Ids.of(changes, change -> change.old().id()));
    endReplaysBy(tx, changes.stream().map(Change::changed).toList(), now);
    HistoryTable.addChanges(
        tx,
        changes.stream().map(change -> change.old().row()).toList(),
        "edited",
        by,
        "Rescheduled with others.",
        action == null ? null : action.id());
  }

  /** Makes scheduled messages due now, in the order of their starts. */
  public Changed release(Tx tx, List<LockedMessage> messages, long now, String by) {
    Map<Boolean, List<LockedMessage>> tooLate =
        messages.stream()
            .collect(
                Collectors.partitioningBy(
                    message -> DueTime.atOnce(message.row().window(), now).isTooLate(now)));
    List<LockedMessage> released = tooLate.getOrDefault(false, List.of());
    makeDue(tx, released, now);
    HistoryTable.addChanges(
        tx,
        released.stream().map(LockedMessage::row).toList(),
        "released",
        by,
        "Made due at once.",
        null);
    return new Changed(
        released.size(),
        tooLate.getOrDefault(true, List.of()).stream()
            .map(message -> message.row().window().closed())
            .toList());
  }

  /** They all get one due time, so new turns keep their order. */
  void makeDue(Tx tx, List<LockedMessage> messages, long now) {
    List<TimerTable.Move> moves = new ArrayList<>();
    long turn = 0;
    for (LockedMessage message : messages.stream().sorted(BY_START).toList()) {
      turn = moves.size() % Ids.BLOCK == 0 ? MessageTable.reserve(tx).firstId() : turn + 1;
      DueTime due = DueTime.atOnce(message.row().window(), now);
      moves.add(
          new TimerTable.Move(
              message.row().with(due.window()),
              true,
              due.at(),
              due.at() < now ? timerOf(message).turn() : turn,
              timerOf(message).size()));
    }
    if (!moves.isEmpty()) {
      store(tx, moves);
      endReplaysBy(tx, moves.stream().map(TimerTable.Move::message).toList(), now);
    }
  }

  private void store(Tx tx, List<TimerTable.Move> moves) {
    MessageTable.move(tx, moves.stream().map(TimerTable.Move::message).toList());
    TimerTable.move(tx, moves, database.lanes());
  }

  /** Where closing events have moved, no replay of their messages may leave after them. */
  private void endReplaysBy(Tx tx, List<MessageRow> moved, long now) {
    Map<Long, Long> closesAt = closingTimes(moved);
    List<TimerTable.Move> shortened = new ArrayList<>();
    List<Long> tooLate = new ArrayList<>();
    for (LockedMessage replay :
        MessageLocks.scheduled(tx, MessageTable.replaysOf(tx, Ids.of(closesAt.keySet())))) {
      Window window = replay.row().window();
      TimerRow timer = timerOf(replay);
      long end = closesAt.getOrDefault(replay.row().origin().replays(), Window.NEVER);
      if (end <= Math.max(now, window.start())) {
        tooLate.add(replay.id());
      } else if (end < window.end()) {
        shortened.add(
            new TimerTable.Move(
                replay.row().with(new Window(window.start(), end)),
                true,
                timer.dueAt(),
                timer.turn(),
                timer.size()));
      }
    }
    if (!tooLate.isEmpty()) {
      TimerTable.end(tx, Ids.of(tooLate), Ending.OUTDATED_REPLAY);
    }
    if (!shortened.isEmpty()) {
      store(tx, shortened);
    }
  }

  /** The starts of those that are closing events, by the ids of the messages that they close. */
  static Map<Long, Long> closingTimes(List<MessageRow> messages) {
    return messages.stream()
        .filter(row -> row.origin().closes() != null && row.origin().replays() == null)
        .collect(
            Collectors.toMap(row -> row.origin().closes(), row -> row.window().start(), Math::min));
  }

  /**
   * A message that keeps its start and its destination keeps its turn, and its wait for the next
   * attempt.
   */
  private TimerTable.Move moveTo(LockedMessage old, MessageRow changed, int size, long now) {
    DueTime due = dueTime(changed, now);
    boolean sameDestination = old.row().addressing().equals(changed.addressing());
    boolean sameTurn = sameDestination && old.row().window().start() == changed.window().start();
    return sameTurn
        ? new TimerTable.Move(changed, true, timerOf(old).dueAt(), timerOf(old).turn(), size)
        : new TimerTable.Move(changed, sameDestination, due.at(), changed.id(), size);
  }

  private DueTime dueTime(MessageRow message, long now) {
    return DueTime.of(message, sources.of(message.addressing())).orRefuse(now);
  }

  private static TimerRow timerOf(LockedMessage scheduled) {
    return Objects.requireNonNull(scheduled.timer());
  }
}
