package dev.embargo.control;

import dev.embargo.message.Caller;
import dev.embargo.message.Refusal;
import dev.embargo.parsing.WaysIn;
import dev.embargo.store.ClockReading;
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
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Lifts the embargo of scheduled messages, or cuts short their wait for the next attempt. */
@Singleton
public final class EarlyReleases {
  private final Database database;

  EarlyReleases(Database database) {
    this.database = database;
  }

  public void byId(long id, Caller caller) {
    database.change(
        tx -> {
          long[] ids = {id};
          boolean scheduled = !TimerTable.lock(tx, ids).isEmpty();
          MessageRow message = MessageTable.read(tx, id, false, caller);
          if (!scheduled) {
            throw Refusal.of(
                Refusal.Kind.CONFLICT,
                "Only a scheduled message can be released; a failed, rejected or expired one can be retried");
          }
          List<Refusal> refused =
              makeDue(tx, List.of(message), ClockReading.now(tx), caller).refused();
          if (!refused.isEmpty()) {
            throw refused.get(0);
          }
        });
  }

  /** Leaves alone those that are due already, so that doing it twice changes nothing twice. */
  Rescheduling.Result release(Tx tx, long[] ids, Caller caller) {
    List<TimerRow> timers = TimerTable.lock(tx, ids);
    long now = ClockReading.now(tx);
    long[] waiting =
        timers.stream().filter(timer -> timer.dueAt() > now).mapToLong(TimerRow::id).toArray();
    return makeDue(tx, MessageTable.read(tx, waiting, false), now, caller);
  }

  /** A message whose start has passed goes back to it, and so to its place in the order. */
  private static Rescheduling.Result makeDue(
      Tx tx, List<MessageRow> messages, long now, Caller caller) {
    List<Refusal> refused = new ArrayList<>();
    Map<Long, List<Long>> byStart = new HashMap<>();
    for (MessageRow message : messages) {
      if (message.window().isClosedAt(now)) {
        refused.add(message.window().closed());
      } else {
        byStart
            .computeIfAbsent(Math.min(now, message.window().start()), any -> new ArrayList<>())
            .add(message.id());
      }
    }
    byStart.forEach(
        (start, those) -> {
          MessageTable.moveWindows(tx, Ids.of(those), start, null);
          TimerTable.move(tx, Ids.of(those), start, null);
        });
    long[] released = Ids.of(byStart.values().stream().flatMap(List::stream).toList());
    HistoryTable.add(tx, released, "released", WaysIn.rest(caller), "Made due at once.");
    return new Rescheduling.Result(released.length, refused);
  }
}
