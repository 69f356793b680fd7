package dev.embargo.control;

import dev.embargo.lifecycle.Replaying;
import dev.embargo.message.Caller;
import dev.embargo.message.WaysIn;
import dev.embargo.store.Database;
import dev.embargo.store.Ids;
import dev.embargo.store.messages.MessageTable;
import dev.embargo.store.messages.ReplayTable;
import jakarta.inject.Singleton;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Sends kept messages again, after a consumer has mishandled them. */
@Singleton
public final class Replays {
  /** Of one transaction, which holds the bodies and the lock that keyed intake needs. */
  private static final int MOST_BYTES = 4 << 20;

  private static final int MOST_MESSAGES = 1_000;

  private final Database database;
  private final Replaying replaying;

  Replays(Database database, Replaying replaying) {
    this.database = database;
    this.replaying = replaying;
  }

  /** Returns the id of the replay. */
  public long byId(long id, boolean newMessageId, @Nullable String queue, Caller caller) {
    return database.transaction(tx -> {
      MessageTable.read(tx, id, false, caller);
      Replaying.Replayed replayed =
          replaying.replay(
              tx,
              new long[] {id},
              new Replaying.Options(newMessageId, queue, WaysIn.rest(caller), null));
      return Arrays.stream(replayed.ids())
          .findFirst()
          .orElseThrow(() -> replayed.refused().stream().findFirst().orElseGet(Ids::unknown));
    });
  }

  /** Passes over replays and the returns of a back-off, whose originals match the same filter. */
  BulkReport replay(BulkStep step, boolean newMessageId, @Nullable String queue, Caller caller) {
    long[] ids = database.statements(tx -> ReplayTable.inOrderOfDelivery(tx, step.ids()));
    if (step.dryRun()) {
      return BulkReport.counts(ids.length, 0);
    }
    Map<Long, Integer> sizes = database.statements(tx -> MessageTable.sizes(tx, ids));
    Replaying.Options options =
        new Replaying.Options(newMessageId, queue, WaysIn.rest(caller), step.action());
    BulkReport report = BulkReport.NOTHING;
    for (int from = 0, to = 0; from < ids.length; from = to) {
      for (long bytes = 0;
          to < ids.length && to - from < MOST_MESSAGES && bytes < MOST_BYTES;
          to++) {
        bytes += sizes.getOrDefault(ids[to], 0);
      }
      long[] piece = Arrays.copyOfRange(ids, from, to);
      Replaying.Replayed replayed =
          database.transaction(tx -> replaying.replay(tx, piece, options));
      report = report.plus(BulkReport.of(step, replayed.ids().length, replayed.refused()));
    }
    return report;
  }
}
