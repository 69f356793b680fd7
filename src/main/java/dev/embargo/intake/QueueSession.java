package dev.embargo.intake;

import dev.embargo.admission.Admission;
import dev.embargo.admission.AdmissionResult;
import dev.embargo.broker.Delivery;
import dev.embargo.broker.Subscription;
import dev.embargo.message.State;
import dev.embargo.parsing.Instruction;
import dev.embargo.store.Database;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Reads one queue for as long as one subscription lasts: commit a batch, then acknowledge it. */
final class QueueSession implements QueueReader.Session {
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

  private final IntakeQueue queue;
  private final Subscription subscription;
  private final DeliveryReader deliveries;
  private final Database database;
  private final Admission admission;
  private final ReadProgress progress;
  private @Nullable RedeliveryLog receipts;
  private long settled;
  private long toSettle;
  private long settleAt = System.nanoTime();

  QueueSession(
      IntakeQueue queue,
      Subscription subscription,
      DeliveryReader deliveries,
      Database database,
      Admission admission,
      ReadProgress progress) {
    this.queue = queue;
    this.subscription = subscription;
    this.deliveries = deliveries;
    this.database = database;
    this.admission = admission;
    this.progress = progress;
  }

  @Override
  public boolean readBatch() throws InterruptedException {
    List<Delivery> batch = subscription.next(LARGEST_BATCH, QUIET);
    boolean more = !batch.isEmpty() && takeIn(batch);
    settleReceipts();
    return more;
  }

  /** Says whether the batch held more than markers. */
  private boolean takeIn(List<Delivery> batch) throws InterruptedException {
    // Only now is this the active consumer, and its predecessor's receipts complete.
    boolean first = receipts == null;
    RedeliveryLog ours = receipts == null ? new RedeliveryLog(database, queue.name()) : receipts;
    receipts = ours;
    List<Long> committedBefore = first ? ours.inherited() : List.of();
    if (!committedBefore.isEmpty()) {
      addAllRedeliveries(batch);
    }

    List<Reading.Instructed> reads = new ArrayList<>();
    List<Long> redelivered = new ArrayList<>();
    Marker latest = Marker.VOID;
    long latestTag = 0;
    for (Delivery delivery : batch) {
      Reading reading = deliveries.read(queue, delivery);
      if (reading instanceof Marker marker && marker.sentAt() > latest.sentAt()) {
        latest = marker;
        latestTag = delivery.tag();
      } else if (reading instanceof Reading.Instructed read) {
        reads.add(read);
        if (delivery.redelivered() && read.instruction().key() != null) {
          redelivered.add(read.digest());
        }
      }
    }
    boolean urgent =
        reads.isEmpty()
            || commit(batch, ours, reads, RedeliveryLog.overlap(committedBefore, redelivered));
    subscription.settle(batch, queue.isDetour() ? 0 : latestTag);
    if (queue.isDetour()) {
      progress.advance(queue.way(), latest.sentAt());
    }
    if (!urgent && batch.size() < TRICKLE) {
      LockSupport.parkNanos(TRICKLE_PAUSE.toNanos());
    }
    return !reads.isEmpty();
  }

  private void addAllRedeliveries(List<Delivery> batch) throws InterruptedException {
    while (batch.get(batch.size() - 1).redelivered() && batch.size() < Subscription.PREFETCH) {
      if (!batch.addAll(subscription.next(Subscription.PREFETCH, QUIET))) {
        return;
      }
    }
  }

  /** Says whether the batch was one that could not have waited. */
  private boolean commit(
      List<Delivery> batch, RedeliveryLog ours, List<Reading.Instructed> reads, int committed) {
    int toSkip = committed;
    List<Instruction> instructions = new ArrayList<>();
    LongStream.Builder digests = LongStream.builder();
    for (Reading.Instructed read : reads) {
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
              admission.admit(tx, instructions, Admission.Unfit.RECORD).stream()
                  .anyMatch(QueueSession::isDueSoon));
          subscription.checkStillOurs(batch);
        });
    return urgent.get()
        || batch.stream().mapToLong(delivery -> delivery.body().length).sum() > TRICKLE_BYTES;
  }

  private static boolean isDueSoon(AdmissionResult result) {
    return result instanceof AdmissionResult.Stored stored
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
