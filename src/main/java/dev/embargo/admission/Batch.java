package dev.embargo.admission;

import dev.embargo.closing.ClosingEvents;
import dev.embargo.message.Addressing;
import dev.embargo.message.Content;
import dev.embargo.message.Ending;
import dev.embargo.message.Fingerprint;
import dev.embargo.message.Reason;
import dev.embargo.message.Refusal;
import dev.embargo.message.ScheduleKey;
import dev.embargo.message.State;
import dev.embargo.message.StatedWindow;
import dev.embargo.message.Window;
import dev.embargo.parsing.Instruction;
import dev.embargo.store.ClosingEventTable;
import dev.embargo.store.HistoryTable;
import dev.embargo.store.MessageRow;
import dev.embargo.store.MessageTable;
import dev.embargo.store.Tx;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Applies the rules on windows, duplicates and keys to instructions in order, and collects the
 * result.
 */
final class Batch {
  private static final Ending OVERTAKEN =
      Ending.of(
          State.CANCELLED,
          Reason.OUTDATED,
          "Its key had already seen a cancel with this version or a higher one.");

  private final ExistingMessages existing;
  private final long now;
  private final Admission.Unfit unfit;
  private long nextId;

  private final Changes changes = new Changes();

  Batch(ExistingMessages existing, MessageTable.Reservation reservation, Admission.Unfit unfit) {
    this.existing = existing;
    this.now = reservation.now();
    this.nextId = reservation.firstId();
    this.unfit = unfit;
  }

  AdmissionResult apply(Instruction instruction) {
    MessageRow.Origin origin = new MessageRow.Origin(now, instruction.wayIn(), 0);
    if (instruction instanceof Instruction.Schedule schedule) {
      return schedule(schedule, origin);
    }
    if (instruction instanceof Instruction.Cancel cancel) {
      return cancel(cancel);
    }
    Instruction.Reject reject = (Instruction.Reject) instruction;
    return turnAway(
        origin,
        reject.addressing(),
        reject.content(),
        reject.parked(),
        reject.refusal(),
        Ending.rejected(reject.refusal()));
  }

  AdmissionResult schedule(Instruction.Schedule message, MessageRow.Origin origin) {
    ScheduleKey key = message.key();
    ExistingMessage earlier =
        key == null
            ? existing.byFingerprint().get(message.fingerprint())
            : existing.byKey().get(key);
    if (earlier != null && repeats(message, earlier)) {
      changes.repeated.add(earlier.id);
      return earlier.asRepeat();
    }
    boolean stale = key != null && isStale(key, message.version());
    if (stale && earlier == null) {
      Refusal refusal =
          new Refusal(
              Refusal.Kind.CONFLICT,
              "version",
              message.version(),
              "is not higher than that of a cancel for this key");
      return turnAway(origin, message.addressing(), message.content(), false, refusal, OVERTAKEN);
    }
    boolean kept =
        message.keepFirst()
            && earlier != null
            && (earlier.state == State.SCHEDULED || earlier.state == State.DELIVERED);
    if (earlier != null && (stale || kept)) {
      return ignore(
          earlier,
          message,
          stale
              ? "A message whose version was not higher changed nothing."
              : "A message with conflict: keep changed nothing.");
    }
    ExistingMessage replaced =
        key != null && earlier != null && earlier.state == State.SCHEDULED ? earlier : null;
    Window window;
    try {
      window = resolve(message, replaced);
    } catch (Refusal refusal) {
      return turnAway(
          origin,
          message.addressing(),
          message.content(),
          false,
          refusal,
          Ending.rejected(refusal));
    }
    long dueAt = window.start() + message.source().releaseMargin();
    boolean closed = window.isClosedAt(Math.max(now, dueAt));
    if (closed && unfit == Admission.Unfit.REFUSE) {
      return new AdmissionResult.Refused(window.closed());
    }

    if (replaced != null) {
      changes.end(replaced, Ending.REPLACED);
    }
    if (key == null && earlier != null) {
      changes.retire(earlier);
    }
    MessageRow row =
        new MessageRow(
            nextId++,
            origin,
            identity(message),
            window.start(),
            window.endOrNull(),
            message.addressing(),
            message.content(),
            false);
    ExistingMessage known = changes.add(row, window);
    known.dueAt = dueAt;
    if (closed) {
      known.end(Ending.CLOSED_ON_ARRIVAL);
    }
    if (key != null) {
      existing.byKey().put(key, known);
      existing.rejected().remove(key);
      see(key, message.version());
    } else if (message.fingerprint() != null) {
      existing.byFingerprint().put(message.fingerprint(), known);
    }
    return new AdmissionResult.Stored(row, known.state);
  }

