package dev.embargo.lifecycle;

import dev.embargo.message.Refusal;
import dev.embargo.store.Ids;
import dev.embargo.store.Tx;
import dev.embargo.store.messages.HistoryTable;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/**
 * An action that would do harm if it reached a message twice, such as a shift. Each message's
 * history remembers it.
 *
 * @param id the same whenever the action is repeated or resumed
 * @param beganAt when this run of it began, in whichever call
 */
public record BulkAction(long id, long beganAt) {
  /**
   * The messages that it has not reached. Those that an earlier run reached are reported to {@code
   * refused}; this run meets its own again whenever it moves them ahead of its walk.
   */
  public <T> List<T> unreached(
      Tx tx, List<T> messages, ToLongFunction<T> idOf, List<Refusal> refused) {
    Map<Long, Long> applied = HistoryTable.applied(tx, Ids.of(messages, idOf), id);
    Refusal again =
        Refusal.of(
            Refusal.Kind.CONFLICT,
            "This action has been applied to it before; give a new actionId to do it once more");
    applied.values().stream().filter(at -> at < beganAt).forEach(at -> refused.add(again));
    return messages.stream()
        .filter(message -> !applied.containsKey(idOf.applyAsLong(message)))
        .toList();
  }
}
