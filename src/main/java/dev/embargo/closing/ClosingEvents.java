package dev.embargo.closing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.embargo.message.Addressing;
import dev.embargo.message.Content;
import dev.embargo.message.Destination;
import dev.embargo.message.Ending;
import dev.embargo.message.Envelope;
import dev.embargo.message.FieldValue;
import dev.embargo.message.OwnHeaders;
import dev.embargo.message.Property;
import dev.embargo.message.Reason;
import dev.embargo.message.Refusal;
import dev.embargo.message.State;
import dev.embargo.store.ClockReading;
import dev.embargo.store.ClosingEventTable;
import dev.embargo.store.ClosingEventTable.Link;
import dev.embargo.store.Database;
import dev.embargo.store.HistoryTable;
import dev.embargo.store.Ids;
import dev.embargo.store.MessageRow;
import dev.embargo.store.MessageTable;
import dev.embargo.store.TimerRow;
import dev.embargo.store.TimerTable;
import dev.embargo.store.Tx;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Closing events. A take-down is an ordinary message, due at the end of the one that it closes. It
 * is committed before that one is published, so it exists exactly when a copy may have left.
 */
@Singleton
public final class ClosingEvents {
  private static final String WAY_IN = "closing event";
  private static final Ending SUPERSEDED =
      Ending.of(
          State.REPLACED,
          Reason.SUPERSEDED,
          "A later message under the same key was delivered, so this take-down is not needed.");

  private final Database database;

  ClosingEvents(Database database) {
    this.database = database;
  }

  /** Commits a take-down for each of these that has none, and returns the links that are new. */
  public List<Link> writeAhead(long[] messageIds) {
    return messageIds.length == 0
        ? List.of()
        : database.beside(
            tx -> {
              Set<Long> covered =
                  ClosingEventTable.of(tx, messageIds).stream()
                      .map(Link::messageId)
                      .collect(Collectors.toSet());
              return create(
                  tx,
                  MessageTable.read(
                      tx,
                      Arrays.stream(messageIds).filter(id -> !covered.contains(id)).toArray(),
                      false));
            });
  }

  private List<Link> create(Tx tx, List<MessageRow> messages) {
    MessageTable.Reservation reserved = MessageTable.reserve(tx);
    Map<Long, MessageRow> closingEvents = new LinkedHashMap<>();
    for (MessageRow message : messages) {
      closingEvents.put(
          message.id(),
          closingEvent(message, reserved.firstId() + closingEvents.size(), reserved.now()));
    }
    MessageTable.insert(tx, List.copyOf(closingEvents.values()));
    TimerTable.insert(
        tx,
        closingEvents.values().stream()
            .map(row -> new TimerTable.NewTimer(row, row.window().start()))
            .toList(),
        database.lanes());
    ClosingEventTable.insert(
        tx, messages, message -> Objects.requireNonNull(closingEvents.get(message.id())).id());
    return closingEvents.entrySet().stream()
        .map(entry -> new Link(entry.getKey(), entry.getValue().id()))
        .toList();
  }

  private static MessageRow closingEvent(MessageRow message, long id, long now) {
    Addressing addressing = message.addressing();
    Content closed = message.content();
    ObjectNode body =
        JsonNodeFactory.instance
            .objectNode()
            .put("closes", Long.toString(message.id()))
            .put("messageId", closed.messageId())
            .put("correlationId", closed.correlationId())
            .put("key", addressing.key())
            .put("tenant", addressing.tenant().isEmpty() ? null : addressing.tenant())
            .put("routingKey", addressing.destination().routingKey())
            .put("visibleFrom", Instant.ofEpochMilli(message.window().start()).toString())
            .put("visibleTo", Instant.ofEpochMilli(message.window().end()).toString());
    Envelope envelope = new Envelope();
    envelope.setText(Property.CONTENT_TYPE, "application/json");
    envelope.setText(Property.TYPE, "embargo.closed");
    if (!setIfItFits(envelope, Property.MESSAGE_ID, closed.messageId() + ":close")) {
      envelope.setText(Property.MESSAGE_ID, message.id() + ":close");
    }
    if (closed.correlationId() != null) {
      setIfItFits(envelope, Property.CORRELATION_ID, closed.correlationId());
    }
    envelope.headers().put(OwnHeaders.CLOSES, FieldValue.ofText(Long.toString(message.id())));
    Content content = Content.of(envelope, body.toString().getBytes(UTF_8));
    Destination destination =
        new Destination(
            addressing.destination().exchange(), Objects.requireNonNull(addressing.onClose()));
    return new MessageRow(
        id,
        new MessageRow.Origin(now, WAY_IN, 0),
        MessageRow.Identity.unique(content, true),
        message.window().end(),
        null,
        new Addressing(addressing.source(), addressing.tenant(), null, null, null, destination),
        content,
        false);
  }

