package dev.embargo.transfer;

import static dev.embargo.transfer.LineValues.millis;
import static dev.embargo.transfer.LineValues.required;
import static dev.embargo.transfer.LineValues.time;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.embargo.format.ExportFormat;
import dev.embargo.message.Timing;
import dev.embargo.message.Window;
import dev.embargo.recurring.Recurrence;
import dev.embargo.recurring.ScheduleDefinitions;
import dev.embargo.store.recurring.ScheduleRow;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A recurring schedule in an export. docs/import-and-export.md explains its fields. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record ScheduleLine(
    int embargo,
    String kind,
    @Nullable String name,
    @Nullable String tenant,
    @Nullable String vhost,
    @Nullable String cron,
    @Nullable Long every,
    @Nullable String zone,
    @Nullable String startAt,
    @Nullable String endAt,
    @Nullable Long window,
    @Nullable String missed,
    boolean paused,
    @Nullable String reason,
    @Nullable String since,
    @Nullable String nextAt,
    @Nullable List<@Nullable String> occurrences,
    @Nullable String message) {

  static ScheduleLine of(ScheduleRow row) {
    ScheduleRow.Definition definition = row.definition();
    Timing timing = definition.timing();
    long nextAt = row.progress().nextAt();
    return new ScheduleLine(
        ExportFormat.VERSION,
        ExportFormat.Kind.SCHEDULE.label(),
        row.key().name(),
        LineValues.unlessEmpty(row.key().tenant()),
        row.key().vhost().name(),
        timing.cron(),
        timing.every(),
        timing.zone(),
        time(timing.startAt()),
        time(timing.endAt()),
        definition.window(),
        definition.missed(),
        row.paused(),
        row.reason(),
        time(row.since()),
        nextAt == Window.NEVER ? null : time(nextAt),
        row.progress().latestIds().stream().<@Nullable String>map(Object::toString).toList(),
        definition.message());
  }

  ScheduleRow.Definition definition() {
    return ScheduleDefinitions.of(
        Recurrence.read(cron, every == null ? null : every.toString(), zone, startAt, endAt),
        window,
        missed,
        () -> required("message", message));
  }

  ScheduleRow.Progress progress() {
    Long next = paused ? null : millis("nextAt", nextAt);
    return new ScheduleRow.Progress(
        Objects.requireNonNullElse(next, Window.NEVER),
        occurrences == null
            ? List.of()
            : occurrences.stream()
                .map(id -> required("occurrences", LineValues.id("occurrences", id)))
                .toList());
  }
}
