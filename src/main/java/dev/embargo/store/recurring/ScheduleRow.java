package dev.embargo.store.recurring;

import dev.embargo.message.Destination;
import dev.embargo.message.Precondition;
import dev.embargo.message.ScheduleKey;
import dev.embargo.message.Timing;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A row of {@code recurring_schedule}; the migration explains its columns. */
public record ScheduleRow(
    ScheduleKey key,
    Definition definition,
    long since,
    Destination destination,
    boolean paused,
    @Nullable String reason,
    Progress progress,
    long revision) {
  /**
   * What its owner wrote.
   *
   * @param message the JSON of its message, which a list leaves out
   */
  public record Definition(Timing timing, @Nullable Long window, String missed, String message) {}

  /** How far it has been turned into messages. */
  public record Progress(long nextAt, List<Long> latestIds) {}

  public String etag() {
    return Precondition.etag(revision);
  }

  /** Its next revision. */
  public ScheduleRow with(boolean nowPaused, @Nullable String why, Progress reached) {
    return new ScheduleRow(
        key, definition, since, destination, nowPaused, why, reached, revision + 1);
  }
}
