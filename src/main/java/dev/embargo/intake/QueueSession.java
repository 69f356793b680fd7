package dev.embargo.intake;

import dev.embargo.admission.Admission;
import dev.embargo.admission.AdmissionResult;
import dev.embargo.broker.Delivery;
import dev.embargo.broker.Subscription;
import dev.embargo.intake.IntakeQueue.Stage;
import dev.embargo.loop.Unavailable;
import dev.embargo.message.State;
import dev.embargo.parsing.Instruction;
import dev.embargo.store.Database;
import dev.embargo.store.Tx;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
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
  private final MarkerLoop markers;
  private @Nullable RedeliveryLog receipts;
  private @Nullable PrefetchRoom room;
  private long settled;
  private long toSettle;
  private long settleAt = System.nanoTime();

  QueueSession(
      IntakeQueue queue,
      Subscription subscription,
      DeliveryReader deliveries,
      Database database,
      Admission admission,
      ReadProgress progress,
      MarkerLoop markers) {
    this.queue = queue;
    this.subscription = subscription;
    this.deliveries = deliveries;
    this.database = database;
    this.admission = admission;
    this.progress = progress;
    this.markers = markers;
  }

  @Override
  public boolean readBatch() throws InterruptedException {
    List<Delivery> batch = subscription.next(LARGEST_BATCH, QUIET);
    if (batch.isEmpty()) {
      return false;
    }
    long heardAt = batch.getLast().receivedNanos();
    boolean more = takeIn(batch);
    settleReceipts(heardAt);
    return more;
  }

  /** Says whether the batch held more than markers. */
  private boolean takeIn(List<Delivery> batch) throws InterruptedException {
    // Only now is this the active consumer, and its predecessor's receipts complete.
    boolean first = receipts == null;
    RedeliveryLog ours = receipts == null ? new RedeliveryLog(database, queue.origin()) : receipts;
    receipts = ours;
    List<Long> committedBefore = first ? ours.inherited() : List.of();
    if (!committedBefore.isEmpty()) {
      addAllRedeliveries(batch);
    }

    List<Received.Instructed> reads = new ArrayList<>();
    List<Long> redelivered = new ArrayList<>();
    Marker latest = Marker.VOID;
    long latestTag = 0;
    for (Delivery delivery : batch) {
      Received reading = deliveries.read(queue, delivery);
      if (reading instanceof Marker marker && marker.sentAt() > latest.sentAt()) {
        latest = marker;
        latestTag = delivery.tag();
      } else if (reading instanceof Received.Instructed read) {
        reads.add(read);
        if (delivery.redelivered() && read.instruction().key() != null) {
          redelivered.add(read.digest());
        }
      }
    }
    boolean waited = mayHaveWaited(batch);
    boolean urgent =
        reads.isEmpty()
            || commit(
                batch,
                ours,
                skip(RedeliveryLog.overlap(committedBefore, redelivered), reads),
                waited);
    subscription.settle(batch, queue.stage() == Stage.OWN ? latestTag : 0);
    Objects.requireNonNull(room).settled(batch.getLast().tag(), now());
    if (queue.stage() == Stage.DETOUR) {
      progress.advance(queue.way(), latest.sentAt());
    }
    if (!urgent && batch.size() < TRICKLE) {
      LockSupport.parkNanos(TRICKLE_PAUSE.toNanos());
    }
    return !reads.isEmpty();
  }

  private void addAllRedeliveries(List<Delivery> batch) throws InterruptedException {
    while (batch.getLast().redelivered() && batch.size() < Subscription.PREFETCH) {
      if (!batch.addAll(subscription.next(Subscription.PREFETCH, QUIET))) {
        return;
      }
    }
  }

  private boolean mayHaveWaited(List<Delivery> batch) {
    if (room == null) {
      room = new PrefetchRoom(Subscription.PREFETCH, now());
      // Until a marker from after this moment is back, all that arrives may be an old backlog.
      markers.sendNow();
    }
    return room.mayHaveWaited(batch.getLast().tag(), progress.readUpTo(queue.way()))
        || queue.stage() != Stage.OWN
        || batch.stream().anyMatch(Delivery::redelivered);
  }

  private long now() {
    return progress.now().orElseThrow(() -> new Unavailable("waiting for PostgreSQL"));
  }

  /** Leaves out the first so many keyed instructions. */
  private static List<Received.Instructed> skip(int keyed, List<Received.Instructed> reads) {
    List<Received.Instructed> rest = new ArrayList<>();
    int skipped = 0;
    for (Received.Instructed read : reads) {
      if (skipped < keyed && read.instruction().key() != null) {
        skipped++;
      } else {
        rest.add(read);
      }
    }
    return rest;
  }

  private List<Instruction> inOrder(Tx tx, List<Received.Instructed> reads, boolean waited) {
    Stream<Instruction> instructions = reads.stream().map(Received.Instructed::instruction);
    if (queue.stage() == Stage.RESCUE) {
      // These come minutes after newer ones, of which nothing is known any more.
      return instructions
          .map(one -> one.key() == null || one.version() != null ? one : Overtaking.inDoubt(one))
          .toList();
    }
    return waited
        ? Overtaking.settle(
            tx, queue, subscription.priorities(), progress.readUpTo(queue.way()), reads)
        : instructions.toList();
  }

  /** Says whether the batch was one that could not have waited. */
  private boolean commit(
      List<Delivery> batch, RedeliveryLog ours, List<Received.Instructed> reads, boolean waited) {
    AtomicBoolean urgent = new AtomicBoolean();
    ours.commit(
        reads.stream()
            .filter(read -> read.instruction().key() != null)
            .mapToLong(Received.Instructed::digest)
            .toArray(),
        tx -> {
          urgent.set(
              admission.admit(tx, inOrder(tx, reads, waited), Admission.Unfit.RECORD).stream()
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

  /** Only a delivery shows that the connection has lasted: a silent one looks open for seconds. */
  private void settleReceipts(long heardAt) {
    if (receipts != null && heardAt - settleAt > 0) {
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
