package dev.embargo.lifecycle;

import dev.embargo.config.Source;
import dev.embargo.config.Sources;
import dev.embargo.message.Refusal;
import dev.embargo.message.ScheduleKey;
import dev.embargo.store.Database;
import dev.embargo.store.Ids;
import dev.embargo.store.Tx;
import dev.embargo.store.messages.EarlierMessages;
import dev.embargo.store.messages.HistoryTable;
import dev.embargo.store.messages.MessageRow;
import dev.embargo.store.messages.MessageTable;
import dev.embargo.store.messages.OutcomeTable;
import dev.embargo.store.messages.TimerTable;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Schedules failed, rejected and expired messages again, under the ids that they have. */
@Singleton
public final class Reopening {
  private final Database database;
  private final Sources sources;
  private final ClosingEvents closingEvents;

  Reopening(Database database, Sources sources, ClosingEvents closingEvents) {
    this.database = database;
    this.sources = sources;
    this.closingEvents = closingEvents;
  }

  /**
   * Reopens what can be of these locked messages.
   *
   * @param readmit validates a rejected message anew, calls {@link #makeRoomFor} and stores it, or
   *     else throws a refusal
   */
  public Changed reopen(
      Tx tx, List<LockedMessage> messages, long now, String by, Consumer<MessageRow> readmit) {
    Map<Long, Integer> sizes = MessageTable.sizes(tx, Ids.of(messages, LockedMessage::id));
    List<Refusal> refused = new ArrayList<>();
    List<Long> reopened = new ArrayList<>();
    List<TimerTable.NewTimer> timers = new ArrayList<>();
    // Newest first, so that of several under one key the last instruction wins.
    for (LockedMessage message :
        messages.stream().sorted(Comparator.comparingLong(LockedMessage::id).reversed()).toList()) {
      MessageRow row = message.row();
      try {
        if (!message.state().canBeRetried()) {
          throw Refusal.of(
              Refusal.Kind.CONFLICT,
              "Only a failed, rejected or expired message can be retried; this one is "
                  + message.state().label());
        }
        refuseIfSucceeded(tx, row.id(), row.addressing().scheduleKey());
        // Some queues may have taken an attempt that another refused, whatever its start is now.
        if (row.identity().valid()) {
          timers.add(timer(tx, row, Objects.requireNonNull(sizes.get(row.id())), now, true));
        } else {
          readmit.accept(row);
        }
        reopened.add(row.id());
      } catch (Refusal refusal) {
        refused.add(refusal);
      }
    }
    schedule(tx, timers);
    HistoryTable.add(tx, Ids.of(reopened), "retried", by, "Scheduled again.");
    return new Changed(reopened.size(), refused);
  }

  /**
   * Undoes the cancel of these locked messages. One that was scheduled is so again, and one that
   * was discarded waits for a person again.
   */
  public Changed restore(Tx tx, List<LockedMessage> messages, long now, String by) {
    long[] ids = Ids.of(messages, LockedMessage::id);
    Map<Long, Boolean> mayHaveLeft = OutcomeTable.cancelled(tx, ids);
    Map<Long, Integer> sizes = MessageTable.sizes(tx, ids);
    Set<Long> restored = new HashSet<>();
    Arrays.stream(OutcomeTable.undoDiscard(tx, ids)).forEach(restored::add);
    List<Refusal> refused = new ArrayList<>();
    List<TimerTable.NewTimer> timers = new ArrayList<>();
    for (LockedMessage message :
        messages.stream().filter(one -> !restored.contains(one.id())).toList()) {
      try {
        Boolean wasDue = mayHaveLeft.get(message.id());
        if (wasDue == null) {
          throw Refusal.of(
              Refusal.Kind.CONFLICT,
              "Only a message that someone has cancelled or discarded can be restored");
        }
        refuseIfSucceeded(tx, message.id(), message.row().addressing().scheduleKey());
        timers.add(
            timer(tx, message.row(), Objects.requireNonNull(sizes.get(message.id())), now, wasDue));
        restored.add(message.id());
      } catch (Refusal refusal) {
        refused.add(refusal);
      }
    }
    schedule(tx, timers);
    HistoryTable.add(tx, Ids.of(restored), "restored", by, "The cancel was undone.");
    return new Changed(restored.size(), refused);
  }

  private void schedule(Tx tx, List<TimerTable.NewTimer> timers) {
    long[] ids = Ids.of(timers, timer -> timer.message().id());
    OutcomeTable.reopen(tx, ids);
    TimerTable.insert(tx, timers, database.lanes());
    closingEvents.follow(tx, ids);
  }

  /**
   * Removes a rejected message that is about to be stored anew. Its rejection goes into its
   * history.
   */
  public static void makeRoomFor(Tx tx, long id) {
    OutcomeTable.reopen(tx, new long[] {id});
    MessageTable.remove(tx, new long[] {id});
  }

  public static void refuseIfSucceeded(Tx tx, long id, @Nullable ScheduleKey key) {
    if (key != null
        && EarlierMessages.latestUnder(tx, List.of(key)).stream()
            .anyMatch(latest -> latest.id() > id)) {
      throw new Refusal(
          Refusal.Kind.CONFLICT,
          "key",
          key.name(),
          "has a later message, which this one may not undo");
    }
  }

  private TimerTable.NewTimer timer(Tx tx, MessageRow message, int size, long now, boolean wasDue) {
    if (message.origin().replays() != null || message.origin().closes() != null) {
      Replaying.refuseIfOutdated(tx, message);
    }
    Source source = sources.of(message.addressing());
    sources.checkTarget(message.addressing());
    sources.checkClosingEvent(message.addressing());
    return new TimerTable.NewTimer(
        message, DueTime.of(message, source).orRefuse(now).at(), size, wasDue);
  }
}
