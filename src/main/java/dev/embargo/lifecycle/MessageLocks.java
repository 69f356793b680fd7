package dev.embargo.lifecycle;

import dev.embargo.message.Caller;
import dev.embargo.message.ScheduleKey;
import dev.embargo.message.State;
import dev.embargo.store.Ids;
import dev.embargo.store.Locks;
import dev.embargo.store.Tx;
import dev.embargo.store.messages.KeyTimers;
import dev.embargo.store.messages.MessageTable;
import dev.embargo.store.messages.OutcomeTable;
import dev.embargo.store.messages.TimerRow;
import dev.embargo.store.messages.TimerTable;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The order in which every change takes its locks: the instruction lock, then timers, then
 * outcomes. A message is read only after that, or a change that was waited for would be undone.
 */
public final class MessageLocks {
  private MessageLocks() {}

  /**
   * Puts the caller's keyed instructions in one order with all others, and with edits and retries.
   */
  public static void instructions(Tx tx) {
    Locks.instructions(tx);
  }

  /**
   * Locks those of the messages that are scheduled, waiting for a release that has them in hand,
   * and returns their ids.
   */
  public static long[] timers(Tx tx, long[] ids) {
    return Ids.of(TimerTable.lock(tx, ids), TimerRow::id);
  }

  /**
   * Takes the locks that instructions under these keys need, but waits for no release. For each key
   * that it could not lock, it gives a timer that is in other hands.
   */
  public static Map<ScheduleKey, Long> underKeysWithoutWaiting(Tx tx, List<ScheduleKey> keys) {
    instructions(tx);
    return KeyTimers.lockOrFindHeld(tx, keys);
  }

  /** Those of the messages that are scheduled, without their bodies. */
  public static List<LockedMessage> scheduled(Tx tx, long[] ids) {
    Map<Long, TimerRow> timers = lockTimers(tx, ids);
    return timers.isEmpty()
        ? List.of()
        : MessageTable.read(tx, Ids.of(timers.keySet()), false).stream()
            .map(row -> new LockedMessage(row, State.SCHEDULED, timers.get(row.id())))
            .toList();
  }

  /** The messages in whatever state, in the order of their ids. */
  public static List<LockedMessage> all(Tx tx, long[] ids, boolean bodies) {
    instructions(tx);
    Map<Long, TimerRow> timers = lockTimers(tx, ids);
    Map<Long, State> ended = OutcomeTable.lock(tx, ids);
    return MessageTable.read(tx, ids, bodies).stream()
        .map(row ->
            new LockedMessage(
                row, ended.getOrDefault(row.id(), State.SCHEDULED), timers.get(row.id())))
        .toList();
  }

  /** One message that the caller may see. */
  public static LockedMessage one(Tx tx, long id, boolean body, Caller caller) {
    return all(tx, new long[] {id}, body).stream()
        .filter(message -> caller.maySee(message.row().addressing()))
        .findFirst()
        .orElseThrow(Ids::unknown);
  }

  private static Map<Long, TimerRow> lockTimers(Tx tx, long[] ids) {
    return TimerTable.lock(tx, ids).stream()
        .collect(Collectors.toMap(TimerRow::id, timer -> timer));
  }
}
