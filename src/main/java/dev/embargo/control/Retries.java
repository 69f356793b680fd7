package dev.embargo.control;

import dev.embargo.admission.Admission;
import dev.embargo.config.Source;
import dev.embargo.config.Sources;
import dev.embargo.lifecycle.Changed;
import dev.embargo.lifecycle.LockedMessage;
import dev.embargo.lifecycle.MessageLocks;
import dev.embargo.lifecycle.Reopening;
import dev.embargo.message.Addressing;
import dev.embargo.message.Caller;
import dev.embargo.message.DirectiveName;
import dev.embargo.message.Envelope;
import dev.embargo.message.Refusal;
import dev.embargo.message.WaysIn;
import dev.embargo.message.Window;
import dev.embargo.parsing.Arrival;
import dev.embargo.parsing.ArrivalReader;
import dev.embargo.parsing.Instruction;
import dev.embargo.store.ClockReading;
import dev.embargo.store.Database;
import dev.embargo.store.Tx;
import dev.embargo.store.messages.MessageRow;
import dev.embargo.store.messages.MessageTable;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Schedules failed, rejected, expired and cancelled messages again, each validated anew. */
@Singleton
public final class Retries {
  private final Database database;
  private final Sources sources;
  private final ArrivalReader reader;
  private final Admission admission;
  private final Reopening reopening;

  Retries(
      Database database,
      Sources sources,
      ArrivalReader reader,
      Admission admission,
      Reopening reopening) {
    this.database = database;
    this.sources = sources;
    this.reader = reader;
    this.admission = admission;
    this.reopening = reopening;
  }

  public void byId(long id, Caller caller) {
    database.change(
        tx -> retry(tx, List.of(MessageLocks.one(tx, id, false, caller)), caller).orThrow());
  }

  /** Undoes a cancel. */
  public void restore(long id, Caller caller) {
    database.change(
        tx -> restore(tx, List.of(MessageLocks.one(tx, id, false, caller)), caller).orThrow());
  }

  Changed restore(Tx tx, List<LockedMessage> messages, Caller caller) {
    return reopening.restore(tx, messages, ClockReading.now(tx), WaysIn.rest(caller));
  }

  Changed retry(Tx tx, List<LockedMessage> messages, Caller caller) {
    return reopening.reopen(
        tx,
        messages,
        ClockReading.now(tx),
        WaysIn.rest(caller),
        rejected -> readmit(tx, MessageTable.read(tx, rejected.id(), true, caller)));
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
    // Another source's rules could find no start in it, or send a dead letter to every queue.
    if (!sources.of(addressing).name().equals(addressing.source())) {
      throw Refusal.of(
          Refusal.Kind.CONFLICT,
          "Its source "
              + addressing.source()
              + " is not configured, and only that can read it; configure it again, or discard this");
    }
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
    Source source = sources.of(addressing).forTenant(addressing.tenant());
    Arrival arrival =
        new Arrival(
            source,
            WaysIn.RETRY,
            null,
            null,
            Envelope.decode(message.content().envelope()),
            message.content().body(),
            fields,
            overridden);
    if (!(reader.read(arrival).orThrow() instanceof Instruction.Schedule schedule)) {
      throw Refusal.of(
          Refusal.Kind.CONFLICT, "This is a cancel, not a message; cancel its key and discard it");
    }

    admission.readmit(tx, message, schedule);
  }
}
