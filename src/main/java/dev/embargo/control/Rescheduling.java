package dev.embargo.control;

import dev.embargo.closing.ClosingEvents;
import dev.embargo.config.Sources;
import dev.embargo.message.Caller;
import dev.embargo.message.Refusal;
import dev.embargo.message.StatedWindow;
import dev.embargo.message.Window;
import dev.embargo.parsing.WaysIn;
import dev.embargo.store.ClockReading;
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

/** Moves the windows of many scheduled messages with a few statements. */
@Singleton
final class Rescheduling {
  /** Messages that already have the window are in neither part. */
  record Result(int moved, List<Refusal> refused) {}

  private final Sources sources;
  private final ClosingEvents closingEvents;

  Rescheduling(Sources sources, ClosingEvents closingEvents) {
    this.sources = sources;
    this.closingEvents = closingEvents;
  }

  Result move(Tx tx, long[] ids, StatedWindow stated, Caller caller) {
    long[] scheduled = Ids.of(TimerTable.lock(tx, ids), TimerRow::id);
    long now = ClockReading.now(tx);
    List<Refusal> refused = new ArrayList<>();
    Map<Long, List<Long>> byMargin = new HashMap<>();
    for (MessageRow message : MessageTable.read(tx, scheduled, false)) {
      try {
        Window window = stated.resolve(now, message.window());
        long margin = sources.named(message.addressing().source()).releaseMargin();
        if (window.isClosedAt(Math.max(now, window.start() + margin))) {
          throw window.closed();
        }
        message.addressing().check(window);
        if (!window.equals(message.window())) {
          byMargin.computeIfAbsent(margin, any -> new ArrayList<>()).add(message.id());
        }
      } catch (Refusal refusal) {
        refused.add(refusal);
      }
    }
    Long start = stated.start() == null ? null : stated.start().millis();
    Long end = stated.end() == null ? null : stated.end().millis();
    long[] moved = Ids.of(byMargin.values().stream().flatMap(List::stream).toList());
    MessageTable.moveWindows(tx, moved, start, end);
    byMargin.forEach(
        (margin, those) ->
            TimerTable.move(
                tx, Ids.of(those), start == null ? null : Long.valueOf(start + margin), end));
    closingEvents.follow(tx, moved);
    HistoryTable.add(tx, moved, "edited", WaysIn.rest(caller), "Rescheduled with others.");
    return new Result(moved.length, refused);
  }
}
