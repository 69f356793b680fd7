package dev.embargo.admission;

import dev.embargo.closing.TakeDowns;
import dev.embargo.message.Content;
import dev.embargo.message.Ending;
import dev.embargo.message.Fingerprint;
import dev.embargo.message.Refusal;
import dev.embargo.message.ScheduleKey;
import dev.embargo.message.State;
import dev.embargo.message.StatedWindow;
import dev.embargo.message.Terms;
import dev.embargo.message.Window;
import dev.embargo.reading.Instruction;
import dev.embargo.store.HistoryTable;
import dev.embargo.store.MessageRow;
import dev.embargo.store.MessageTable;
import dev.embargo.store.TakeDownTable;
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
          State.CANCELLED, "Its key had already seen a cancel with this version or a higher one.");

  private final Precedents precedents;
  private final long now;
  private final Admission.Unfit unfit;
  private long nextId;

  private final Changes changes = new Changes();

  Batch(Precedents precedents, MessageTable.Reservation reservation, Admission.Unfit unfit) {
    this.precedents = precedents;
    this.now = reservation.now();
    this.nextId = reservation.firstId();
    this.unfit = unfit;
  }

  Receipt apply(Instruction instruction) {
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
        reject.terms(),
        reject.content(),
        reject.parked(),
        reject.refusal(),
        Ending.rejected(reject.refusal()));
  }

  Receipt schedule(Instruction.Schedule message, MessageRow.Origin origin) {
    ScheduleKey key = message.key();
    Known earlier =
        key == null
            ? precedents.byFingerprint().get(message.fingerprint())
            : precedents.byKey().get(key);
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
      return turnAway(origin, message.terms(), message.content(), false, refusal, OVERTAKEN);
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
    Known replaced =
        key != null && earlier != null && earlier.state == State.SCHEDULED ? earlier : null;
    Window window;
    try {
      window = resolve(message, replaced);
    } catch (Refusal refusal) {
      return turnAway(
          origin, message.terms(), message.content(), false, refusal, Ending.rejected(refusal));
    }
    long dueAt = window.start() + message.source().releaseMargin();
    boolean closed = window.isClosedAt(Math.max(now, dueAt));
    if (closed && unfit == Admission.Unfit.REFUSE) {
      return new Receipt.Refused(window.closed());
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
            message.terms(),
            message.content(),
            false);
    Known known = changes.add(row, window);
    known.dueAt = dueAt;
    if (closed) {
      known.end(Ending.CLOSED_ON_ARRIVAL);
    }
    if (key != null) {
      precedents.byKey().put(key, known);
      precedents.rejected().remove(key);
      see(key, message.version());
    } else if (message.fingerprint() != null) {
      precedents.byFingerprint().put(message.fingerprint(), known);
    }
    return new Receipt.Stored(row, known.state);
  }

  private boolean repeats(Instruction.Schedule message, Known earlier) {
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

  private Window resolve(Instruction.Schedule message, @Nullable Known replaced) {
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
    message.terms().check(window);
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

  private Receipt cancel(Instruction.Cancel cancel) {
    Known latest = precedents.byKey().get(cancel.key());
    if (isStale(cancel.key(), cancel.version())) {
      return latest == null
          ? nothingUnderKey()
          : ignore(latest, cancel, "A cancel whose version was not higher changed nothing.");
    }
    see(cancel.key(), cancel.version());
    List<TakeDownTable.Link> takeDowns =
        Objects.requireNonNullElse(precedents.takeDowns().remove(cancel.key()), List.of());
    changes
        .takeDownsBySender
        .computeIfAbsent(cancel.wayIn(), sender -> new ArrayList<>())
        .addAll(takeDowns);
    // What waits for a person is discarded, or a later retry would send what has been cancelled.
    List<Long> rejected =
        Objects.requireNonNullElse(precedents.rejected().remove(cancel.key()), List.of());
    changes.discard(rejected, cancel.wayIn());
    if (latest != null && latest.state == State.SCHEDULED) {
      boolean mayHaveLeft = latest.unwritten == null && (latest.wasDue || latest.dueAt <= now);
      changes.end(latest, Ending.cancelled(cancel.wayIn(), mayHaveLeft));
      return new Receipt.Cancelled(latest.id);
    }
    if (latest != null && latest.state == State.FAILED) {
      latest.state = State.CANCELLED;
      changes.discard(List.of(latest.id), cancel.wayIn());
      return new Receipt.Cancelled(latest.id);
    }
    if (latest != null && latest.state != State.CANCELLED) {
      // So that scheduling the same again after this cancel is not taken for a repeat.
      latest.keyedDigest = null;
      if (latest.unwritten == null) {
        changes.retired.add(latest.id);
      }
    }
    if (!takeDowns.isEmpty()) {
      return new Receipt.Cancelled(takeDowns.get(takeDowns.size() - 1).messageId());
    }
    if (!rejected.isEmpty()) {
      return new Receipt.Cancelled(rejected.get(rejected.size() - 1));
    }
    return latest == null ? nothingUnderKey() : latest.asRepeat();
  }

  private static Receipt nothingUnderKey() {
    return new Receipt.Refused(ScheduleKey.unknown());
  }

  private boolean isStale(ScheduleKey key, @Nullable Long version) {
    Long seen = precedents.versions().get(key);
    return version != null && seen != null && version <= seen;
  }

  private void see(ScheduleKey key, @Nullable Long version) {
    if (version != null) {
      precedents.versions().put(key, version);
      changes.newVersions.put(key, version);
    }
  }

  private Receipt ignore(Known earlier, Instruction instruction, String why) {
    changes.history.add(new HistoryTable.Entry(earlier.id, "ignored", instruction.wayIn(), why));
    return earlier.asRepeat();
  }

  private Receipt turnAway(
      MessageRow.Origin origin,
      Terms terms,
      Content content,
      boolean parked,
      Refusal refusal,
      Ending ending) {
    if (unfit == Admission.Unfit.REFUSE) {
      return new Receipt.Refused(refusal);
    }
    MessageRow row =
        new MessageRow(
            nextId++,
            origin,
            MessageRow.Identity.unique(content, false),
            null,
            null,
            terms,
            content,
            parked);
    changes.add(row, new Window(now, Window.NEVER)).end(ending);
    ScheduleKey key = terms.scheduleKey();
    if (key != null && ending.state() == State.REJECTED) {
      precedents.rejected().computeIfAbsent(key, any -> new ArrayList<>()).add(row.id());
    }
    return new Receipt.Stored(row, ending.state());
  }

  void write(Tx tx, int lanes, TakeDowns takeDowns) {
    changes.write(tx, now, lanes, takeDowns);
  }
}
