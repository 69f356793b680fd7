package dev.embargo.release;

import dev.embargo.broker.Publisher;
import dev.embargo.loop.Outage;
import dev.embargo.loop.Timeouts;
import dev.embargo.loop.Unavailable;
import dev.embargo.message.Window;
import dev.embargo.store.Tx;
import dev.embargo.store.release.LaneTable;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs the rounds of one lane, with a connection to the broker of its own. */
final class LaneWorker {
  private static final double IDLE_MILLIS = 250;
  private static final double LONGEST_OBSTRUCTED_MILLIS = 50;
  private static final Duration LAST_ANSWERS = Duration.ofSeconds(5);

  final Alarm alarm = new Alarm();

  private final Host host;
  private final int lane;
  private final Outage blocked;
  private final Alarm feederAlarm = new Alarm();
  private final LateAnswers lateAnswers;
  private volatile @Nullable Publisher publisher;
  private volatile @Nullable Sender sender;
  private LaneReader reader;
  private boolean readerIsSound = true;
  private boolean mustRehearse;
  private double wakeAt = Double.NEGATIVE_INFINITY;
  private long probeAt = Window.NEVER;
  private double obstructedMillis;

  LaneWorker(Host host, int lane, Outage blocked) {
    this.blocked = blocked;
    this.host = host;
    this.lane = lane;
    this.lateAnswers = new LateAnswers(host);
    this.reader = new LaneReader(host, lane);
  }

  void start() {
    host.loops().start(host.name() + " " + lane, this::step, this::stop);
    host.loops().start(host.name() + " feeder " + lane, this::feed);
  }

  boolean isConnected() {
    return publisher != null;
  }

  private void step() {
    lateAnswers.record();
    Publisher current = connected();
    if (!current.isAdmitted()) {
      Optional.ofNullable(current.blockedBy())
          .ifPresent(reason -> blocked.begin("the broker blocks publishers: " + reason));
      alarm.sleep(IDLE_MILLIS);
      return;
    }
    blocked.end();
    if (!lateAnswers.areAllIn()) {
      current.watchChannels();
      current.abandonFrozenChannels();
    }
    double untilRound =
        Math.min(wakeAt, (double) alarm.earliest() - RoundPlan.AHEAD_MILLIS) - host.clock().now();
    // Before the clock is first read, the difference is not a number.
    if (untilRound > 0 && !reader.hasGateOpened()) {
      alarm.sleep(Math.min(untilRound, IDLE_MILLIS));
      return;
    }
    wakeAt = Double.NEGATIVE_INFINITY;
    if ((double) probeAt <= host.clock().now()) {
      host.database().change(tx -> RefusingDestinations.letThrough(tx, lane, host.lanes()));
    }
    try {
      Round.Result result = host.database().transaction(tx -> round(tx, current));
      readerIsSound = true;
      lateAnswers.await(result.unconfirmed());
      plan(result);
    } finally {
      sender = null;
      current.endRound();
    }
  }

  private Round.Result round(Tx tx, Publisher current) {
    // A reader has moved on in memory, whatever became of a round that did not commit.
    boolean afterFailure = !readerIsSound || reader.hasSeenFailure();
    if (afterFailure || reader.isStale()) {
      reader = new LaneReader(host, lane);
      mustRehearse |= afterFailure;
    }
    readerIsSound = false;
    alarm.clear();
    LaneTable.Look look = reader.look(tx, new long[0], false);
    if (look.ruleVersion() == null) {
      return new Round.Result(Double.POSITIVE_INFINITY, true, true, Window.NEVER, List.of());
    }
    Round round = new Round(host, tx, reader, alarm, current, look, mustRehearse);
    sender = round.sender;
    Round.Result result = round.run();
    mustRehearse = !round.hasRehearsed();
    return result;
  }

  /** What another transaction has is tried again soon at first, and less often if it lasts. */
  private void plan(Round.Result result) {
    obstructedMillis =
        result.obstructed() ? Math.min(LONGEST_OBSTRUCTED_MILLIS, 1 + 2 * obstructedMillis) : 0;
    double sleep =
        result.obstructed() ? obstructedMillis : (double) Timeouts.LONGEST_SLEEP.toMillis();
    probeAt = result.probeAt();
    double now = host.clock().now();
    // More of a backlog that it cannot have is no reason to take the lane again at once.
    double nextDue =
        result.stoodStill() && result.nextDue() <= now
            ? Double.POSITIVE_INFINITY
            : result.nextDue();
    wakeAt = Math.min(Math.min(nextDue - RoundPlan.AHEAD_MILLIS, (double) probeAt), now + sleep);
  }

  private void feed() {
    feederAlarm.sleep(IDLE_MILLIS);
    Sender current = sender;
    if (current != null && current.feed()) {
      alarm.ring();
    }
  }

  private Publisher connected() {
    Publisher current = publisher;
    if (current == null || !current.isOpen()) {
      disconnect();
      current = host.connect().apply(this::onAnswers);
      publisher = current;
    }
    return current;
  }

  private void onAnswers() {
    Sender current = sender;
    (current != null && current.waitsForRoom() ? feederAlarm : alarm).ring();
  }

  /** Waits for late confirms, so that an orderly stop makes no copies. */
  private void stop() {
    long deadline = System.nanoTime() + LAST_ANSWERS.toNanos();
    while (!lateAnswers.areAllIn() && System.nanoTime() - deadline < 0) {
      alarm.sleep(10);
    }
    disconnect();
    try {
      lateAnswers.record();
    } catch (Unavailable alreadyLogged) {
      // Another replica publishes them again in time.
    }
  }

  private void disconnect() {
    Publisher current = publisher;
    publisher = null;
    if (current != null) {
      current.close();
    }
  }
}
