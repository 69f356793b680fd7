package dev.embargo.api;

import dev.embargo.control.Lookups;
import dev.embargo.control.Readings;
import dev.embargo.message.Refusal;
import dev.embargo.recurring.Schedules;
import dev.embargo.store.lookup.MessageRecord;
import dev.embargo.store.lookup.ReadingTable.What;
import dev.embargo.store.lookup.Records;
import jakarta.inject.Singleton;
import jakarta.ws.rs.core.Response;
import java.util.List;

/** Makes the replies that can hold stored content: only for an operator, and only on record. */
@Singleton
final class ContentViews {
  private final Lookups lookups;
  private final Readings readings;
  private final Callers callers;

  ContentViews(Lookups lookups, Readings readings, Callers callers) {
    this.lookups = lookups;
    this.readings = readings;
    this.callers = callers;
  }

  Response detail(long id) {
    Records.Detail detail = lookups.detail(id, callers.current());
    if (callers.seesContent() && !detail.envelope().headers().entries().isEmpty()) {
      readings.record(callers.current(), What.HEADERS, id);
    }
    recordValues(List.of(detail.message()));
    return DetailView.response(detail, callers.seesContent());
  }

  List<MessageView> records(List<MessageRecord> messages) {
    recordValues(messages);
    boolean content = callers.seesContent();
    return messages.stream().map(message -> MessageView.of(message, content)).toList();
  }

  private void recordValues(List<MessageRecord> messages) {
    if (callers.seesContent()) {
      readings.record(
          callers.current(),
          What.VALUE,
          messages.stream()
              .filter(message -> message.value() != null)
              .mapToLong(message -> message.id())
              .toArray());
    }
  }

  /** Runs an action whose refusal may quote a value from the stored message. */
  void quoting(long id, Runnable action) {
    try {
      action.run();
    } catch (Refusal refusal) {
      if (refusal.value() != null && refusal.code() != null && callers.seesContent()) {
        readings.record(callers.current(), What.VALUE, id);
      }
      throw refusal;
    }
  }

  RecurringView schedule(Schedules.Schedule schedule) {
    if (callers.seesContent()) {
      readings.record(callers.current(), What.SCHEDULE, schedule.row().key());
    }
    return RecurringView.of(schedule, callers.seesContent());
  }
}
