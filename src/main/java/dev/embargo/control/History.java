package dev.embargo.control;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.embargo.config.Source;
import dev.embargo.message.Window;
import dev.embargo.store.lookup.MessageRecord;
import dev.embargo.store.lookup.Records;
import dev.embargo.store.messages.Standing;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Tells a message's story from its record and its events, since the usual path writes no event. */
public final class History {
  /** One thing that happened. Repeats are counted, not timed, so theirs has no time. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Entry(
      @Nullable Instant at,
      String event,
      @Nullable String by,
      @Nullable String detail,
      @Nullable Before before) {
    Entry(@Nullable Instant at, String event, @Nullable String by, @Nullable String detail) {
      this(at, event, by, detail, null);
    }
  }

  /** Where a message stood before a change. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Before(
      @Nullable Instant visibleFrom,
      @Nullable Instant visibleTo,
      String exchange,
      String routingKey) {
    static @Nullable Before of(Standing.@Nullable Before old) {
      return old == null
          ? null
          : new Before(
              Window.instant(old.startsAt()),
              Window.instant(old.endsAt()),
              old.destination().exchange(),
              old.destination().routingKey());
    }
  }

  private History() {}

  public static List<Entry> of(Records.Detail detail) {
    MessageRecord message = detail.message();
    List<Entry> entries = new ArrayList<>();
    String source =
        message.source().equals(Source.BUILT_IN) ? "" : " through source " + message.source();
    entries.add(
        new Entry(
            Instant.ofEpochMilli(message.acceptedAt()),
            "accepted",
            message.wayIn(),
            "Accepted"
                + source
                + (message.appId() == null ? "." : " from application " + message.appId() + ".")));
    List<Entry> timed = new ArrayList<>();
    detail
        .events()
        .forEach(event ->
            timed.add(
                new Entry(
                    Instant.ofEpochMilli(event.at()),
                    event.kind(),
                    event.actor(),
                    event.detail(),
                    Before.of(event.before()))));
    detail
        .readings()
        .forEach(reading ->
            timed.add(
                new Entry(
                    Instant.ofEpochMilli(reading.at()),
                    "read",
                    reading.reader(),
                    reading.what().sentence)));
    if (message.endedAt() != null) {
      timed.add(
          new Entry(
              Instant.ofEpochMilli(message.endedAt()), message.state(), null, message.reason()));
    }
    timed.sort(Comparator.comparing(entry -> Objects.requireNonNull(entry.at())));
    if (message.repeats() > 0) {
      entries.add(
          new Entry(
              null,
              "repeated",
              null,
              "It arrived "
                  + (message.repeats() == 1 ? "once more." : message.repeats() + " more times.")));
    }
    entries.addAll(timed);
    return entries;
  }
}
