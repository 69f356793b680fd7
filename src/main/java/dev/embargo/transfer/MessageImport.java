package dev.embargo.transfer;

import dev.embargo.lifecycle.Cancelling;
import dev.embargo.lifecycle.MessageLocks;
import dev.embargo.lifecycle.Restoring;
import dev.embargo.lifecycle.WholeMessage;
import dev.embargo.message.Refusal;
import dev.embargo.message.ScheduleKey;
import dev.embargo.store.ClockReading;
import dev.embargo.store.Database;
import dev.embargo.store.Ids;
import dev.embargo.store.Tx;
import dev.embargo.store.messages.EarlierMessages;
import dev.embargo.store.messages.EarlierMessages.Earlier;
import dev.embargo.store.messages.KeyVersionTable;
import dev.embargo.store.messages.MessageRow;
import dev.embargo.store.messages.MessageTable;
import dev.embargo.store.transfer.IdRanges;
import dev.embargo.store.transfer.ImportReceipts;
import dev.embargo.transfer.MessageLineReader.Incoming;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Commits messages from an export, together with the receipts that make a repeat harmless. */
@Singleton
final class MessageImport {
  /**
   * Reserves its block at the first need: an id that is reserved cannot be kept by a later line.
   */
  private static final class NewIds implements LongSupplier {
    private final Tx tx;
    private long next;

    NewIds(Tx tx, boolean dryRun) {
      this.tx = tx;
      this.next = dryRun ? Long.MAX_VALUE - Ids.BLOCK : 0;
    }

    @Override
    public long getAsLong() {
      next = next == 0 ? MessageTable.reserve(tx).firstId() : next + 1;
      return next;
    }
  }

  private final Database database;
  private final Restoring restoring;
  private final Cancelling cancelling;

  MessageImport(Database database, Restoring restoring, Cancelling cancelling) {
    this.database = database;
    this.restoring = restoring;
    this.cancelling = cancelling;
  }

  /** Takes at most half a block of lines, since each can have a closing event. */
  List<LineResult> commit(List<Incoming> lines, ImportScope scope) {
    List<MessageRow> rows =
        lines.stream()
            .map(Incoming::message)
            .flatMap(message -> Stream.of(message, message.closingEvent()))
            .filter(Objects::nonNull)
            .map(WholeMessage::row)
            .toList();
    if (scope.keepsIds() && !scope.dryRun()) {
      database.change(tx -> IdRanges.makeRoomFor(tx, Ids.of(rows, MessageRow::id)));
    }
    return database.transaction(tx -> {
      long now = ClockReading.now(tx);
      Placement placement =
          new Placement(
              scope.keepsIds() ? IdRanges.neverGivenOut(tx, scope.dryRun()) : _ -> false,
              new NewIds(tx, scope.dryRun()),
              now);
      ImportReceipts.find(tx, lines.stream().flatMap(Incoming::digests).distinct().toList())
          .forEach((digest, receipt) -> placement.imported.put(digest, receipt.storedId()));
      readKeys(tx, rows, placement);
      readTwins(tx, rows, placement);
      List<LineResult> results = new ArrayList<>();
      for (Incoming line : lines) {
        try {
          results.add(LineResult.of(line.line(), placement.place(line)));
        } catch (Refusal refusal) {
          results.add(LineResult.refused(line.line(), refusal));
        }
      }
      if (!scope.dryRun()) {
        restoring.restore(tx, List.copyOf(placement.added.values()), now);
        cancelling.replace(tx, Ids.of(placement.replaced));
        cancelling.stopReplays(tx, Ids.of(placement.corrected));
        ImportReceipts.insert(tx, placement.receipts);
      }
      return results;
    });
  }

  private static void readTwins(Tx tx, List<MessageRow> rows, Placement placement) {
    List<Earlier> twins =
        EarlierMessages.withFingerprints(
            tx, rows.stream().map(row -> row.identity().fingerprint()).toList());
    long[] ids =
        Stream.concat(rows.stream().map(MessageRow::id), twins.stream().map(Earlier::id))
            .mapToLong(Long::longValue)
            .toArray();
    MessageTable.read(tx, ids, false).forEach(placement::know);
  }

  private static void readKeys(Tx tx, List<MessageRow> rows, Placement placement) {
    Set<ScheduleKey> keys =
        rows.stream()
            .map(row -> row.addressing().scheduleKey())
            .filter(Objects::nonNull)
            .collect(Collectors.toSet());
    if (keys.isEmpty()) {
      return;
    }
    MessageLocks.instructions(tx);
    placement.versions.putAll(KeyVersionTable.of(tx, keys));
    long[] latest = Ids.of(EarlierMessages.latestUnder(tx, keys), Earlier::id);
    Set<Long> stillScheduled =
        Arrays.stream(MessageLocks.timers(tx, latest)).boxed().collect(Collectors.toSet());
    for (MessageRow row : MessageTable.read(tx, latest, false)) {
      placement.latest.put(
          Objects.requireNonNull(row.addressing().scheduleKey()),
          new Placement.Known(row, stillScheduled.contains(row.id())));
    }
  }
}