  private boolean repeats(Instruction.Schedule message, ExistingMessage earlier) {
    boolean delayed = message.window().delay() > 0;
    if (message.key() == null) {
      // Consumers retry by publishing again with a delay, so once the first is due it is a new one.
      return !delayed || now < earlier.window.start();
    }
    // Under a key the last instruction wins: a delay postpones, and a cancelled message goes again.
    return !delayed
        && message.fingerprint() != null
        && Objects.equals(earlier.keyedDigest, message.fingerprint().low())
        && earlier.state != State.CANCELLED;
  }

  private Window resolve(Instruction.Schedule message, @Nullable ExistingMessage replaced) {
    StatedWindow stated = message.window();
    // A correction that says nothing of the start must not lift an embargo.
    Window otherwise =
        replaced != null && !stated.statesStart() ? replaced.window : new Window(now, Window.NEVER);
    Window window =
        stated.resolve(
            message.stampedAt() == null ? now : Math.min(now, message.stampedAt()), otherwise);
    long length = message.source().defaultWindow();
    if (stated.end() == null && !window.hasEnd() && length > 0) {
      window = new Window(window.start(), window.start() + length);
    }
    message.addressing().check(window);
    return window;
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
    ExistingMessage latest = existing.byKey().get(cancel.key());
    if (isStale(cancel.key(), cancel.version())) {
      return latest == null
          ? nothingUnderKey()
          : ignore(latest, cancel, "A cancel whose version was not higher changed nothing.");
    }
    see(cancel.key(), cancel.version());
    List<ClosingEventTable.Link> closingEvents =
        Objects.requireNonNullElse(existing.closingEvents().remove(cancel.key()), List.of());
    changes
        .takeDownsBySender
        .computeIfAbsent(cancel.wayIn(), sender -> new ArrayList<>())
        .addAll(closingEvents);
    // What waits for a person is discarded, or a later retry would send what has been cancelled.
    List<Long> rejected =
        Objects.requireNonNullElse(existing.rejected().remove(cancel.key()), List.of());
    changes.discard(rejected, cancel.wayIn());
    if (latest != null && latest.state == State.SCHEDULED) {
      boolean mayHaveLeft = latest.unwritten == null && (latest.wasDue || latest.dueAt <= now);
      changes.end(latest, Ending.cancelled(cancel.wayIn(), mayHaveLeft));
      return new AdmissionResult.Cancelled(latest.id);
    }
    if (latest != null && latest.state == State.FAILED) {
      latest.state = State.CANCELLED;
      changes.discard(List.of(latest.id), cancel.wayIn());
      return new AdmissionResult.Cancelled(latest.id);
    }
    if (latest != null && latest.state != State.CANCELLED) {
      // So that scheduling the same again after this cancel is not taken for a repeat.
      latest.keyedDigest = null;
      if (latest.unwritten == null) {
        changes.retired.add(latest.id);
      }
    }
    if (!closingEvents.isEmpty()) {
      return new AdmissionResult.Cancelled(closingEvents.get(closingEvents.size() - 1).messageId());
    }
    if (!rejected.isEmpty()) {
      return new AdmissionResult.Cancelled(rejected.get(rejected.size() - 1));
    }
    return latest == null ? nothingUnderKey() : latest.asRepeat();
  }

  private static AdmissionResult nothingUnderKey() {
    return new AdmissionResult.Refused(ScheduleKey.unknown());
  }

  private boolean isStale(ScheduleKey key, @Nullable Long version) {
    Long seen = existing.versions().get(key);
    return version != null && seen != null && version <= seen;
  }

  private void see(ScheduleKey key, @Nullable Long version) {
    if (version != null) {
      existing.versions().put(key, version);
      changes.newVersions.put(key, version);
    }
  }

  private AdmissionResult ignore(ExistingMessage earlier, Instruction instruction, String why) {
    changes.history.add(new HistoryTable.Entry(earlier.id, "ignored", instruction.wayIn(), why));
    return earlier.asRepeat();
  }

  private AdmissionResult turnAway(
      MessageRow.Origin origin,
      Addressing addressing,
      Content content,
      boolean parked,
      Refusal refusal,
      Ending ending) {
    if (unfit == Admission.Unfit.REFUSE) {
      return new AdmissionResult.Refused(refusal);
    }
    MessageRow row =
        new MessageRow(
            nextId++,
            origin,
            MessageRow.Identity.unique(content, false),
            null,
            null,
            addressing,
            content,
            parked);
    changes.add(row, new Window(now, Window.NEVER)).end(ending);
    ScheduleKey key = addressing.scheduleKey();
    if (key != null && ending.state() == State.REJECTED) {
      existing.rejected().computeIfAbsent(key, any -> new ArrayList<>()).add(row.id());
    }
    return new AdmissionResult.Stored(row, ending.state());
  }

  void write(Tx tx, int lanes, ClosingEvents closingEvents) {
    changes.write(tx, now, lanes, closingEvents);
  }
}
