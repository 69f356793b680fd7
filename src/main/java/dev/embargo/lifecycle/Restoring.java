package dev.embargo.lifecycle;

import dev.embargo.config.Sources;
import dev.embargo.message.Ending;
import dev.embargo.store.Database;
import dev.embargo.store.Tx;
import dev.embargo.store.messages.Closable;
import dev.embargo.store.messages.ClosingEventTable;
import dev.embargo.store.messages.HistoryTable;
import dev.embargo.store.messages.MessageRow;
import dev.embargo.store.messages.MessageTable;
import dev.embargo.store.messages.OutcomeTable;
import dev.embargo.store.messages.Standing;
import dev.embargo.store.messages.TimerTable;
import dev.embargo.store.recurring.ScheduleTable;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Writes messages from another store as they stood there. What ended there is not news here. */
@Singleton
public final class Restoring {
  private final Database database;
  private final Sources sources;

  Restoring(Database database, Sources sources) {
    this.database = database;
    this.sources = sources;
  }

  public void restore(Tx tx, List<WholeMessage> messages, long now) {
    List<WholeMessage> all = new ArrayList<>(messages);
    List<Closable> closed = new ArrayList<>();
    List<MessageRow> closingEvents = new ArrayList<>();
    for (WholeMessage message : messages) {
      WholeMessage closingEvent = message.closingEvent();
      if (closingEvent != null) {
        all.add(closingEvent);
        closed.add(Closable.of(message.row()));
        closingEvents.add(closingEvent.row());
      }
    }
    MessageTable.insert(tx, all.stream().map(WholeMessage::row).toList());
    writeStandings(tx, all, now);
    ClosingEventTable.insert(tx, closed, closingEvents);
    Map<Long, List<Standing.Event>> history = new HashMap<>();
    Map<Long, Long> repeats = new HashMap<>();
    for (WholeMessage message : all) {
      if (!message.standing().history().isEmpty()) {
        history.put(message.row().id(), message.standing().history());
      }
      if (message.standing().repeats() > 0) {
        repeats.put(message.row().id(), (long) message.standing().repeats());
      }
    }
    HistoryTable.restore(tx, history);
    MessageTable.countRepeats(tx, repeats);
  }

  private void writeStandings(Tx tx, List<WholeMessage> messages, long now) {
    List<TimerTable.NewTimer> timers = new ArrayList<>();
    List<TimerTable.Move> turns = new ArrayList<>();
    Map<Long, Long> lapses = new HashMap<>();
    List<OutcomeTable.NewOutcome> outcomes = new ArrayList<>();
    for (WholeMessage message : messages) {
      MessageRow row = message.row();
      Standing standing = message.standing();
      Ending ending = standing.ending();
      if (ending != null) {
        outcomes.add(new OutcomeTable.NewOutcome(row, ending, standing));
        continue;
      }
      // The later of the two stores' margins holds.
      DueTime here = DueTime.of(row, sources.of(row.addressing()));
      long dueAt = Math.max(here.at(), Objects.requireNonNullElse(standing.dueAt(), here.at()));
      if (new DueTime(row.window(), dueAt).isTooLate(now)) {
        outcomes.add(new OutcomeTable.NewOutcome(row, Ending.CLOSED_ON_ARRIVAL));
        continue;
      }
      int size = row.content().size();
      timers.add(new TimerTable.NewTimer(row, dueAt, size, standing.wasDue()));
      if (standing.turn() != null) {
        turns.add(new TimerTable.Move(row, true, dueAt, standing.turn(), size));
      }
      if (standing.lapsesAt() != null && standing.lapsesAt() < row.window().end()) {
        lapses.put(row.id(), standing.lapsesAt());
      }
    }
    TimerTable.insert(tx, timers, database.lanes());
    if (!turns.isEmpty()) {
      TimerTable.move(tx, turns, database.lanes());
    }
    ScheduleTable.letLapse(tx, lapses);

    OutcomeTable.insert(tx, outcomes, now);
  }
}
