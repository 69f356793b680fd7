package dev.embargo.control;

import dev.embargo.lifecycle.Cancelling;
import dev.embargo.lifecycle.MessageLocks;
import dev.embargo.message.Caller;
import dev.embargo.message.QueueKeys;
import dev.embargo.message.State;
import dev.embargo.message.WaysIn;
import dev.embargo.message.Window;
import dev.embargo.store.ClockReading;
import dev.embargo.store.Database;
import dev.embargo.store.Tx;
import dev.embargo.store.lookup.Search;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Acts on everything that matches a filter, in short transactions. Running an action again changes
 * nothing twice.
 */
@Singleton
public final class BulkActions {
  private static final int STEP = 1_000;

  /** A retry holds the lock that keyed intake needs, and may read each message's body. */
  private static final int REOPENING_STEP = 100;

  private final Database database;
  private final BulkWalk walk;
  private final Cancelling cancelling;
  private final Retries retries;
  private final Rescheduling rescheduling;
  private final EarlyReleases releases;
  private final Replays replays;

  BulkActions(
      Database database,
      BulkWalk walk,
      Cancelling cancelling,
      Retries retries,
      Rescheduling rescheduling,
      EarlyReleases releases,
      Replays replays) {
    this.database = database;
    this.walk = walk;
    this.cancelling = cancelling;
    this.retries = retries;
    this.rescheduling = rescheduling;
    this.releases = releases;
    this.replays = replays;
  }

  public BulkReport cancel(BulkSelection selection, Caller caller) {
    return walk.run(
        selection,
        caller,
        new BulkWalk.Plan(
            "cancel",
            List.of(State.SCHEDULED),
            inAnyOrder(STEP),
            counted((tx, step) ->
                BulkReport.counts(
                    step.ids().length, cancelling.cancel(tx, step.ids(), WaysIn.rest(caller))))));
  }

  public BulkReport restore(BulkSelection selection, Caller caller) {
    return walk.run(
        selection,
        caller,
        new BulkWalk.Plan(
            "restore",
            List.of(State.CANCELLED),
            inAnyOrder(REOPENING_STEP),
            counted((tx, step) ->
                BulkReport.of(
                    step, retries.restore(tx, MessageLocks.all(tx, step.ids(), false), caller)))));
  }

  public BulkReport retry(BulkSelection selection, Caller caller) {
    return walk.run(
        selection,
        caller,
        new BulkWalk.Plan(
            "retry",
            List.of(State.FAILED, State.REJECTED),
            inAnyOrder(REOPENING_STEP),
            counted((tx, step) ->
                BulkReport.of(
                    step, retries.retry(tx, MessageLocks.all(tx, step.ids(), false), caller)))));
  }

  /** Makes scheduled messages due now, in the order of their starts. */
  public BulkReport release(BulkSelection selection, Caller caller) {
    return walk.run(
        selection,
        caller,
        new BulkWalk.Plan(
            "release",
            List.of(State.SCHEDULED),
            (tx, filter, from, began) -> Search.findSoonestFirst(tx, filter, from, STEP),
            counted((tx, step) -> BulkReport.of(step, releases.release(tx, step.ids(), caller)))));
  }

  public BulkReport reschedule(BulkSelection selection, Placement placement, Caller caller) {
    placement
        .window()
        .resolve(database.statements(ClockReading::now), new Window(Long.MIN_VALUE, Window.NEVER));
    return walk.run(
        selection,
        caller,
        new BulkWalk.Plan(
            "shift " + placement.shift(),
            List.of(State.SCHEDULED),
            inAnyOrder(STEP),
            step ->
                database.transaction(tx -> rescheduling.reschedule(tx, step, placement, caller))));
  }

  /** Leaves out what is delivered after it has begun, its own replays among that. */
  public BulkReport replay(
      BulkSelection selection, boolean newMessageId, @Nullable String queue, Caller caller) {
    return walk.run(
        selection,
        caller,
        new BulkWalk.Plan(
            queue == null ? "replay" : "replay to " + QueueKeys.checkedName(queue),
            List.of(State.DELIVERED),
            (tx, filter, from, began) -> Search.findFirstEnded(tx, filter, from, STEP, began + 1),
            step -> replays.replay(step, newMessageId, queue, caller)));
  }

  private static BulkWalk.Finder inAnyOrder(int step) {
    return (tx, filter, from, began) -> Search.find(tx, filter, from, step);
  }

  /** An action of one transaction a step, whose dry run only counts. */
  private Function<BulkStep, BulkReport> counted(BiFunction<Tx, BulkStep, BulkReport> action) {
    return step ->
        step.dryRun() || step.ids().length == 0
            ? BulkReport.counts(step.ids().length, 0)
            : database.transaction(tx -> action.apply(tx, step));
  }
}
