package dev.embargo.release;

import dev.embargo.broker.Opening;
import dev.embargo.broker.Publisher;
import dev.embargo.loop.ByteBudget;
import dev.embargo.loop.Timeouts;
import dev.embargo.message.Destination;
import dev.embargo.message.Window;
import dev.embargo.release.SendQueue.Offer;
import dev.embargo.store.ClockReading;
import dev.embargo.store.messages.TimerRow;
import dev.embargo.store.release.Claim;
import dev.embargo.store.release.ClaimTable;
import dev.embargo.store.release.Outgoing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;

/**
 * Publishes one round's claims as the broker makes room for them. The round's thread adds them and
 * collects the results; the feeder's thread publishes while that one waits for the database.
 */
final class Sender {
  /** A claim with its message. */
  record Item(Claim claim, Outgoing message, boolean needsNoQueue) {}

  private static final Duration WAIT_FOR_MEMORY = Duration.ofMillis(250);

  /** Opening channels takes time, and nothing can be put at the front of the queue meanwhile. */
  private static final Duration LONGEST_RUN = Duration.ofMillis(5);

  /** Enough to keep the broker busy while the round claims more. */
  private static final int ENOUGH_QUEUED = 400;

  private final Publisher publisher;
  private final BackOff backOff;
  private final ByteBudget largeBodies;
  private final boolean impersonate;
  private final SendQueue<Item> queue = new SendQueue<>(item -> item.claim().destination());
  private final List<Published> unconfirmed = new ArrayList<>();
  private final List<Claim> reserved = new CopyOnWriteArrayList<>();
  private final Set<Destination> crowdedOut = new HashSet<>();
  private List<Handled> handled = new ArrayList<>();
  private volatile ClockReading clock;
  private long queuedBytes;
  private double slowestAnswer;
  private boolean stopped;
  private volatile boolean waitsForRoom;
  private volatile long closesAt = Window.NEVER;

  Sender(Publisher publisher, Host host, ClockReading clock) {
    this.publisher = publisher;
    this.backOff = host.backOff();
    this.largeBodies = host.largeBodies();
    this.impersonate = host.impersonate();
    this.clock = clock;
  }

  void goBy(ClockReading newest) {
    clock = newest;
  }

  /** For the round's thread. From this time on nothing is published, and the round is to end. */
  void stopAt(long closing) {
    closesAt = Math.min(closesAt, closing);
  }

  private boolean mayHaveClosed(long nanos) {
    return clock.latestAt(nanos) >= (double) closesAt;
  }

  /** Reserves memory for a large message until it is published, and says whether there was any. */
  boolean reserve(Claim claim) {
    return largeBodies.take(claim.timer().size(), WAIT_FOR_MEMORY) && reserved.add(claim);
  }

  /** Queues items, if {@code first} before the backlog, and publishes what there is room for. */
  synchronized void send(List<Item> items, boolean first) {
    items.forEach(item -> queuedBytes += item.claim().timer().size());
    if (first) {
      queue.addFirst(items);
    } else {
      queue.addLast(items);
    }
    feed();
  }

  /** Publishes what there is room for, and says whether more should be claimed. */
  synchronized boolean feed() {
    if (!stopped && queue.size() + unconfirmed.size() > 0) {
      publisher.watchChannels();
    }
    if (queue.size() > 0) {
      waitsForRoom = true;
      try {
        long until = System.nanoTime() + LONGEST_RUN.toNanos();
        queue.offerEach(item -> System.nanoTime() - until < 0 ? offer(item) : Offer.STOPPED);
      } finally {
        waitsForRoom = queue.size() > 0;
        publisher.flush();
      }
    }
    return wantsMore();
  }

  /** For the connection's reading thread, so it takes no lock. */
  boolean waitsForRoom() {
    return waitsForRoom;
  }

  synchronized boolean wantsMore() {
    return queue.size() < ENOUGH_QUEUED && queuedBytes < ClaimTable.MOST_BYTES;
  }

  /** What goes ahead of a backlog needs room beyond it, but not without end. */
  synchronized boolean hasRoomInFront() {
    return queuedBytes < 4L * ClaimTable.MOST_BYTES;
  }

  private Offer offer(Item item) {
    Claim claim = item.claim();
    if (crowdedOut.contains(claim.destination())) {
      return drop(item, Fate.Plain.DEFERRED);
    }
    String queueName = item.message().queue();
    TimerRow timer = claim.timer();
    Opening opening =
        queueName == null
            ? publisher.open(claim.destination(), timer.size(), timer.suspect())
            : publisher.openTo(
                queueName, claim.destination().routingKey(), timer.size(), timer.suspect());
    if (opening instanceof Opening.Ready ready) {
      return publish(item, ready);
    }
    if (opening == Opening.None.REFUSING) {
      return drop(item, Fate.Plain.PARKED);
    }
    if (opening == Opening.None.CROWDED) {
      crowdedOut.add(claim.destination());
      return drop(item, Fate.Plain.DEFERRED);
    }
    return opening == Opening.None.STALLED ? Offer.PASSED_OVER : Offer.STOPPED;
  }

