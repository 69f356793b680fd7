package dev.embargo.control;

import dev.embargo.config.Sources;
import dev.embargo.lifecycle.BulkAction;
import dev.embargo.lifecycle.LockedMessage;
import dev.embargo.lifecycle.MessageLocks;
import dev.embargo.lifecycle.Moving;
import dev.embargo.message.Caller;
import dev.embargo.message.Refusal;
import dev.embargo.message.State;
import dev.embargo.message.WaysIn;
import dev.embargo.store.ClockReading;
import dev.embargo.store.Tx;
import dev.embargo.store.messages.MessageTable;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** Gives many messages another window or destination, or works out what that would do. */
@Singleton
final class Rescheduling {
  private final Sources sources;
  private final Moving moving;

  Rescheduling(Sources sources, Moving moving) {
    this.sources = sources;
    this.moving = moving;
  }

  BulkReport reschedule(Tx tx, BulkStep step, Placement placement, Caller caller) {
    List<Refusal> refused = new ArrayList<>();
    BulkAction action = placement.shift() == 0 ? null : step.action();
    List<LockedMessage> messages = read(tx, step);
    if (action != null) {
      messages = action.unreached(tx, messages, LockedMessage::id, refused);
    }
    long now = ClockReading.now(tx);
    List<Moving.Change> changes = new ArrayList<>();
    for (LockedMessage message : messages) {
      try {
        Moving.Change change =
            new Moving.Change(message, placement.apply(message.row(), sources, now));
        moving.check(change, now);
        if (!change.changed().equals(message.row())) {
          changes.add(change);
        }
      } catch (Refusal refusal) {
        refused.add(refusal);
      }
    }
    if (!step.dryRun()) {
      moving.reschedule(tx, changes, now, WaysIn.rest(caller), action);
    }
    long[] earlierStarts =
        changes.stream()
            .filter(change -> leavesEarlier(change, now))
            .mapToLong(change -> Objects.requireNonNull(change.changed().startsAt()))
            .toArray();
    return BulkReport.of(step, changes.size(), refused)
        .withEarlier(
            earlierStarts.length,
            Arrays.stream(earlierStarts).filter(start -> start <= now).count());
  }

  /** One that has ended does so once it is retried. A rejected one may state any start to come. */
  private static boolean leavesEarlier(Moving.Change change, long now) {
    Long start = change.changed().startsAt();
    return start != null
        && Objects.requireNonNullElse(change.old().row().startsAt(), now + 1)
            > Math.max(now, start);
  }

  private static List<LockedMessage> read(Tx tx, BulkStep step) {
    if (step.state() != State.SCHEDULED && !step.state().canBeRetried()) {
      throw Refusal.invalid(
          "state",
          step.state().label(),
          "must be scheduled, failed, rejected or expired, since no other message can be edited");
    }
    if (step.dryRun()) {
      return MessageTable.read(tx, step.ids(), false).stream()
          .map(row -> new LockedMessage(row, step.state(), null))
          .toList();
    }
    return step.state() == State.SCHEDULED
        ? MessageLocks.scheduled(tx, step.ids())
        : MessageLocks.all(tx, step.ids(), false).stream()
            .filter(message -> message.state() == step.state())
            .toList();
  }
}
