package dev.embargo.intake;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.embargo.admission.Admission;
import dev.embargo.admission.AdmissionResult;
import dev.embargo.broker.Delivery;
import dev.embargo.broker.Subscription;
import dev.embargo.config.Names;
import dev.embargo.config.Source;
import dev.embargo.message.State;
import dev.embargo.message.Texts;
import dev.embargo.parsing.Instruction;
import dev.embargo.store.Database;
import dev.embargo.store.RedeliveryTable;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Reads one queue for as long as one subscription lasts: commit a batch, then acknowledge it. */
final class QueueSession implements AutoCloseable {
  /** What every session needs. */
  @Singleton
  static final class Tools {
    final Database database;
    final Admission admission;
    final DeliveryReader reader;
    final Names names;

    Tools(Database database, Admission admission, DeliveryReader reader, Names names) {
      this.database = database;
      this.admission = admission;
      this.reader = reader;
      this.names = names;
    }
  }

  private static final int LARGEST_BATCH = Subscription.PREFETCH / 2;

  /**
   * A transaction for every message or two takes cores from the release, whose lateness shows it.
   * So after a small batch with nothing due soon, the next gets a moment to form.
   */
  private static final Duration TRICKLE_PAUSE = Duration.ofMillis(10);

  private static final int TRICKLE = 500;
  private static final int TRICKLE_BYTES = 1 << 20;
  private static final int SOON_MILLIS = 250;
  private static final Duration QUIET = Duration.ofMillis(200);

  /** By then the broker has long stored an acknowledgement, if the connection has lasted. */
  private static final Duration SETTLE_AFTER = Duration.ofSeconds(2);

  private final Tools tools;
  private final Subscription subscription;
  private final Source source;
  private final String queue;
  private final boolean detour;
  private @Nullable RedeliveryLog receipts;
  private long settled;
  private long toSettle;
  private long settleAt = System.nanoTime();

  QueueSession(Tools tools, Subscription subscription, Source source, String queue) {
    this.tools = tools;
    this.subscription = subscription;
    this.source = source;
    this.queue = queue;
    this.detour = queue.equals(tools.names.detourOf(source.name()));
  }

  /** Takes in the next batch, and says whether there was one. */
  boolean readBatch() throws InterruptedException {
    List<Delivery> batch = subscription.next(LARGEST_BATCH, QUIET);
    if (!batch.isEmpty()) {
      // Only now is this the active consumer, and its predecessor's receipts complete.
      boolean first = receipts == null;
      RedeliveryLog ours = receipts == null ? new RedeliveryLog(tools.database, queue) : receipts;
      receipts = ours;
      List<Long> committedBefore = first ? ours.inherited() : List.of();
      if (!committedBefore.isEmpty()) {
        addAllRedeliveries(batch);
      }
      boolean urgent = commit(batch, ours, committedBefore);
      subscription.settle(batch);
      if (!urgent && batch.size() < TRICKLE) {
        LockSupport.parkNanos(TRICKLE_PAUSE.toNanos());
      }
    }
    settleReceipts();
    return !batch.isEmpty();
  }

  private void addAllRedeliveries(List<Delivery> batch) throws InterruptedException {
    while (batch.get(batch.size() - 1).redelivered() && batch.size() < Subscription.PREFETCH) {
      if (!batch.addAll(subscription.next(Subscription.PREFETCH, QUIET))) {
        return;
      }
    }
  }

  /** Says whether the batch was one that could not have waited. */
  private boolean commit(List<Delivery> batch, RedeliveryLog ours, List<Long> committedBefore) {
    List<String> markers = new ArrayList<>();
    List<DeliveryReader.Read> reads = new ArrayList<>();
    List<Long> redelivered = new ArrayList<>();
    for (Delivery delivery : batch) {
      if (delivery.exchange().equals(tools.names.control())) {
        markers.add(Texts.storable(new String(delivery.body(), UTF_8), Texts.LONGEST_NAME));
      } else if (detour
          || !delivery.oversized()) { // An oversized one is recorded when it passes the detour.
        DeliveryReader.Read read = tools.reader.read(source, delivery, detour);
        reads.add(read);
        if (delivery.redelivered() && read.instruction().key() != null) {
          redelivered.add(read.digest());
        }
      }
    }
    int toSkip = RedeliveryLog.overlap(committedBefore, redelivered);
    List<Instruction> instructions = new ArrayList<>();
    LongStream.Builder digests = LongStream.builder();
    for (DeliveryReader.Read read : reads) {
      boolean keyed = read.instruction().key() != null;
      if (keyed && toSkip > 0) {
        toSkip--;
        continue;
      }
      instructions.add(read.instruction());
      if (keyed) {
        digests.add(read.digest());
      }
    }
    AtomicBoolean urgent = new AtomicBoolean();
    ours.commit(
        digests.build().toArray(),
        tx -> {
          urgent.set(
              tools.admission.admit(tx, instructions, Admission.Unfit.RECORD).stream()
                  .anyMatch(QueueSession::isDueSoon));
          markers.forEach(token -> RedeliveryTable.recordMarker(tx, token));
          subscription.checkStillOurs(batch);
        });
    return urgent.get()
        || batch.stream().mapToLong(delivery -> delivery.body().length).sum() > TRICKLE_BYTES;
  }

  private static boolean isDueSoon(AdmissionResult receipt) {
    return receipt instanceof AdmissionResult.Stored stored
        && stored.state() == State.SCHEDULED
        && stored.message().window().start() - stored.message().origin().acceptedAt() < SOON_MILLIS;
  }

  private void settleReceipts() {
    if (receipts != null && System.nanoTime() - settleAt > 0) {
      if (toSettle > settled) {
        receipts.settle(toSettle);
      }
      settled = toSettle;
      toSettle = receipts.lastNumber();
      settleAt = System.nanoTime() + SETTLE_AFTER.toNanos();
    }
  }

  @Override
  public void close() {
    subscription.close();
  }
}
