package dev.embargo.transfer;

import dev.embargo.lifecycle.WholeMessage;
import dev.embargo.message.Caller;
import dev.embargo.message.VirtualHost;
import dev.embargo.store.Database;
import dev.embargo.store.Ids;
import dev.embargo.store.Tx;
import dev.embargo.store.lookup.Cursor;
import dev.embargo.store.lookup.Filter;
import dev.embargo.store.lookup.Search;
import dev.embargo.store.messages.MessageRow;
import dev.embargo.store.messages.MessageTable;
import dev.embargo.store.transfer.ExportTable;
import dev.embargo.store.transfer.ExportTable.Entry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Goes through the messages of an export, a bounded number of bytes at a time. A message and its
 * closing event go as one, if either matches.
 */
final class MessageWalk {
  private static final Filter EVERYTHING = Filter.of(Map.of(), Caller.service(null));
  private static final int PAGE = 2_000;
  private static final int MOST_BYTES = 2 << 20;

  private final Database database;
  private final Filter filter;
  private final boolean ended;
  private final Predicate<VirtualHost> ours;
  private final Deque<Entry> chosen = new ArrayDeque<>();
  private long lastId;
  private @Nullable Cursor cursor;
  private boolean reachedEnd;

  MessageWalk(Database database, Filter filter, boolean ended, Predicate<VirtualHost> ours) {
    this.ours = ours;
    this.database = database;
    this.filter = filter;
    this.ended = ended;
  }

  boolean hasMore() {
    return !reachedEnd || !chosen.isEmpty();
  }

  /** May be empty before the end. */
  List<MessageLine> next() {
    if (chosen.isEmpty()) {
      long[] ids = nextIds();
      chosen.addAll(database.transaction(tx -> choose(tx, ids)));
    }
    List<Entry> some = new ArrayList<>();
    for (long bytes = 0; bytes < MOST_BYTES && !chosen.isEmpty(); ) {
      bytes += chosen.getFirst().size();
      some.add(chosen.removeFirst());
    }
    return some.isEmpty() ? List.of() : database.transaction(tx -> lines(tx, read(tx, some)));
  }

  /**
   * Those of these messages that came after a moment, and that the walk may have been too early
   * for.
   */
  List<MessageLine> acceptedAfter(long[] ids, long moment) {
    return database.transaction(tx -> {
      List<MessageRow> late =
          MessageTable.read(tx, ids, false).stream()
              .filter(row -> row.origin().acceptedAt() > moment)
              .toList();
      return late.isEmpty()
          ? List.of()
          : lines(tx, read(tx, choose(tx, Ids.of(late, MessageRow::id))));
    });
  }

  private List<MessageLine> lines(Tx tx, List<WholeMessage> messages) {
    List<Long> replayed =
        messages.stream()
            .map(message -> message.row().origin().replays())
            .filter(Objects::nonNull)
            .toList();
    Map<Long, MessageRow> originals = new HashMap<>();
    if (!replayed.isEmpty()) {
      MessageTable.read(tx, Ids.of(replayed), false).forEach(row -> originals.put(row.id(), row));
    }
    return messages.stream()
        .filter(message -> ours.test(message.row().addressing().vhost()))
        .map(message -> MessageLine.of(message, originals.get(message.row().origin().replays())))
        .toList();
  }

  /**
   * An index serves where the filter names few messages. Otherwise it goes by id, which no change
   * moves: along the timers it could miss one that is rescheduled meanwhile.
   */
  private long[] nextIds() {
    boolean named =
        Stream.of(filter.messageId(), filter.correlationId(), filter.key(), filter.search())
            .anyMatch(Objects::nonNull);
    if (named) {
      Search.Page page = database.transaction(tx -> Search.find(tx, filter, cursor, PAGE));
      cursor = page.next();
      reachedEnd = cursor == null;
      return Ids.of(page.ids());
    }
    long[] ids = database.statements(tx -> ExportTable.idsAfter(tx, lastId, PAGE));
    reachedEnd = ids.length < PAGE;
    lastId = reachedEnd ? lastId : ids[ids.length - 1];
    return ids;
  }

  private List<Entry> choose(Tx tx, long[] ids) {
    List<Entry> wanted = wanted(tx, ids);
    Set<Long> carriers =
        wanted.stream()
            .map(Entry::closes)
            .filter(Objects::nonNull)
            .collect(Collectors.toCollection(HashSet::new));
    wanted(tx, Ids.of(carriers)).forEach(exportedAnyway -> carriers.remove(exportedAnyway.id()));
    return Stream.concat(
            wanted.stream().filter(entry -> entry.closes() == null),
            ExportTable.entries(tx, Ids.of(carriers)).stream())
        .toList();
  }

  private List<Entry> wanted(Tx tx, long[] ids) {
    long[] matching =
        ids.length == 0 || filter.equals(EVERYTHING)
            ? ids
            : Ids.of(Search.matching(tx, filter, ids));
    return ExportTable.entries(tx, matching).stream()
        .filter(entry -> ended || entry.matters())
        .toList();
  }

  /** An edit makes a closing event anew, so a message whose event has gone is looked at again. */
  private static List<WholeMessage> read(Tx tx, List<Entry> entries) {
    long[] eventIds =
        entries.stream()
            .map(Entry::closingEvent)
            .filter(Objects::nonNull)
            .mapToLong(id -> id)
            .toArray();
    Map<Long, Entry> events =
        ExportTable.entries(tx, eventIds).stream()
            .collect(Collectors.toMap(Entry::id, event -> event));
    long[] ids =
        Stream.concat(entries.stream(), events.values().stream()).mapToLong(Entry::id).toArray();
    Map<Long, MessageRow> rows =
        MessageTable.read(tx, ids, true).stream()
            .collect(Collectors.toMap(MessageRow::id, row -> row));
    List<WholeMessage> messages = new ArrayList<>();
    for (Entry entry : entries) {
      MessageRow row = rows.get(entry.id());
      Entry event = events.get(entry.closingEvent());
      MessageRow eventRow = rows.get(entry.closingEvent());
      if (row != null && entry.closingEvent() == null) {
        messages.add(new WholeMessage(row, entry.standing(), null));
      } else if (row != null && event != null && eventRow != null) {
        messages.add(
            new WholeMessage(
                row, entry.standing(), new WholeMessage(eventRow, event.standing(), null)));
      } else if (row != null) {
        messages.addAll(read(tx, ExportTable.entries(tx, new long[] {entry.id()})));
      }
    }
    return messages;
  }
}
