package dev.embargo.admission;

import dev.embargo.closing.ClosingEvents;
import dev.embargo.message.Refusal;
import dev.embargo.parsing.Instruction;
import dev.embargo.store.ClockReading;
import dev.embargo.store.Database;
import dev.embargo.store.Ids;
import dev.embargo.store.MessageRow;
import dev.embargo.store.MessageTable;
import dev.embargo.store.OutcomeTable;
import dev.embargo.store.Tx;
import jakarta.inject.Singleton;
import java.util.List;

/** The one batched write that every way in goes through. */
@Singleton
public final class Admission {
  /** What to do with a message that is invalid or whose window has closed. */
  public enum Unfit {
    /** Store it as rejected or expired, since there is no one to tell. */
    RECORD,
    /** Store nothing, since the sender is waiting for the answer. */
    REFUSE
  }

  /** The most instructions in one batch. */
  public static final int LARGEST_BATCH = Ids.BLOCK;

  private final Database database;
  private final ClosingEvents closingEvents;

  Admission(Database database, ClosingEvents closingEvents) {
    this.database = database;
    this.closingEvents = closingEvents;
  }

  /** Commits instructions in their order, and returns a receipt for each. */
  public List<AdmissionResult> admit(List<Instruction> instructions, Unfit unfit) {
    return database.transaction(tx -> admit(tx, instructions, unfit));
  }

  /**
   * The same within a transaction of the caller's, which holds the instruction lock after it if any
   * was keyed.
   */
  public List<AdmissionResult> admit(Tx tx, List<Instruction> instructions, Unfit unfit) {
    if (instructions.isEmpty()) {
      return List.of();
    }
    long began = System.nanoTime();
    ExistingMessages existing = ExistingMessages.read(tx, instructions);
    Batch batch = new Batch(existing, MessageTable.reserve(tx), unfit);
    List<AdmissionResult> results = instructions.stream().map(batch::apply).toList();
    batch.write(tx, database.lanes(), closingEvents);
    tx.announce(new Admitted(instructions, results, began));
    return results;
  }

  /**
   * Admits a rejected message anew, under the id that it has. Anything but scheduling it is
   * refused.
   */
  public void readmit(Tx tx, MessageRow rejected, Instruction.Schedule instruction) {
    ExistingMessages existing = ExistingMessages.read(tx, List.of(instruction));

    Batch batch =
        new Batch(
            existing,
            new MessageTable.Reservation(ClockReading.now(tx), rejected.id()),
            Unfit.REFUSE);
    MessageRow.Origin origin = rejected.origin();
    AdmissionResult result =
        batch.schedule(
            instruction,
            new MessageRow.Origin(origin.acceptedAt(), origin.wayIn(), origin.revision() + 1));
    if (result instanceof AdmissionResult.Refused refused) {
      throw refused.refusal();
    }
    if (result instanceof AdmissionResult.Repeat earlier) {
      throw Refusal.of(
          Refusal.Kind.CONFLICT,
          "Message " + earlier.id() + " is the same message or holds its key; discard this one");
    }
    OutcomeTable.reopen(tx, new long[] {rejected.id()});
    MessageTable.remove(tx, new long[] {rejected.id()});
    batch.write(tx, database.lanes(), closingEvents);
  }
}
