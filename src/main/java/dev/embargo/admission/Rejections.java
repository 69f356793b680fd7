package dev.embargo.admission;

import dev.embargo.lifecycle.NewMessage;
import dev.embargo.message.Addressing;
import dev.embargo.message.Ending;
import dev.embargo.message.Refusal;
import dev.embargo.message.ScheduleKey;
import dev.embargo.message.StatedWindow;
import dev.embargo.message.Window;
import dev.embargo.parsing.Instruction;
import dev.embargo.store.messages.EarlierMessages;
import dev.embargo.store.messages.MessageRow;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Keeps what a {@link Batch} does not accept on record, or refuses it to a sender who waits. */
final class Rejections {
  private final ExistingMessages existing;
  private final Changes changes;
  private final long now;
  private final Admission.Unfit unfit;
  private final LongSupplier ids;

  Rejections(
      ExistingMessages existing,
      Changes changes,
      long now,
      Admission.Unfit unfit,
      LongSupplier ids) {
    this.existing = existing;
    this.changes = changes;
    this.now = now;
    this.unfit = unfit;
    this.ids = ids;
  }

  /** A gateway's client has proved its right to one exchange only, so it gets no say in the key. */
  AdmissionResult turnAwayFromKey(Instruction.Reject message) {
    return turnAway(
        new Instruction.Reject(
            message.wayIn(),
            message.addressing().withoutKey(),
            message.content(),
            message.refusal(),
            false),
        Ending.rejected(message.refusal()));
  }

  AdmissionResult turnAway(Instruction.Reject message, Ending ending) {
    if (unfit == Admission.Unfit.REFUSE) {
      return new AdmissionResult.Refused(message.refusal());
    }
    Addressing addressing = message.addressing();
    ScheduleKey key = addressing.scheduleKey();
    Window stated = key == null ? null : statedWindow(message.window());
    MessageRow row =
        new MessageRow(
            ids.getAsLong(),
            new MessageRow.Origin(now, message.wayIn(), 0, null, null),
            MessageRow.Identity.unique(message.content(), false),
            null,
            null,
            addressing,
            message.content(),
            message.parked(),
            stated);
    if (key != null) {
      existing
          .under(key)
          .add(
              new EarlierMessages.Rejected(
                  key,
                  row.id(),
                  stated,
                  addressing.onClose(),
                  addressing.destination().exchange(),
                  ending.state()));
    }
    return changes.add(new NewMessage(row, now, ending)).asStored();
  }

  /** Null if it states no start. An end that does not come after the start is left out. */
  private @Nullable Window statedWindow(@Nullable StatedWindow stated) {
    if (stated == null) {
      return Window.UNREADABLE;
    }
    if (!stated.statesStart()) {
      return null;
    }
    try {
      long start = stated.withEnd(null).resolve(now, new Window(now, Window.NEVER)).start();
      StatedWindow.Moment end = stated.end();
      return new Window(start, end != null && end.millis() > start ? end.millis() : Window.NEVER);
    } catch (Refusal tooFarAhead) {
      return Window.UNREADABLE;
    }
  }
}
