package dev.embargo.control;

import dev.embargo.admission.Admission;
import dev.embargo.closing.ClosingEvents;
import dev.embargo.config.Source;
import dev.embargo.config.Sources;
import dev.embargo.message.Addressing;
import dev.embargo.message.Caller;
import dev.embargo.message.DirectiveName;
import dev.embargo.message.Envelope;
import dev.embargo.message.Refusal;
import dev.embargo.message.ScheduleKey;
import dev.embargo.message.State;
import dev.embargo.message.Window;
import dev.embargo.parsing.Arrival;
import dev.embargo.parsing.ArrivalReader;
import dev.embargo.parsing.Instruction;
import dev.embargo.parsing.WaysIn;
import dev.embargo.store.ClockReading;
import dev.embargo.store.Database;
import dev.embargo.store.EarlierMessages;
import dev.embargo.store.HistoryTable;
import dev.embargo.store.Ids;
import dev.embargo.store.Locks;
import dev.embargo.store.MessageRow;
import dev.embargo.store.MessageTable;
import dev.embargo.store.OutcomeTable;
import dev.embargo.store.TimerTable;
import dev.embargo.store.Tx;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Schedules failed, rejected and expired messages again, each validated anew. */
@Singleton
public final class Retries {
  private final Database database;
  private final Sources sources;
  private final ArrivalReader reader;
  private final Admission admission;

  Retries(Database database, Sources sources, ArrivalReader reader, Admission admission) {
    this.database = database;
    this.sources = sources;
    this.reader = reader;
    this.admission = admission;
  }

  public void byId(long id, Caller caller) {
    database.change(
        tx -> {
          MessageTable.read(tx, id, false, caller);
          Refusal refusal = retry(tx, new long[] {id}, caller).get(id);
          if (refusal != null) {
            throw refusal;
          }
        });
  }

  /** Retries what can be, and returns why for the rest. */
  Map<Long, Refusal> retry(Tx tx, long[] ids, Caller caller) {
    Locks.instructions(tx);
    Map<Long, State> states = OutcomeTable.lock(tx, ids);
    Map<Long, Integer> sizes = MessageTable.sizes(tx, ids);
    long now = ClockReading.now(tx);
    Map<Long, Refusal> refused = new HashMap<>();
    List<Long> retried = new ArrayList<>();
    List<TimerTable.NewTimer> timers = new ArrayList<>();
    List<MessageRow> messages = new ArrayList<>(MessageTable.read(tx, ids, false));
    // Newest first, so that of several under one key the last instruction wins.
    Collections.reverse(messages);
    for (MessageRow message : messages) {
      try {
        State state = states.getOrDefault(message.id(), State.SCHEDULED);
        if (!state.canBeRetried()) {
          throw Refusal.of(
              Refusal.Kind.CONFLICT,
              "Only a failed, rejected or expired message can be retried; this one is "
                  + state.label());
        }
        refuseIfSucceeded(tx, message.id(), message.addressing().scheduleKey());
        if (ClosingEvents.isSuperseded(tx, message)) {
          throw Refusal.of(
              Refusal.Kind.CONFLICT,
              "This take-down would remove a later message under the same key; discard it");
        }
        if (message.identity().valid()) {
          timers.add(timer(message, Objects.requireNonNull(sizes.get(message.id())), now));
        } else {
          readmit(tx, MessageTable.read(tx, message.id(), true, caller));
        }
        retried.add(message.id());
      } catch (Refusal refusal) {
        refused.put(message.id(), refusal);
      }
    }
    OutcomeTable.reopen(tx, Ids.of(timers, timer -> timer.message().id()));
    TimerTable.insert(tx, timers, database.lanes());
    HistoryTable.add(tx, Ids.of(retried), "retried", WaysIn.rest(caller), "Scheduled again.");
    return refused;
  }

  private static void refuseIfSucceeded(Tx tx, long id, @Nullable ScheduleKey key) {
    if (key != null
        && EarlierMessages.latestUnder(tx, List.of(key)).stream()
            .anyMatch(latest -> latest.id() > id)) {
      throw new Refusal(
          Refusal.Kind.CONFLICT,
          "key",
          key.name(),
          "has a later message, which this one may not undo");
    }
  }

  private TimerTable.NewTimer timer(MessageRow message, int size, long now) {
    Source source = sources.named(message.addressing().source());
    sources.checked(source, message.addressing().destination(), DirectiveName.EXCHANGE.field());
    long dueAt = message.window().start() + source.releaseMargin();
    if (message.window().isClosedAt(Math.max(now, dueAt))) {
      throw message.window().closed();
    }
    // Some queues may have taken an attempt that another refused, whatever its start is now.
    return new TimerTable.NewTimer(message, dueAt, size, true);
  }

  /** Reads the message as if it had just come, except for what its record says instead. */
  private void readmit(Tx tx, MessageRow message) {
    if (message.parked()) {
      throw new Refusal(
          Refusal.Kind.CONFLICT,
          "body",
          null,
          "was too large to store; give the message a payload with an edit first");
    }
    Addressing addressing = message.addressing();
    Map<DirectiveName, Object> fields = new EnumMap<>(DirectiveName.class);
    fields.put(DirectiveName.EXCHANGE, addressing.destination().exchange());
    fields.put(DirectiveName.ROUTING_KEY, addressing.destination().routingKey());
    Set<DirectiveName> overridden = EnumSet.of(DirectiveName.EXCHANGE, DirectiveName.ROUTING_KEY);
    if (message.startsAt() != null) {
      fields.put(DirectiveName.START, Instant.ofEpochMilli(message.startsAt()));
      overridden.addAll(List.of(DirectiveName.START, DirectiveName.DELAY));
    }
    if (message.endsAt() != null) {
      overridden.add(DirectiveName.END);
      if (message.endsAt() != Window.NEVER) {
        fields.put(DirectiveName.END, Instant.ofEpochMilli(message.endsAt()));
      }
    }
    // A retry may not move a message to another tenant, whatever has been done to its headers.
    Source source = sources.named(addressing.source()).forTenant(addressing.tenant());
    Instruction instruction =
        reader.read(
            new Arrival(
                source,
                WaysIn.RETRY,
                null,
                Envelope.decode(message.content().envelope()),
                message.content().body(),
                fields,
                overridden));
    if (instruction instanceof Instruction.Reject reject) {
      throw reject.refusal();
    }
    if (!(instruction instanceof Instruction.Schedule schedule)) {
      throw Refusal.of(
          Refusal.Kind.CONFLICT, "This is a cancel, not a message; cancel its key and discard it");
    }
    refuseIfSucceeded(tx, message.id(), schedule.key());
    admission.readmit(tx, message, schedule);
  }
}
