package dev.embargo.lifecycle;

import dev.embargo.message.Ending;
import dev.embargo.store.ClockReading;
import dev.embargo.store.Ids;
import dev.embargo.store.Tx;
import dev.embargo.store.messages.ClosingEventTable;
import dev.embargo.store.messages.HistoryTable;
import dev.embargo.store.messages.MessageTable;
import dev.embargo.store.messages.OutcomeTable;
import dev.embargo.store.messages.TimerRow;
import dev.embargo.store.messages.TimerTable;
import jakarta.inject.Singleton;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Ends messages before their time. */
@Singleton
public final class Cancelling {

  private final Moving moving;

  Cancelling(Moving moving) {
    this.moving = moving;
  }

  /**
   * Ends scheduled messages that are locked. Their closing events wait on, for the correction to
   * supersede.
   */
  public void replace(Tx tx, long[] ids) {
    TimerTable.end(tx, ids, Ending.REPLACED);
  }

  /** Stops scheduled messages that are locked, and leaves it to a person to send them after all. */
  public void setAside(Tx tx, long[] ids) {
    TimerTable.end(tx, ids, Ending.CANCEL_IN_DOUBT);
  }

  /**
   * Cancels what is scheduled, discards what is failed or rejected, and makes the closing events of
   * all of them due. Returns how many messages that concerned.
   */
  public int cancel(Tx tx, long[] ids, String by) {
    List<TimerRow> timers = TimerTable.lock(tx, ids);
    long now = ClockReading.now(tx);
    timers.stream()
        .collect(Collectors.partitioningBy(timer -> timer.mayHaveLeftBy(now)))
        .forEach((mayHaveLeft, those) ->
            TimerTable.end(tx, Ids.of(those, TimerRow::id), Ending.cancelled(by, mayHaveLeft)));
    long[] closed = closeNow(tx, ids, by, now);
    long[] discarded =
        timers.size() == ids.length ? new long[0] : OutcomeTable.discard(tx, ids, by);
    return (int)
        Stream.of(Ids.of(timers, TimerRow::id), discarded, closed)
            .flatMapToLong(Arrays::stream)
            .distinct()
            .count();
  }

  private long[] closeNow(Tx tx, long[] ids, String by, long now) {
    long[] closable = Ids.of(ClosingEventTable.of(tx, ids), ClosingEventTable.Link::messageId);
    if (closable.length == 0) {
      return closable;
    }
    // An edit of an ended message writes its closing event anew, so the links count only after
    // this.
    OutcomeTable.lock(tx, closable);
    List<LockedMessage> waiting =
        MessageLocks.scheduled(
            tx, Ids.of(ClosingEventTable.of(tx, closable), ClosingEventTable.Link::closingEventId));
    ToLongFunction<LockedMessage> closed =
        event -> Objects.requireNonNull(event.row().origin().closes());
    moving.makeDue(tx, waiting, now);
    HistoryTable.add(
        tx,
        Ids.of(
            waiting.stream().filter(event -> event.row().window().start() > now).toList(), closed),
        "taken down",
        by,
        "Its closing event was made due before the end of the window.");
    stopReplays(tx, Ids.of(waiting, closed));
    return Ids.of(waiting, closed);
  }

  /** Ends the waiting replays of messages that have been corrected or taken down. */
  public void stopReplays(Tx tx, long[] originals) {
    TimerTable.end(
        tx, MessageLocks.timers(tx, MessageTable.replaysOf(tx, originals)), Ending.OUTDATED_REPLAY);
  }
}
