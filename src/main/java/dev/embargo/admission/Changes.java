package dev.embargo.admission;

import dev.embargo.closing.ClosingEvents;
import dev.embargo.message.Ending;
import dev.embargo.message.ScheduleKey;
import dev.embargo.message.State;
import dev.embargo.message.Window;
import dev.embargo.store.ClosingEventTable;
import dev.embargo.store.EarlierMessages;
import dev.embargo.store.HistoryTable;
import dev.embargo.store.Ids;
import dev.embargo.store.MessageRow;
import dev.embargo.store.MessageTable;
import dev.embargo.store.OutcomeTable;
import dev.embargo.store.TimerTable;
import dev.embargo.store.Tx;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** What a batch has decided, and the few statements that store all of it. */
final class Changes {
  private final List<ExistingMessage> added = new ArrayList<>();
  private final List<ExistingMessage> ended = new ArrayList<>();
  final List<Long> repeated = new ArrayList<>();
  final List<Long> retired = new ArrayList<>();
  final List<HistoryTable.Entry> history = new ArrayList<>();
  private final Map<String, List<Long>> discardedBySender = new HashMap<>();
  final Map<ScheduleKey, Long> newVersions = new HashMap<>();
  final Map<String, List<ClosingEventTable.Link>> takeDownsBySender = new HashMap<>();

  ExistingMessage add(MessageRow row, Window window) {
    ExistingMessage known =
        new ExistingMessage(
            row.id(),
            row.content().messageId(),
            window,
            row.identity().keyedDigest(),
            State.SCHEDULED);
    known.unwritten = row;
    added.add(known);
    return known;
  }

  void end(ExistingMessage message, Ending ending) {
    message.end(ending);
    if (message.unwritten == null) {
      ended.add(message);
    }
  }

  void discard(List<Long> ids, String sender) {
    if (!ids.isEmpty()) {
      discardedBySender.computeIfAbsent(sender, any -> new ArrayList<>()).addAll(ids);
    }
  }

  void retire(ExistingMessage message) {
    if (message.unwritten == null) {
      retired.add(message.id);
    } else {
      message.unwritten =
          message.unwritten.with(MessageRow.Identity.unique(message.unwritten.content(), true));
    }
  }

  void write(Tx tx, long now, int lanes, ClosingEvents closingEvents) {
    List<MessageRow> rows = new ArrayList<>();
    List<TimerTable.NewTimer> timers = new ArrayList<>();
    List<OutcomeTable.NewOutcome> outcomes = new ArrayList<>();
    for (ExistingMessage message : added) {
      MessageRow row = Objects.requireNonNull(message.unwritten);
      rows.add(row);
      if (message.ending == null) {
        timers.add(new TimerTable.NewTimer(row, message.dueAt));
      } else {
        outcomes.add(new OutcomeTable.NewOutcome(row, message.ending));
      }
    }
    EarlierMessages.retire(tx, retired);
    MessageTable.insert(tx, rows);
    TimerTable.insert(tx, timers, lanes);
    OutcomeTable.insert(tx, outcomes, now);
    ended.stream()
        .collect(Collectors.groupingBy(message -> Objects.requireNonNull(message.ending)))
        .forEach(
            (ending, those) -> TimerTable.end(tx, Ids.of(those, message -> message.id), ending));
    discardedBySender.forEach((sender, ids) -> OutcomeTable.discard(tx, Ids.of(ids), sender));
    EarlierMessages.countRepeats(tx, repeated);
    EarlierMessages.saveVersions(tx, newVersions);
    HistoryTable.add(tx, history);
    takeDownsBySender.forEach((sender, links) -> closingEvents.sendNow(tx, links, sender));
  }
}
