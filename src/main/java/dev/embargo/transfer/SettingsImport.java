package dev.embargo.transfer;

import static dev.embargo.transfer.LineValues.required;

import dev.embargo.config.Limits;
import dev.embargo.config.VirtualHosts;
import dev.embargo.control.Destinations;
import dev.embargo.lifecycle.MessageLocks;
import dev.embargo.message.Precondition;
import dev.embargo.message.Refusal;
import dev.embargo.message.ScheduleKey;
import dev.embargo.message.VirtualHost;
import dev.embargo.recurring.Schedules;
import dev.embargo.store.ClockReading;
import dev.embargo.store.Database;
import dev.embargo.store.messages.KeyVersionTable;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Imports what is not a message: rules, schedules and versions. It overwrites none of them. */
@Singleton
final class SettingsImport {
  /** A checked line. */
  record Version(long line, ScheduleKey key, long version) {}

  private final Database database;
  private final Destinations destinations;
  private final Schedules schedules;
  private final Limits limits;
  private final VirtualHosts hosts;

  SettingsImport(
      Database database,
      Destinations destinations,
      Schedules schedules,
      Limits limits,
      VirtualHosts hosts) {
    this.database = database;
    this.destinations = destinations;
    this.schedules = schedules;
    this.limits = limits;
    this.hosts = hosts;
  }

  /** Returns whether it is new here. */
  boolean rule(RuleLine line, ImportScope scope) {
    Destinations.Setting rule =
        required("rule", line.rule()).at(database.statements(ClockReading::now));
    if (!rule.saysSomething()) {
      return false;
    }
    VirtualHost vhost = scope.vhostOf(line.vhost(), hosts);
    String exchange = required("rule.exchange", rule.exchange());
    for (Destinations.Setting old : destinations.settings(vhost, scope.caller())) {
      if (old.equals(rule)) {
        return false;
      }
      if (old.exchange().equals(exchange) && Objects.equals(old.routingKey(), rule.routingKey())) {
        throw Refusal.of(
            Refusal.Kind.CONFLICT,
            "This destination has other settings here, which stay as they are");
      }
    }
    if (!scope.dryRun()) {
      destinations.change(
          vhost.name(),
          exchange,
          rule.routingKey(),
          Precondition.NONE,
          old -> rule,
          scope.caller());
    }
    return true;
  }

  /** Returns whether it is new here. */
  boolean schedule(ScheduleLine line, ImportScope scope) {
    return schedules.restore(
        new Schedules.Restored(
            key("name", line.name(), line.tenant(), line.vhost(), scope),
            line.definition(),
            required("since", LineValues.millis("since", line.since())),
            line.paused(),
            LineValues.text(line.reason()),
            line.progress()),
        scope.dryRun());
  }

  Version read(long number, VersionLine line, ImportScope scope) {
    return new Version(
        number,
        key("key", line.key(), line.tenant(), line.vhost(), scope),
        required("version", line.version()));
  }

  List<LineResult> commit(List<Version> lines, ImportScope scope) {
    return database.transaction(tx -> {
      MessageLocks.instructions(tx);
      Map<ScheduleKey, Long> seen =
          KeyVersionTable.of(tx, lines.stream().map(Version::key).distinct().toList());
      Map<ScheduleKey, Long> raised = new HashMap<>();
      List<LineResult> results = new ArrayList<>();
      for (Version line : lines) {
        Long old = seen.get(line.key());
        boolean higher = old == null || line.version() > old;
        if (higher) {
          raised.merge(line.key(), line.version(), Math::max);
        }
        results.add(LineResult.of(line.line(), higher));
      }
      if (!scope.dryRun()) {
        KeyVersionTable.save(tx, raised);
      }
      return results;
    });
  }

  private ScheduleKey key(
      String field,
      @Nullable String name,
      @Nullable String tenant,
      @Nullable String vhost,
      ImportScope scope) {
    return new ScheduleKey(
        scope.vhostOf(vhost, hosts),
        limits.checkedName("tenant", scope.tenantOf(tenant)),
        limits.checkedName(field, required(field, name)));
  }
}
