package dev.embargo.lifecycle;

import dev.embargo.config.Sources;
import dev.embargo.message.Refusal;
import dev.embargo.message.State;
import dev.embargo.message.StatedWindow;
import dev.embargo.message.Window;
import dev.embargo.store.Database;
import dev.embargo.store.HistoryTable;
import dev.embargo.store.Ids;
import dev.embargo.store.MessageRow;
import dev.embargo.store.MessageTable;
import dev.embargo.store.TimerRow;
import dev.embargo.store.TimerTable;
import dev.embargo.store.Tx;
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
    long[] ids = {old.id()};
    closingEvents.follow(tx, ids);
    HistoryTable.add(tx, ids, "edited", by, detail);
  }

  /** Gives scheduled messages this start, this end, or both. */
  public Changed reschedule(
      Tx tx, List<LockedMessage> messages, StatedWindow stated, long now, String by) {
    List<Refusal> refused = new ArrayList<>();
    List<TimerTable.Move> moves = new ArrayList<>();
    for (LockedMessage message : messages) {
      try {
        Window window = stated.resolve(now, message.row().window());
        TimerTable.Move move =
            moveTo(message, message.row().with(window), timerOf(message).size(), now);
        if (!window.equals(message.row().window())) {
          moves.add(move);
        }
      } catch (Refusal refusal) {
        refused.add(refusal);
      }
    }
    long[] moved = apply(tx, moves);
    closingEvents.follow(tx, moved);
    HistoryTable.add(tx, moved, "edited", by, "Rescheduled with others.");
    return new Changed(moved.length, refused);
  }

  /** Makes scheduled messages due now, in the order of their starts. */
  public Changed release(Tx tx, List<LockedMessage> messages, long now, String by) {
    Map<Boolean, List<LockedMessage>> tooLate =
        messages.stream()
            .collect(
                Collectors.partitioningBy(
                    message -> DueTime.atOnce(message.row().window(), now).isTooLate(now)));
    long[] released = makeDue(tx, tooLate.getOrDefault(false, List.of()), now);
    HistoryTable.add(tx, released, "released", by, "Made due at once.");
    return new Changed(
        released.length,
        tooLate.getOrDefault(true, List.of()).stream()
            .map(message -> message.row().window().closed())
            .toList());
  }

  /** They all get one due time, so new turns keep their order. */
  long[] makeDue(Tx tx, List<LockedMessage> messages, long now) {
    List<TimerTable.Move> moves = new ArrayList<>();
    long turn = 0;
    for (LockedMessage message : messages.stream().sorted(BY_START).toList()) {
      turn = moves.size() % Ids.BLOCK == 0 ? MessageTable.reserve(tx).firstId() : turn + 1;
      DueTime due = DueTime.atOnce(message.row().window(), now);
      moves.add(
          new TimerTable.Move(
              message.row().with(due.window()),
              due.at(),
              due.at() < now ? timerOf(message).turn() : turn,
              timerOf(message).size()));
    }
    return apply(tx, moves);
  }

  /**
   * A message that keeps its start and its destination keeps its turn, and its wait for the next
   * attempt.
   */
  private TimerTable.Move moveTo(LockedMessage old, MessageRow changed, int size, long now) {
    DueTime due = DueTime.of(changed, sources.named(changed.addressing().source())).orRefuse(now);
    boolean sameTurn =
        old.row().window().start() == changed.window().start()
            && old.row().addressing().equals(changed.addressing());
    return sameTurn
        ? new TimerTable.Move(changed, timerOf(old).dueAt(), timerOf(old).turn(), size)
        : new TimerTable.Move(changed, due.at(), changed.id(), size);
  }

  private long[] apply(Tx tx, List<TimerTable.Move> moves) {
    if (!moves.isEmpty()) {
      MessageTable.moveWindows(tx, moves.stream().map(TimerTable.Move::message).toList());
      TimerTable.move(tx, moves, database.lanes());
    }
    return Ids.of(moves, move -> move.message().id());
  }

  private static TimerRow timerOf(LockedMessage scheduled) {
    return Objects.requireNonNull(scheduled.timer());
  }
}
