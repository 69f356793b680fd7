package dev.embargo.admission;

import dev.embargo.config.Source;
import dev.embargo.config.Sources;
import dev.embargo.lifecycle.DueTime;
import dev.embargo.lifecycle.NewMessage;
import dev.embargo.lifecycle.Storing;
import dev.embargo.message.Addressing;
import dev.embargo.message.Ending;
import dev.embargo.message.Fingerprint;
import dev.embargo.message.Reason;
import dev.embargo.message.Refusal;
import dev.embargo.message.ScheduleKey;
import dev.embargo.message.State;
import dev.embargo.message.StatedWindow;
import dev.embargo.message.Window;
import dev.embargo.parsing.Instruction;
import dev.embargo.store.messages.MessageRow;
import dev.embargo.store.messages.MessageTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Applies the rules on windows, duplicates and keys to instructions in order, and collects the
 * result. It needs no clock and no database.
 */
final class Batch {
  private static final Ending OUTDATED =
      Ending.of(
          State.CANCELLED,
          Reason.OUTDATED,
          "Its key had already seen a cancel with this version or a higher one.");

  final Changes changes = new Changes();

  private final ExistingMessages existing;
  private final Sources sources;
  private final long now;
  private final Admission.Unfit unfit;
  private final Rejections rejections;
  private long nextId;

  Batch(
      ExistingMessages existing,
      Sources sources,
      MessageTable.Reservation reservation,
      Admission.Unfit unfit) {
    this.existing = existing;
    this.sources = sources;
    this.now = reservation.now();
    this.nextId = reservation.firstId();
    this.unfit = unfit;
    this.rejections = new Rejections(existing, changes, now, unfit, () -> nextId++);
  }

  AdmissionResult apply(Instruction instruction) {
    return switch (instruction) {
      case Instruction.Schedule message ->
          schedule(message, new MessageRow.Origin(now, message.wayIn(), 0, message.sender(), null));
      case Instruction.Cancel cancel -> cancel(cancel);
      case Instruction.Reject reject -> reject(reject);
    };
  }

  private AdmissionResult reject(Instruction.Reject reject) {
    ScheduleKey claimed = reject.keyThroughGateway();
    return claimed != null && existing.under(claimed).isForeignTo(reject.addressing().destination())
        ? rejections.turnAwayFromKey(reject)
        : rejections.turnAway(reject, Ending.rejected(reject.refusal()));
  }

  AdmissionResult schedule(Instruction.Schedule message, MessageRow.Origin origin) {
    ScheduleKey key = message.key();
    try {
      return key == null ? scheduleUnkeyed(message, origin) : scheduleUnder(key, message, origin);
    } catch (Refusal refusal) {
      return rejections.turnAway(message.rejected(refusal), Ending.rejected(refusal));
    }
  }

  private AdmissionResult scheduleUnkeyed(Instruction.Schedule message, MessageRow.Origin origin) {
    Fingerprint fingerprint = message.fingerprint();
    ExistingMessages.Likeness likeness =
        new ExistingMessages.Likeness(message.addressing().vhost(), fingerprint);
    ExistingMessage earlier = existing.byFingerprint.get(likeness);
    // Consumers retry by publishing again with a delay, so once the first is due it is a new one.
    if (earlier != null && (message.window().delay() == 0 || now < earlier.window.start())) {
      return repeat(earlier);
    }
    ExistingMessage added = add(message, origin, Inheritance.none(now));
    if (earlier != null) {
      changes.retire(earlier);
    }
    if (fingerprint != null) {
      existing.byFingerprint.put(likeness, added);
    }
    return added.asStored();
  }

  private AdmissionResult scheduleUnder(
      ScheduleKey name, Instruction.Schedule message, MessageRow.Origin origin) {
    KeyState key = existing.under(name);
    ExistingMessage latest = key.latest;
    if (message.source().isGateway() && key.isForeignTo(message.addressing().destination())) {
      return rejections.turnAwayFromKey(
          message.rejected(name.ofAnotherExchange(), StatedWindow.NONE));
    }
    if (latest != null && repeatsUnderKey(message, latest)) {
      return repeat(latest);
    }
    if (key.isStale(message.version())) {
      if (latest != null) {
        return ignore(latest, message, "A message whose version was not higher changed nothing.");
      }
      Refusal refusal =
          new Refusal(
              Refusal.Kind.CONFLICT,
              Reason.OUTDATED,
              "version",
              message.version(),
              "is not higher than that of a cancel for this key");
      return rejections.turnAway(message.rejected(refusal, StatedWindow.NONE), OUTDATED);
    }
    if (message.keepFirst()
        && latest != null
        && (latest.state == State.SCHEDULED || latest.state == State.DELIVERED)) {
      return ignore(latest, message, "A message with conflict: keep changed nothing.");
    }

    ExistingMessage added =
        add(
            message,
            origin,
            key.inheritance(message.window().statesStart(), now, reachOf(message.addressing())));
    if (latest != null && latest.state == State.SCHEDULED) {
      changes.replace(latest);
    }
    if (latest != null && latest.state == State.DELIVERED) {
      changes.corrected.add(latest.id);
    }
    key.accept(added);
    see(name, message.version());
    return added.asStored();
  }

