package dev.embargo.release;

import dev.embargo.broker.Publisher;
import dev.embargo.config.Settings;
import dev.embargo.intake.IntakeCatchUp;
import dev.embargo.lifecycle.ClosingEvents;
import dev.embargo.loop.ByteBudget;
import dev.embargo.store.ClockReading;
import dev.embargo.store.ClosingEventTable;
import dev.embargo.store.Database;
import dev.embargo.store.LaneTable;
import dev.embargo.store.Rule;
import dev.embargo.store.RuleTable;
import dev.embargo.store.TimerRow;
import dev.embargo.store.Tx;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;

/**
 * One turn of one lane, in one transaction: claim, publish, wait for the confirms, commit. A crash
 * rolls it back, so there is no lease to wait out.
 */
@Singleton
final class Round {
  /** What the parts of a round share. */
  @Singleton
  static final class Tools {
    final ClosingEvents closingEvents;
    final BackOff backOff;
    final boolean impersonate;
    final ExecutorService feeders = Executors.newCachedThreadPool(Tools::feeder);
    final ByteBudget largeBodies = new ByteBudget(17L << 20);

    Tools(ClosingEvents closingEvents, BackOff backOff, Settings settings) {
      this.closingEvents = closingEvents;
      this.backOff = backOff;
      this.impersonate = settings.impersonate();
    }

    private static Thread feeder(Runnable task) {
      Thread thread = new Thread(task, "release feeder");
      thread.setDaemon(true);
      return thread;
    }
  }

  /** Also the most copies that one fault can cause in one lane. */
  private static final int LARGEST_ROUND = 5_000;

  private final Tools tools;
  private final Database database;
  private final Lanes lanes;
  private final StoreClock storeClock;
  private final IntakeCatchUp backlog;

  Round(Tools tools, Database database, Lanes lanes, StoreClock storeClock, IntakeCatchUp backlog) {
    this.tools = tools;
    this.database = database;
    this.lanes = lanes;
    this.storeClock = storeClock;
    this.backlog = backlog;
  }

  /** Releases what is due, and returns when the lane should have its next round. */
  double run(Lane lane, Publisher publisher) {
    AtomicBoolean begun = new AtomicBoolean();
    try {
      return database.transaction(
          tx -> {
            // The tracks have moved on in memory, whatever became of a try that did not commit.
            if (begun.getAndSet(true)) {
              lane.forget();
            }
            return release(tx, lane, publisher);
          });
    } catch (RuntimeException | Error failure) {
      lane.forget();
      publisher.awaitVerdicts();
      throw failure;
    }
  }

  private double release(Tx tx, Lane lane, Publisher publisher) {
    lane.noteFailures(database.failures());
    LaneTable.Look look = lane.look(tx);
    ClockReading clock = look.clock();
    storeClock.learn(clock);
    if (!look.locked()) {
      return clock.millis() + (double) lane.busyWaitMillis();
    }
    Rules rules = readRules(tx, lane);
    if (lane.isClosed() || rules.isPaused()) {
      return Double.POSITIVE_INFINITY;
    }
    int allowance = rules.allowance(tx, clock.millis(), LARGEST_ROUND);
    if (allowance == 0) {
      return Math.max(clock.millis() + 2, rules.pay(tx, clock.millis(), 0));
    }

    List<TimerRow> due = lane.claim(tx, clock.whole(), allowance, !backlog.isRead());
    lane.checkItCanRecord(tx, due);
    List<ClosingEventTable.Link> superseded =
        tools.closingEvents.lockSuperseded(
            tx, due.stream().filter(TimerRow::keyed).mapToLong(TimerRow::id).toArray());
    Dispatch dispatch = new Dispatch(tools, tx, publisher, rules, clock);
    Settlement settlement = new Settlement(tools, tx, rules);
    boolean allOut =
        dispatch.publish(withoutOvertakenClosingEvents(due, superseded), settlement::recordEarly);
    Encore encore = new Encore(tx, lane, lanes, storeClock, dispatch, clock.whole());
    if (allOut && lane.isCaughtUp() && !rules.isLimited() && Encore.arePlain(due)) {
      encore.play(allowance - due.size());
    }

    publisher.awaitVerdicts();
    boolean moreIsDue =
        lane.advance(
            encore.claimedUntil(), settlement.finish(dispatch, superseded), !rules.isLimited());
    return Math.max(
        rules.pay(tx, clock.millis(), dispatch.sent.size()),
        moreIsDue ? clock.millis() : (double) encore.nextDue());
  }

  private Rules readRules(Tx tx, Lane lane) {
    List<Rule> all = RuleTable.all(tx);
    all.stream().filter(Rule::holding).forEach(rule -> lanes.include(rule.lane()));
    Rules rules = new Rules(all, lane.number());
    lane.setClosed(lane.number() >= database.lanes() && !rules.ownsLane());
    return rules;
  }

  /**
   * A take-down behind its correction sits this round out, and goes only if the correction does
   * not.
   */
  private static List<TimerRow> withoutOvertakenClosingEvents(
      List<TimerRow> due, List<ClosingEventTable.Link> superseded) {
    if (superseded.isEmpty()) {
      return due;
    }
    Map<Long, List<ClosingEventTable.Link>> bySuccessor =
        superseded.stream().collect(Collectors.groupingBy(ClosingEventTable.Link::messageId));
    Set<Long> overtaken = new HashSet<>();
    List<TimerRow> kept = new ArrayList<>();
    for (TimerRow timer : due) {
      bySuccessor
          .getOrDefault(timer.id(), List.of())
          .forEach(link -> overtaken.add(link.closingEventId()));
      if (!overtaken.contains(timer.id())) {
        kept.add(timer);
      }
    }
    return kept;
  }
}
