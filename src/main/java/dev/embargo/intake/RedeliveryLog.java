package dev.embargo.intake;

import dev.embargo.loop.Unavailable;
import dev.embargo.store.Database;
import dev.embargo.store.Tx;
import dev.embargo.store.intake.RedeliveryTable;
import java.util.List;
import java.util.function.Consumer;

/**
 * One reader's record of what it has committed but its origin may not know of. It lets a successor
 * skip what comes again, and stops a reader that has been replaced from committing.
 */
final class RedeliveryLog {
  private final Database database;
  private final String origin;
  private final List<Long> inherited;
  private long lastNumber;

  RedeliveryLog(Database database, String origin) {
    this.database = database;
    this.origin = origin;
    RedeliveryTable.Unsettled unsettled =
        database.transaction(tx -> RedeliveryTable.read(tx, origin));
    this.inherited = unsettled.digests();
    this.lastNumber = unsettled.lastNumber();
  }

  /** The digests that earlier readers committed and did not settle, in order. */
  List<Long> inherited() {
    return inherited;
  }

  /** Commits work together with a receipt for these digests, if there are any. */
  void commit(long[] digests, Consumer<Tx> work) {
    database.change(tx -> {
      work.accept(tx);
      if (digests.length > 0 && !RedeliveryTable.add(tx, origin, lastNumber + 1, digests)) {
        throw new Unavailable("another replica has taken over");
      }
    });
    lastNumber += digests.length > 0 ? 1 : 0;
  }

  long lastNumber() {
    return lastNumber;
  }

  /** Forgets the receipts up to a number, as the origin will not send those instructions again. */
  void settle(long number) {
    database.statements(tx -> RedeliveryTable.settle(tx, origin, number));
  }

  /**
   * How many of the redelivered digests were committed before. Those that were committed and not
   * acknowledged end the one list and begin the other. Matching them one by one would mistake a
   * second, identical instruction for the first.
   */
  static int overlap(List<Long> committed, List<Long> redelivered) {
    for (int length = Math.min(committed.size(), redelivered.size()); length > 0; length--) {
      if (committed
          .subList(committed.size() - length, committed.size())
          .equals(redelivered.subList(0, length))) {
        return length;
      }
    }
    return 0;
  }
}