  private static boolean setIfItFits(Envelope envelope, Property property, String text) {
    try {
      envelope.setText(property, text);
      return true;
    } catch (Refusal tooLongOrNotText) {
      return false;
    }
  }

  /** Removes take-downs that were written ahead of a publish that reached no queue. */
  public void withdraw(Tx tx, List<Link> links) {
    if (!links.isEmpty()) {
      ClosingEventTable.unlink(tx, Ids.of(links, Link::messageId));
      MessageTable.remove(tx, Ids.of(waiting(tx, links), Link::closingEventId));
    }
  }

  /** Writes the waiting take-downs of edited messages again, with their new ends and exchanges. */
  public void follow(Tx tx, long[] messageIds) {
    List<Link> links = ClosingEventTable.of(tx, messageIds);
    if (!links.isEmpty()) {
      long[] stillOwed = Ids.of(waiting(tx, links), Link::messageId);
      withdraw(tx, links);
      create(tx, MessageTable.read(tx, stillOwed, false));
    }
  }

  /**
   * Makes the take-downs that still wait due now, and returns the ids of the messages they close.
   */
  public long[] sendNow(Tx tx, List<Link> links, String by) {
    List<Link> waiting = waiting(tx, links);
    long[] closed = Ids.of(waiting, Link::messageId);
    if (closed.length > 0) {
      long now = ClockReading.now(tx);
      MessageTable.moveWindows(tx, Ids.of(waiting, Link::closingEventId), now, null);
      TimerTable.move(tx, Ids.of(waiting, Link::closingEventId), now, null);
      HistoryTable.add(
          tx, closed, "taken down", by, "Its closing event was sent before the end of the window.");
    }
    return closed;
  }

  /**
   * Locks the waiting take-downs that these keyed messages will supersede, so that none can leave
   * just behind its correction. Each link holds the successor's id.
   */
  public List<Link> lockSuperseded(Tx tx, long[] keyedIds) {
    return waiting(tx, ClosingEventTable.ofPredecessors(tx, keyedIds));
  }

  /** Ends the take-downs from {@link #lockSuperseded} whose successors have been delivered. */
  public void supersede(Tx tx, List<Link> links) {
    if (!links.isEmpty()) {
      TimerTable.end(tx, Ids.of(waiting(tx, links), Link::closingEventId), SUPERSEDED);
      ClosingEventTable.unlinkPredecessors(tx, Ids.of(links, Link::messageId));
    }
  }

  public static long[] leaveOut(Tx tx, long[] ids) {
    return MessageTable.exceptWayIn(tx, ids, WAY_IN);
  }

  /** Whether this is a take-down that would now remove a correction of what it closes. */
  public static boolean isSuperseded(Tx tx, MessageRow message) {
    return message.origin().wayIn().equals(WAY_IN)
        && Envelope.decodeOrEmpty(message.content().envelope()).headers().scalar(OwnHeaders.CLOSES)
            instanceof String closed
        && ClosingEventTable.hasDeliveredSuccessor(tx, Ids.parse(closed));
  }

  private static List<Link> waiting(Tx tx, List<Link> links) {
    Set<Long> locked =
        TimerTable.lock(tx, Ids.of(links, Link::closingEventId)).stream()
            .map(TimerRow::id)
            .collect(Collectors.toSet());
    return links.stream().filter(link -> locked.contains(link.closingEventId())).toList();
  }
}
