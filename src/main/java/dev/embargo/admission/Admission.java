package dev.embargo.admission;

import dev.embargo.config.Sources;
import dev.embargo.lifecycle.Cancelling;
import dev.embargo.lifecycle.Reopening;
import dev.embargo.lifecycle.Storing;
import dev.embargo.loop.Unavailable;
import dev.embargo.message.Refusal;
import dev.embargo.parsing.Instruction;
import dev.embargo.store.ClockReading;
import dev.embargo.store.Database;
import dev.embargo.store.Ids;
import dev.embargo.store.Tx;
import dev.embargo.store.messages.KeyVersionTable;
import dev.embargo.store.messages.MessageRow;
import dev.embargo.store.messages.MessageTable;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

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

  private static final Duration LONGEST_WAIT_FOR_TURN = Duration.ofSeconds(30);

  /**
   * Only one can have the instruction lock, so the rest wait here, where it takes no connection.
   */
  private final Lock keyedTurn = new ReentrantLock(true);

  private final Database database;
  private final Sources sources;
  private final Storing storing;
  private final Cancelling cancelling;

  Admission(Database database, Sources sources, Storing storing, Cancelling cancelling) {
    this.database = database;
    this.sources = sources;
    this.storing = storing;
    this.cancelling = cancelling;
  }

  /** Commits instructions in their order, and returns a receipt for each. */
  public List<AdmissionResult> admit(List<Instruction> instructions, Unfit unfit) {
    if (instructions.stream().allMatch(instruction -> instruction.key() == null)) {
      return database.transaction(tx -> admit(tx, instructions, unfit));
    }
    try {
      if (!keyedTurn.tryLock(LONGEST_WAIT_FOR_TURN.toNanos(), TimeUnit.NANOSECONDS)) {
        throw new Unavailable("This replica is busy with other keyed requests");
      }
    } catch (InterruptedException stopping) {
      Thread.currentThread().interrupt();
      throw new Unavailable("This replica is stopping");
    }
    try {
      return database.transaction(tx -> admit(tx, instructions, unfit));
    } finally {
      keyedTurn.unlock();
    }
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
    ExistingMessages existing = ExistingMessages.read(tx, instructions, 0);
    MessageTable.Reservation reservation = MessageTable.reserve(tx);
    Batch batch = new Batch(existing, sources, reservation, unfit);
    List<AdmissionResult> results = instructions.stream().map(batch::apply).toList();
    write(tx, batch.changes, reservation.now());
    tx.announce(new Admitted(instructions, results, began));
    return results;
  }

  /**
   * Admits a rejected message anew, under the id that it has. Anything but scheduling it is
   * refused.
   */
  public void readmit(Tx tx, MessageRow rejected, Instruction.Schedule instruction) {
    Reopening.refuseIfSucceeded(tx, rejected.id(), instruction.key());
    ExistingMessages existing = ExistingMessages.read(tx, List.of(instruction), rejected.id());
    long now = ClockReading.now(tx);
    Batch batch =
        new Batch(
            existing, sources, new MessageTable.Reservation(now, rejected.id()), Unfit.REFUSE);
    AdmissionResult result = batch.schedule(instruction, rejected.origin().revised());
    if (result instanceof AdmissionResult.Refused refused) {
      throw refused.refusal();
    }
    if (result instanceof AdmissionResult.Repeat earlier) {
      throw Refusal.of(
          Refusal.Kind.CONFLICT,
          "Message " + earlier.id() + " is the same message or holds its key; discard this one");
    }
    Reopening.makeRoomFor(tx, rejected.id());
    write(tx, batch.changes, now);
  }

  private void write(Tx tx, Changes changes, long now) {
    MessageTable.retire(tx, changes.retired);
    storing.store(tx, changes.added(), now);
    cancelling.replace(tx, Ids.of(changes.replaced));
    cancelling.stopReplays(tx, Ids.of(changes.corrected));
    cancelling.setAside(tx, Ids.of(changes.setAside));
    changes.cancelledBySender.forEach((sender, ids) -> cancelling.cancel(tx, Ids.of(ids), sender));
    MessageTable.countRepeats(tx, changes.repeated);
    KeyVersionTable.save(tx, changes.newVersions);
    Storing.noteIgnored(tx, changes.ignored);
  }
}
