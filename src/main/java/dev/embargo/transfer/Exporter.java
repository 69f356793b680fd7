package dev.embargo.transfer;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.embargo.config.VirtualHosts;
import dev.embargo.control.Destinations;
import dev.embargo.control.Readings;
import dev.embargo.format.ExportFormat;
import dev.embargo.format.ExportFormat.Kind;
import dev.embargo.message.Caller;
import dev.embargo.message.ScheduleKey;
import dev.embargo.message.Scope;
import dev.embargo.message.VirtualHost;
import dev.embargo.store.ClockReading;
import dev.embargo.store.Database;
import dev.embargo.store.Ids;
import dev.embargo.store.lookup.Cursor;
import dev.embargo.store.lookup.Filter;
import dev.embargo.store.lookup.ReadingTable;
import dev.embargo.store.messages.KeyVersionTable;
import dev.embargo.store.recurring.ScheduleRow;
import dev.embargo.store.recurring.ScheduleTable;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Writes an export in short transactions, so that it holds nothing back however slowly it is read.
 * Rules come first, so that a pause holds what follows. Schedules come last, so that the
 * occurrences which they have made ahead are there before they could be made again.
 */
@Singleton
public final class Exporter {
  /** An export that has been checked, and can be written. */
  public interface Export {
    /** Returns how many lines of data it wrote. */
    long writeTo(OutputStream out) throws IOException;
  }

  /** With no other filter than these, an export holds more than messages. */
  private static final Set<String> SCOPES = Set.of("tenant", "vhost");

  private static final int PAGE = 1_000;
  private static final long LONGEST_TRANSACTION_MILLIS = 30_000;

  private final Database database;
  private final Destinations destinations;
  private final Readings readings;
  private final VirtualHosts hosts;
  private final ObjectMapper mapper;

  Exporter(
      Database database,
      Destinations destinations,
      Readings readings,
      VirtualHosts hosts,
      ObjectMapper mapper) {
    this.readings = readings;
    this.database = database.forSearches();
    this.destinations = destinations;
    this.hosts = hosts;
    this.mapper = mapper;
  }

  /** Whatever can be refused is refused here, before a reply has begun. */
  public Export prepare(Map<String, String> given, boolean ended, Caller caller) {
    Filter filter = Filter.of(given, caller);
    boolean whole = SCOPES.containsAll(given.keySet());
    Scope scope = new Scope(filter.hosts(), filter.tenant());
    long now = database.statements(ClockReading::now);
    MessageWalk walk =
        new MessageWalk(database, filter, ended || filter.state() != null, this::isOurs);
    return stream -> {
      LineWriter out = new LineWriter(mapper, stream);
      out.frame(ExportFormat.line(Kind.START).put("at", LineValues.time(now)));
      if (whole && filter.tenant() == null) {
        writeRules(out, scope, caller);
      }
      while (walk.hasMore()) {
        writeMessages(out, walk.next(), caller);
        out.keepAlive();
      }
      if (whole) {
        writeVersions(out, scope);
        writeSchedules(out, scope, caller, walk, now - LONGEST_TRANSACTION_MILLIS);
      }
      out.frame(ExportFormat.line(Kind.END).put(ExportFormat.LINES, out.lines()));
      return out.lines();
    };
  }

  /** A deployment with another prefix can share the database, and delivers its own messages. */
  private boolean isOurs(VirtualHost vhost) {
    return vhost.prefix().equals(hosts.byDefault().prefix());
  }

  private void writeMessages(LineWriter out, List<MessageLine> lines, Caller caller)
      throws IOException {
    readings.record(
        caller,
        ReadingTable.What.EXPORT,
        lines.stream()
            .flatMap(line -> Stream.of(line, line.closingEvent()))
            .filter(Objects::nonNull)
            .map(MessageLine::id)
            .mapToLong(Long::parseLong)
            .toArray());
    for (MessageLine line : lines) {
      out.line(line);
    }
  }

  private void writeRules(LineWriter out, Scope scope, Caller caller) throws IOException {
    for (VirtualHost vhost : hosts.all().stream().filter(scope::covers).toList()) {
      for (Destinations.Setting rule : destinations.settings(vhost, caller)) {
        out.line(new RuleLine(ExportFormat.VERSION, Kind.RULE.label(), vhost.name(), rule));
      }
    }
  }

  private void writeVersions(LineWriter out, Scope scope) throws IOException {
    List<KeyVersionTable.Version> page = List.of();
    do {
      ScheduleKey after = page.isEmpty() ? null : page.getLast().key();
      page = database.statements(tx -> KeyVersionTable.after(tx, after, PAGE));
      for (KeyVersionTable.Version seen : page) {
        ScheduleKey key = seen.key();
        if (isOurs(key.vhost())
            && scope.covers(key.vhost())
            && (scope.tenant() == null || scope.tenant().equals(key.tenant()))) {
          out.line(
              new VersionLine(
                  ExportFormat.VERSION,
                  Kind.VERSION.label(),
                  key.name(),
                  LineValues.unlessEmpty(key.tenant()),
                  key.vhost().name(),
                  seen.version()));
        }
      }
      out.keepAlive();
    } while (page.size() == PAGE);
  }

  /** A page leaves out the messages, which can be large, so each schedule is then read alone. */
  private void writeSchedules(
      LineWriter out, Scope scope, Caller caller, MessageWalk walk, long began) throws IOException {
    List<ScheduleRow> page = List.of();
    do {
      Cursor after = page.isEmpty() ? null : ScheduleTable.cursorAfter(page.getLast().key());
      page = database.statements(tx -> ScheduleTable.page(tx, scope, after, PAGE));
      for (ScheduleRow listed : page) {
        Optional<ScheduleRow> row = database.statements(tx -> ScheduleTable.find(tx, listed.key()));
        if (row.isPresent() && isOurs(listed.key().vhost())) {
          // It has moved on past whatever it has made since the messages were read.
          writeMessages(
              out, walk.acceptedAfter(Ids.of(row.get().progress().latestIds()), began), caller);
          readings.record(caller, ReadingTable.What.EXPORT, listed.key());
          out.line(ScheduleLine.of(row.get()));
        }
      }
    } while (page.size() == PAGE);
  }
}
