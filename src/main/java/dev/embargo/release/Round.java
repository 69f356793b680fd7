package dev.embargo.release;

import dev.embargo.broker.Publisher;
import dev.embargo.release.RoundPlan.Move;
import dev.embargo.release.RoundPlan.Urgency;
import dev.embargo.store.Ids;
import dev.embargo.store.Tx;
import dev.embargo.store.messages.TimerTable;
import dev.embargo.store.release.Claim;
import dev.embargo.store.release.ClaimTable.Found;
import dev.embargo.store.release.LaneTable;
import dev.embargo.store.release.Outgoing;
import dev.embargo.store.release.RuleTable;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One transaction that holds a lane's lock: it claims timers as they fall due, has them published,
 * and records their fates. A crash rolls it back, so there is no lease to wait out.
 */
final class Round {
  /**
   * What a round leaves for its worker.
   *
   * @param nextDue when the lane next has something new to claim
   * @param obstructed whether something was due that this round could not have
   * @param stoodStill whether that was all it found
   * @param probeAt when one of the lane's refusing destinations is next to be looked at
   */
  record Result(
      double nextDue,
      boolean obstructed,
      boolean stoodStill,
      long probeAt,
      List<Published> unconfirmed) {}

  /**
   * What falls due during a step of a backlog waits for it. So steps are large only while messages
   * are being delivered, which costs far less than to move their timers.
   */
  private static final int LARGE_STEP = 400;

  private static final int SMALL_STEP = 120;
  private static final int CLAIM_AHEAD = 200;

  /** A stream is recorded in steps that fit in its gaps. */
  private static final int RECORDED_IN_STREAM = 16;

  private static final double LOOK_EVERY_MILLIS = 10;
  private static final double SET_ASIDE_MILLIS = 20;
  private static final double LONGEST_NAP_MILLIS = 5;

  final Sender sender;

  private final Host host;
  private final Tx tx;
  private final LaneReader reader;
  private final Alarm alarm;
  private final Rates rates;
  private final Triage triage;
  private final OutcomeRecorder recorder;
  private final int size;
  private final long began = System.nanoTime();

  /** Linked, since every statement walks it, and an emptied hash table is slow to walk. */
  private final Set<Long> inHand = new LinkedHashSet<>();

  private final List<Claim> kept = new ArrayList<>();
  private LaneTable.Look look;
  private LaneTable.Waiter waiter = LaneTable.Waiter.NONE;
  private double waitersSeenAt;
  private boolean mustRehearse;
  private int claimed;
  private int stepSize = SMALL_STEP;

  /**
   * Takes the look that got the lock. With {@code rehearse} it finds out whether it can record
   * before it publishes: a full database would let every round publish the same messages.
   */
  Round(
      Host host,
      Tx tx,
      LaneReader reader,
      Alarm alarm,
      Publisher publisher,
      LaneTable.Look look,
      boolean rehearse) {
    this.host = host;
    this.tx = tx;
    this.reader = reader;
    this.alarm = alarm;
    this.look = look;
    this.mustRehearse = rehearse;
    this.size = reader.isHashed() ? RoundPlan.MOST_IN_HASHED_LANE : RoundPlan.MOST_IN_OTHER_LANE;
    this.sender = new Sender(publisher, host, look.clock());
    this.rates =
        new Rates(reader.rules(), reader.servesRules() ? RuleTable.paidUntil(tx) : Map.of());
    this.triage = new Triage(reader.rules());
    this.recorder = new OutcomeRecorder(host, tx);
  }

  boolean hasRehearsed() {
    return !mustRehearse;
  }

  Result run() {
    try {
      for (Move move = nextMove(); move != Move.END; move = nextMove()) {
        step(move);
      }
    } finally {
      sender.stop();
    }
    return finish();
  }

  private Move nextMove() {
    sender.collect().forEach(recorder::add);
    return RoundPlan.next(sender.progress(age(), size - claimed, untilDue(), urgency()));
  }

  private Urgency urgency() {
    if (waiter == LaneTable.Waiter.FOR_THE_RULES) {
      return Urgency.NOW;
    }
    boolean newRoundNeeded =
        triage.hasSetAnyAside()
            || recorder.destinations.hasNews()
            || (double) look.probeAt() <= now();
    return waiter != LaneTable.Waiter.NONE
            || host.loops().isStopping()
            || (newRoundNeeded && age() > SET_ASIDE_MILLIS)
        ? Urgency.SOON
        : Urgency.NONE;
  }

