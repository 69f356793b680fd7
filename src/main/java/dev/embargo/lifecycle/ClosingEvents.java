package dev.embargo.lifecycle;

import dev.embargo.message.Ending;
import dev.embargo.message.Reason;
import dev.embargo.message.State;
import dev.embargo.store.Database;
import dev.embargo.store.Ids;
import dev.embargo.store.Tx;
import dev.embargo.store.messages.Closable;
import dev.embargo.store.messages.ClosingEventTable;
import dev.embargo.store.messages.ClosingEventTable.Link;
import dev.embargo.store.messages.MessageRow;
import dev.embargo.store.messages.MessageTable;
import dev.embargo.store.messages.OutcomeTable;
import dev.embargo.store.messages.TimerRow;
import dev.embargo.store.messages.TimerTable;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A closing event is an ordinary message, due at the end of the one that it closes. It is committed
 * before that one is published, so it exists exactly when a copy may have left.
 */
@Singleton
public final class ClosingEvents {
  private static final int FEW = 4;
  private static final Ending SUPERSEDED =
      Ending.of(
          State.REPLACED,
          Reason.SUPERSEDED,
          "A later message under the same key was delivered, so this take-down is not needed.");

  private final Database database;

  ClosingEvents(Database database) {
    this.database = database;
  }

  /** Commits a closing event for each of these, none of which has one. */
  public List<Link> writeAhead(List<Closable> messages, MessageTable.Reservation reserved) {
    List<MessageRow> events = eventsFor(messages, reserved);
    database.insertBeside(messages.size() <= FEW, tx -> insert(tx, messages, events));
    return events.stream()
        .map(event -> new Link(Objects.requireNonNull(event.origin().closes()), event.id()))
        .toList();
  }

  private static List<MessageRow> eventsFor(
      List<Closable> messages, MessageTable.Reservation reserved) {
    List<MessageRow> events = new ArrayList<>();
    for (Closable message : messages) {
      events.add(
          ClosingEventMessage.of(message, reserved.firstId() + events.size(), reserved.now()));
    }
    return events;
  }

  private void insert(Tx tx, List<Closable> messages, List<MessageRow> events) {
    MessageTable.insert(tx, events);
    TimerTable.insert(
        tx,
        events.stream()
            .map(event -> new TimerTable.NewTimer(event, event.window().start()))
            .toList(),
        database.lanes());
    ClosingEventTable.insert(tx, messages, events);
  }

  /** Removes closing events that were written ahead of a publish that reached no queue. */
  public void withdraw(Tx tx, List<Link> links) {
    if (!links.isEmpty()) {
      ClosingEventTable.unlink(tx, Ids.of(links, Link::messageId));
      MessageTable.remove(tx, Ids.of(waiting(tx, links), Link::closingEventId));
    }
  }

  /**
   * Writes the waiting closing events of changed messages again, with their new ends and exchanges.
   * One that has left is forgotten, so that the next publish gets another.
   */
  void follow(Tx tx, long[] messageIds) {
    List<Link> links = ClosingEventTable.of(tx, messageIds);
    if (!links.isEmpty()) {
      long[] stillOwed = Ids.of(waiting(tx, links), Link::messageId);
      withdraw(tx, links);
      List<Closable> messages =
          MessageTable.read(tx, stillOwed, false).stream().map(Closable::of).toList();
      insert(tx, messages, eventsFor(messages, MessageTable.reserve(tx)));
    }
  }

  /**
   * Ends the closing events whose successors have been delivered; each link holds the successor.
   * That includes a failed one, since its retry would remove the correction.
   */
  public void supersede(Tx tx, List<Link> links) {
    if (!links.isEmpty()) {
      long[] ids = Ids.of(links, Link::closingEventId);
      TimerTable.end(tx, Ids.of(TimerTable.lock(tx, ids), TimerRow::id), SUPERSEDED);
      OutcomeTable.endForGood(tx, ids, SUPERSEDED);
      ClosingEventTable.retirePredecessors(tx, Ids.of(links, Link::messageId));
    }
  }

  private static List<Link> waiting(Tx tx, List<Link> links) {
    Set<Long> locked =
        TimerTable.lock(tx, Ids.of(links, Link::closingEventId)).stream()
            .map(TimerRow::id)
            .collect(Collectors.toSet());
    return links.stream().filter(link -> locked.contains(link.closingEventId())).toList();
  }
}
