package dev.embargo.intake;

import dev.embargo.admission.Admission;
import dev.embargo.config.Settings;
import dev.embargo.config.Source;
import dev.embargo.config.Sources;
import dev.embargo.loop.Loops;
import dev.embargo.loop.Outage;
import dev.embargo.loop.Unavailable;
import dev.embargo.message.WaysIn;
import dev.embargo.parsing.Instruction;
import dev.embargo.store.Database;
import dev.embargo.store.Ids;
import dev.embargo.store.SqlFailure;
import dev.embargo.store.Tx;
import dev.embargo.store.intake.OutboxTable;
import dev.embargo.store.intake.ReadProgressTable;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Moves committed rows from applications' outbox tables into the store, each outbox on its own. */
@Singleton
public final class Outboxes {
  private static final int LARGEST_BATCH = 4_000;
  private static final long LARGEST_BATCH_BYTES = 4L << 20;

  /** Well within the time after which the application's database ends our transaction. */
  private static final Duration LONGEST_IN_HAND = Duration.ofSeconds(15);

  private final Database database;
  private final Admission admission;
  private final OutboxRows rows;
  private final ReadProgress progress;
  private final Loops loops;
  private final List<Outbox> outboxes = new ArrayList<>();

  Outboxes(
      Database database,
      Admission admission,
      OutboxRows rows,
      ReadProgress progress,
      Loops loops,
      Settings settings,
      Sources sources) {
    this.database = database.forIntake();
    this.admission = admission;
    this.rows = rows;
    this.progress = progress;
    this.loops = loops;
    settings
        .outboxes()
        .forEach((name, outbox) -> {
          OutboxTable.check(name, outbox);
          Source source = sources.ofOutbox(name, outbox);
          outboxes.add(new Outbox(WaysIn.outbox(name), outbox, source));
        });
  }

  void start(@Observes StartupEvent event) {
    outboxes.forEach(outbox -> loops.start(outbox.wayIn, outbox::step, outbox::disconnect));
  }

  /** Why an outbox is not being read, or null if all are. */
  public @Nullable String trouble() {
    return outboxes.stream()
        .filter(outbox -> outbox.outage.cause() != null)
        .map(outbox -> outbox.wayIn + ": " + outbox.outage.cause())
        .findFirst()
        .orElse(null);
  }

  private final class Outbox {
    final String wayIn;
    final String way;
    final Settings.OutboxSettings settings;
    final Source source;
    final Outage outage;
    final OutboxBacklog backlog = new OutboxBacklog();
    @Nullable OutboxTable table;

    Outbox(String wayIn, Settings.OutboxSettings settings, Source source) {
      this.wayIn = wayIn;
      this.way = ReadProgressTable.on(source.vhost(), wayIn);
      this.settings = settings;
      this.source = source;
      this.outage = new Outage("The " + wayIn);
    }

    void step() {
      try {
        OutboxTable open = table == null ? new OutboxTable(settings) : table;
        table = open;
        long now = progress.now().orElse(0);
        Optional<OutboxTable.Span> span = open.span();
        progress.advance(way, backlog.readUpTo(now, span.orElse(null)));
        Optional<RedeliveryLog> moved =
            span.isEmpty() ? Optional.empty() : open.alone(tx -> move(open, tx));
        outage.end();
        moved.ifPresentOrElse(
            receipts -> receipts.settle(receipts.lastNumber()),
            () ->
                loops.pause(
                    Collections.min(List.of(settings.pollInterval(), ReadProgress.INTERVAL))));
      } catch (SQLException | SqlFailure failure) {
        disconnect();
        outage.begin(Outage.describe(failure));
        throw new Unavailable(wayIn, failure);
      }
    }

    /** Commits here first. If the delete there is then lost, the receipt tells the rows apart. */
    private RedeliveryLog move(OutboxTable open, Tx there) {
      long began = System.nanoTime();
      RedeliveryLog receipts = new RedeliveryLog(database, way);
      dropAlreadyMoved(open, there, receipts.inherited());
      List<OutboxTable.Head> heads = fitting(open.heads(there, LARGEST_BATCH));
      open.park(
          there, Ids.of(heads.stream().filter(rows::isTooLarge).toList(), OutboxTable.Head::id));
      Map<Long, OutboxTable.Row> taken =
          open
              .take(
                  there,
                  Ids.of(
                      heads.stream().filter(head -> !rows.isTooLarge(head)).toList(),
                      OutboxTable.Head::id))
              .stream()
              .collect(Collectors.toMap(OutboxTable.Row::id, row -> row));
      List<Instruction> instructions = new ArrayList<>();
      for (OutboxTable.Head head : heads) {
        OutboxTable.Row row = taken.get(head.id());
        if (row != null || rows.isTooLarge(head)) {
          instructions.add(
              row == null
                  ? rows.park(source, wayIn, head)
                  : rows.read(source, wayIn, head.token(), row));
        }
      }
      receipts.commit(
          heads.stream().flatMapToLong(head -> LongStream.of(head.id(), head.digest())).toArray(),
          here -> {
            admission.admit(here, instructions, Admission.Unfit.RECORD);
            if (System.nanoTime() - began > LONGEST_IN_HAND.toNanos()) {
              throw new Unavailable("outbox rows were in hand for too long");
            }
          });
      return receipts;
    }

    /** A receipt lists each row's id and then its digest, since a table can start its ids again. */
    private void dropAlreadyMoved(OutboxTable open, Tx there, List<Long> receipt) {
      Map<Long, Long> digests = new HashMap<>();
      for (int i = 0; i < receipt.size(); i += 2) {
        digests.put(receipt.get(i), receipt.get(i + 1));
      }
      Map<Boolean, List<OutboxTable.Head>> moved =
          open.heads(there, Ids.of(digests.keySet())).stream()
              .filter(head -> Objects.equals(digests.get(head.id()), head.digest()))
              .collect(Collectors.partitioningBy(rows::isTooLarge));
      open.park(there, Ids.of(moved.getOrDefault(true, List.of()), OutboxTable.Head::id));
      open.delete(there, Ids.of(moved.getOrDefault(false, List.of()), OutboxTable.Head::id));
    }

    private List<OutboxTable.Head> fitting(List<OutboxTable.Head> heads) {
      long bytes = 0;
      for (int i = 0; i < heads.size(); i++) {
        bytes +=
            rows.isTooLarge(heads.get(i)) ? 0 : heads.get(i).bodySize() + heads.get(i).otherSize();
        if (i > 0 && bytes > LARGEST_BATCH_BYTES) {
          return heads.subList(0, i);
        }
      }
      return heads;
    }

    void disconnect() {
      OutboxTable open = table;
      table = null;
      if (open != null) {
        open.close();
      }
    }
  }
}