  /** The last instruction wins, so only one that would change nothing is a repeat. */
  private boolean repeatsUnderKey(Instruction.Schedule message, ExistingMessage latest) {
    String onClose = message.addressing().onClose();
    return message.fingerprint() != null
        && Objects.equals(latest.keyedDigest, message.fingerprint().low())
        && latest.state != State.CANCELLED
        && latest.state != State.REJECTED
        && message.window().delay() == 0
        && !(message.window().startsAtOnce() && latest.window.start() > now)
        && (onClose == null || onClose.equals(latest.onClose));
  }

  /** Throws its refusal before it changes anything. */
  private ExistingMessage add(
      Instruction.Schedule message, MessageRow.Origin origin, Inheritance inheritance) {
    Window window = inheritance.windowOf(message, arrivalOf(message));
    long length = message.source().defaultWindow();
    if (message.window().end() == null && !window.hasEnd() && length > 0) {
      window = new Window(window.start(), window.start() + length);
    }
    Addressing addressing = inheritance.addressingOf(message);
    sources.checkClosingEvent(addressing);
    MessageRow row =
        new MessageRow(nextId, origin, identity(message), window, addressing, message.content());
    DueTime due = DueTime.of(row, message.source());
    if (due.isTooLate(now) && unfit == Admission.Unfit.REFUSE) {
      throw window.closed();
    }
    nextId++;
    return changes.add(
        new NewMessage(
            row, due.at(), due.isTooLate(now) ? Ending.CLOSED_ON_ARRIVAL : message.failure()));
  }

  private long arrivalOf(Instruction.Schedule message) {
    return message.stampedAt() == null ? now : Math.min(now, message.stampedAt());
  }

  private static MessageRow.Identity identity(Instruction.Schedule message) {
    Fingerprint fingerprint = message.fingerprint();
    if (fingerprint == null) {
      return MessageRow.Identity.unique(message.content(), true);
    }
    return message.key() == null
        ? new MessageRow.Identity(fingerprint, null, true)
        : new MessageRow.Identity(
            Fingerprint.unique(message.content().messageId()), fingerprint.low(), true);
  }

  private AdmissionResult cancel(Instruction.Cancel cancel) {
    KeyState key = existing.under(cancel.key());
    ExistingMessage latest = key.latest;
    Instruction.Reject ifForeign = cancel.ifForeign();
    if (ifForeign != null && key.isForeignTo(ifForeign.addressing().destination())) {
      return rejections.turnAwayFromKey(ifForeign);
    }
    if (key.isStale(cancel.version())) {
      return latest == null
          ? nothingUnderKey()
          : ignore(latest, cancel, "A cancel whose version was not higher changed nothing.");
    }
    see(cancel.key(), cancel.version());

    // What waits for a person is discarded, or a later retry would send what has been cancelled.
    List<Long> others =
        new ArrayList<>(
            key.takeRejected(ifForeign == null ? _ -> true : reachOf(ifForeign.addressing())));
    key.closingEvents.forEach(event -> others.add(event.messageId()));
    others.forEach(id -> changes.cancel(id, cancel.wayIn()));
    key.closingEvents.clear();

    if (latest != null && latest.state == State.SCHEDULED && cancel.mayBeOvertaken()) {
      changes.setAside(latest);
      return new AdmissionResult.Cancelled(latest.id);
    }
    if (latest != null && (latest.state == State.SCHEDULED || latest.state.needsAttention())) {
      changes.cancel(latest, cancel.wayIn());
      return new AdmissionResult.Cancelled(latest.id);
    }
    if (latest != null && latest.state != State.CANCELLED) {
      changes.retire(latest);
    }
    if (!others.isEmpty()) {
      return new AdmissionResult.Cancelled(others.getLast());
    }
    return latest == null ? nothingUnderKey() : latest.asRepeat();
  }

  private static AdmissionResult nothingUnderKey() {
    return new AdmissionResult.Refused(ScheduleKey.unknown());
  }

  private void see(ScheduleKey key, @Nullable Long version) {
    if (version != null) {
      existing.under(key).see(version);
      changes.newVersions.put(key, version);
    }
  }

  private AdmissionResult repeat(ExistingMessage earlier) {
    changes.repeated.add(earlier.id);
    return earlier.asRepeat();
  }

  private AdmissionResult ignore(ExistingMessage winner, Instruction instruction, String why) {
    changes.ignored.add(new Storing.Ignored(winner.id, instruction.wayIn(), why));
    return winner.asRepeat();
  }

  /** The exchanges whose messages an instruction may act on: through a gateway, only its own. */
  private static Predicate<String> reachOf(Addressing addressing) {
    return addressing.source().equals(Source.GATEWAY)
        ? addressing.destination().exchange()::equals
        : _ -> true;
  }
}
