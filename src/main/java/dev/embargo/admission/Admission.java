package dev.embargo.admission;

import dev.embargo.closing.TakeDowns;
import dev.embargo.message.Refusal;
import dev.embargo.reading.Instruction;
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
  private final TakeDowns takeDowns;

  Admission(Database database, TakeDowns takeDowns) {
    this.database = database;
    this.takeDowns = takeDowns;
  }

  /** Commits instructions in their order, and returns a receipt for each. */
  public List<Receipt> admit(List<Instruction> instructions, Unfit unfit) {
    return database.transaction(tx -> admit(tx, instructions, unfit));
  }

  /**
   * The same within a transaction of the caller's, which holds the instruction lock after it if any
   * was keyed.
   */
  public List<Receipt> admit(Tx tx, List<Instruction> instructions, Unfit unfit) {
    if (instructions.isEmpty()) {
      return List.of();
    }
    long began = System.nanoTime();
    Precedents precedents = Precedents.read(tx, instructions);
    Batch batch = new Batch(precedents, MessageTable.reserve(tx), unfit);
    List<Receipt> receipts = instructions.stream().map(batch::apply).toList();
    batch.write(tx, database.lanes(), takeDowns);
    tx.announce(new Admitted(instructions, receipts, began));
    return receipts;
  }

  /**
   * Admits a rejected message anew, under the id that it has. Anything but scheduling it is
   * refused.
   */
  public void readmit(Tx tx, MessageRow rejected, Instruction.Schedule instruction) {
    Precedents precedents = Precedents.read(tx, List.of(instruction));

    Batch batch =
        new Batch(
            precedents,
            new MessageTable.Reservation(ClockReading.now(tx), rejected.id()),
            Unfit.REFUSE);
    MessageRow.Origin origin = rejected.origin();
    Receipt receipt =
        batch.schedule(
            instruction,
            new MessageRow.Origin(origin.acceptedAt(), origin.wayIn(), origin.revision() + 1));
    if (receipt instanceof Receipt.Refused refused) {
      throw refused.refusal();
    }
    if (receipt instanceof Receipt.Repeat earlier) {
      throw Refusal.of(
          Refusal.Kind.CONFLICT,
          "Message " + earlier.id() + " is the same message or holds its key; discard this one");
    }
    OutcomeTable.reopen(tx, new long[] {rejected.id()});
    MessageTable.remove(tx, new long[] {rejected.id()});
    batch.write(tx, database.lanes(), takeDowns);
  }
}