  private Offer publish(Item item, Opening.Ready ready) {
    Claim claim = item.claim();
    long end = claim.timer().endsAt();
    ClockReading clock = this.clock;
    long nanos = System.nanoTime();
    if (nanos - clock.askedNanos() > Timeouts.LAST_PUBLISH.toNanos() || mayHaveClosed(nanos)) {
      return Offer.STOPPED;
    }
    // No message expires before its end, and no publish begins at or after it.
    if (clock.earliestAt(nanos) >= (double) end) {
      return drop(item, Fate.CLOSED);
    }
    long millisLeft = end == Window.NEVER ? end : (long) ((double) end - clock.latestAt(nanos));
    if (millisLeft <= 0) {
      return Offer.PASSED_OVER;
    }
    byte[] envelope;
    try {
      envelope = OutgoingEnvelope.envelope(item.message(), end, millisLeft, impersonate).encode();
    } catch (RuntimeException damaged) {
      return drop(item, Fate.UNDECODABLE);
    }
    unconfirmed.add(
        new Published(
            claim,
            ready.publish(claim.id(), envelope, item.message().body()),
            clock.latestAt(nanos) - (double) claim.timer().dueAt(),
            item.needsNoQueue() && item.message().queue() == null));
    return taken(item);
  }

  private Offer drop(Item item, Fate fate) {
    handled.add(new Handled(item.claim(), fate));
    return taken(item);
  }

  private Offer taken(Item item) {
    queuedBytes -= item.claim().timer().size();
    if (reserved.remove(item.claim())) {
      largeBodies.giveBack(item.claim().timer().size());
    }
    return Offer.TAKEN;
  }

  /** The claims whose fates have become known since the last call. */
  synchronized List<Handled> collect() {
    List<Published> all = List.copyOf(unconfirmed);
    unconfirmed.clear();
    for (Published one : all) {
      if (one.isAnswered()) {
        slowestAnswer = Math.max(slowestAnswer, one.attempt().waitedMillis());
        handled.add(one.handled(backOff));
      } else {
        unconfirmed.add(one);
      }
    }
    List<Handled> collected = handled;
    handled = new ArrayList<>();
    return collected;
  }

  /** As of the last {@link #collect}, but for what has been published or dropped since. */
  synchronized RoundPlan.Progress progress(
      double age, int room, double untilDue, RoundPlan.Urgency urgency) {
    return new RoundPlan.Progress(
        age,
        room,
        queue.size(),
        unconfirmed.size(),
        unconfirmed.isEmpty() ? 0 : unconfirmed.getFirst().attempt().waitedMillis(),
        slowestAnswer,
        untilDue,
        publisher.isHalted() || mayHaveClosed(System.nanoTime()) ? RoundPlan.Urgency.NOW : urgency);
  }

  /** The numbers of the destinations that have claims waiting. */
  synchronized Set<Integer> queuedDestinations() {
    return queue.stream()
        .map(item -> item.claim().timer().destination())
        .collect(Collectors.toSet());
  }

  /** Publishes nothing more; what is queued keeps its turn. */
  synchronized void stop() {
    queue.offerEach(item -> drop(item, Fate.Plain.KEPT));
    stopped = true;
    waitsForRoom = false;
    reserved.forEach(claim -> largeBodies.giveBack(claim.timer().size()));
    reserved.clear();
  }

  /**
   * After {@link #stop}, waits until every publish is answered or overdue, and returns the overdue.
   * The broker has read those, so the fault lies with a queue.
   */
  List<Published> awaitAnswers(Alarm alarm) {
    awaitAnswers(alarm, 0);
    if (!isAnswered()) {
      long asked = System.nanoTime();
      publisher.ping();
      // If it was the broker that stood still, its queues need time as well.
      awaitAnswers(alarm, (System.nanoTime() - asked) / 1e6);
      publisher.abandonFrozenChannels();
      while (!publisher.isOpen() && !isAnswered()) {
        alarm.sleep(1);
      }
    }
    synchronized (this) {
      List<Published> overdue = unanswered();
      unconfirmed.removeAll(Set.copyOf(overdue));
      return overdue;
    }
  }

  private void awaitAnswers(Alarm alarm, double atLeastMillis) {
    long began = System.nanoTime();
    for (List<Published> open = unanswered(); !open.isEmpty(); open = unanswered()) {
      double left =
          Math.max(
              patience() - open.getLast().attempt().waitedMillis(),
              Math.min(atLeastMillis, RoundPlan.patience(atLeastMillis))
                  - (System.nanoTime() - began) / 1e6);
      if (left <= 0) {
        return;
      }
      alarm.sleep(Math.min(left, 2));
    }
  }

  private synchronized double patience() {
    return RoundPlan.patience(slowestAnswer);
  }

  private boolean isAnswered() {
    return unanswered().isEmpty();
  }

  private synchronized List<Published> unanswered() {
    return unconfirmed.stream().filter(one -> !one.isAnswered()).toList();
  }
}
