package dev.embargo.control;

import dev.embargo.lifecycle.Changed;
import dev.embargo.lifecycle.LockedMessage;
import dev.embargo.lifecycle.MessageLocks;
import dev.embargo.lifecycle.Moving;
import dev.embargo.message.Caller;
import dev.embargo.message.Refusal;
import dev.embargo.message.WaysIn;
import dev.embargo.store.ClockReading;
import dev.embargo.store.Database;
import dev.embargo.store.Tx;
import dev.embargo.store.messages.MessageTable;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Objects;

/** Lifts the embargo of scheduled messages, or cuts short their wait for the next attempt. */
@Singleton
public final class EarlyReleases {
  private final Database database;
  private final Moving moving;

  EarlyReleases(Database database, Moving moving) {
    this.database = database;
    this.moving = moving;
  }

  public void byId(long id, Caller caller) {
    database.change(tx -> {
      MessageTable.read(tx, id, false, caller);
      List<LockedMessage> scheduled = MessageLocks.scheduled(tx, new long[] {id});
      if (scheduled.isEmpty()) {
        throw Refusal.of(
            Refusal.Kind.CONFLICT,
            "Only a scheduled message can be released; a failed, rejected or expired one can be retried");
      }
      moving.release(tx, scheduled, ClockReading.now(tx), WaysIn.rest(caller)).orThrow();
    });
  }

  /** Leaves alone those that are due already, so that doing it twice changes nothing twice. */
  Changed release(Tx tx, long[] ids, Caller caller) {
    List<LockedMessage> scheduled = MessageLocks.scheduled(tx, ids);
    long now = ClockReading.now(tx);
    List<LockedMessage> waiting =
        scheduled.stream()
            .filter(message -> Objects.requireNonNull(message.timer()).dueAt() > now)
            .toList();
    return moving.release(tx, waiting, now, WaysIn.rest(caller));
  }
}