  private void step(Move move) {
    boolean due = move != Move.WAIT && untilDue() <= 0;
    boolean wantsOldest = move == Move.CLAIM && sender.wantsMore();
    boolean claiming = due && wantsOldest;
    if (claiming) {
      int most = Math.min(stepSize, size - RoundPlan.KEPT_FOR_OTHERS - claimed);
      admit(reader.claim(tx, rates, now(), most, Ids.of(inHand)), false);
    }
    if (claiming || isTimeToLook()) {
      look();
      if (due && (!claiming || reader.isBehind()) && sender.hasRoomInFront()) {
        int most = Math.min(CLAIM_AHEAD, (size - claimed) / 2);
        admit(reader.claimAhead(tx, sender::queuedDestinations, most, Ids.of(inHand)), true);
      }
    }
    if (recorder.unwritten() >= (reader.isBehind() ? stepSize * 2 / 3 : RECORDED_IN_STREAM)) {
      record();
    } else if (!claiming) {
      alarm.sleep(Math.min(wantsOldest ? untilDue() : LONGEST_NAP_MILLIS, LONGEST_NAP_MILLIS));
      sender.feed();
    }
  }

  /** A regular look gives way to a claim that is about to be made. */
  private boolean isTimeToLook() {
    double untilDue = untilDue();
    return (double) alarm.earliest() <= host.clock().now() + LOOK_EVERY_MILLIS
        || (now() - look.clock().millis() >= LOOK_EVERY_MILLIS
            && (untilDue <= 0 || untilDue > LONGEST_NAP_MILLIS));
  }

  private void look() {
    boolean forWaiters = age() - waitersSeenAt >= LOOK_EVERY_MILLIS;
    alarm.clear();
    look = reader.look(tx, Ids.of(inHand), forWaiters);
    sender.goBy(look.clock());
    if (forWaiters) {
      waiter = look.waiter();
      waitersSeenAt = age();
    }
  }

  /** Gives new claims their fates, or queues them to be published. */
  private void admit(List<Found> found, boolean first) {
    claimed += found.size();
    rehearse(found);
    recorder.closingEvents.lockSuperseded(found.stream().map(Found::claim).toList());
    List<Sender.Item> items = new ArrayList<>();
    for (Found one : found) {
      Claim claim = one.claim();
      Fate fate = triage.decide(claim, recorder.closingEvents.mustWait(claim, inHand), now());
      if (fate == null && one.message() == null && !sender.reserve(claim)) {
        fate = triage.decide(claim, true, now());
      }
      Outgoing message = fate == null ? message(one) : null;
      inHand.add(claim.id());
      if (message == null) {
        recorder.add(new Handled(claim, fate == null ? Fate.UNDECODABLE : fate));
      } else {
        rates.pay(claim.lane(), now());
        sender.stopAt(rates.closesAt(claim.lane(), now()));
        recorder.closingEvents.willPublish(one);
        items.add(
            new Sender.Item(claim, message, reader.rules().acceptsUnroutable(claim.destination())));
      }
    }
    recorder.closingEvents.writeAhead((long) now());
    sender.send(items, first);
  }

  private @Nullable Outgoing message(Found found) {
    return found.message() != null
        ? found.message()
        : Outgoing.read(tx, new long[] {found.claim().id()}).stream().findFirst().orElse(null);
  }

  private void rehearse(List<Found> found) {
    if (mustRehearse) {
      long[] ids =
          found.stream().map(Found::claim).filter(Claim::locked).mapToLong(Claim::id).toArray();
      if (ids.length > 0) {
        TimerTable.rehearseDelivery(tx, ids);
        mustRehearse = false;
      }
    }
  }

  private void record() {
    List<Handled> written = recorder.write();
    long delivered = written.stream().filter(one -> one.fate() == Fate.Plain.DELIVERED).count();
    stepSize = 2 * delivered > written.size() ? LARGE_STEP : SMALL_STEP;
    for (Handled handled : written) {
      Claim claim = handled.claim();
      if (handled.fate() == Fate.Plain.KEPT || handled.fate() == Fate.Plain.SUSPECTED) {
        kept.add(claim);
        continue;
      }
      inHand.remove(claim.id());
      if (handled.fate() instanceof Fate.Divert divert) {
        reader.rewind(divert.lane(), claim);
      }
    }
  }

  private Result finish() {
    List<Published> unconfirmed = sender.awaitAnswers(alarm);
    sender.collect().forEach(recorder::add);
    unconfirmed.forEach(
        one -> recorder.add(new Handled(one.claim(), Fate.Plain.UNCONFIRMED, one.attempt(), 0)));
    record();
    RuleTable.pay(tx, rates.paid());
    recorder.finish();
    double nextDue = host.clock().now() + untilDue();
    kept.forEach(claim -> reader.rewind(claim.lane(), claim));
    return new Result(
        nextDue,
        !kept.isEmpty(),
        !kept.isEmpty() && kept.size() == claimed,
        look.probeAt(),
        unconfirmed);
  }

  private double untilDue() {
    return reader.untilDue(rates, now());
  }

  /** A time that has certainly come. */
  private double now() {
    return look.clock().earliestAt(System.nanoTime());
  }

  private double age() {
    return (System.nanoTime() - began) / 1e6;
  }
}
