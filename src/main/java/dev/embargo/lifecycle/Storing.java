package dev.embargo.lifecycle;

import dev.embargo.message.Ending;
import dev.embargo.store.Database;
import dev.embargo.store.Tx;
import dev.embargo.store.messages.HistoryTable;
import dev.embargo.store.messages.MessageTable;
import dev.embargo.store.messages.OutcomeTable;
import dev.embargo.store.messages.TimerTable;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;

/** Brings messages into the store and, where they never came to anything, takes them out again. */
@Singleton
public final class Storing {
  private final Database database;

  Storing(Database database) {
    this.database = database;
  }

  /** Writes each message with its timer or its outcome. */
  public void store(Tx tx, List<NewMessage> messages, long now) {
    List<TimerTable.NewTimer> timers = new ArrayList<>();
    List<OutcomeTable.NewOutcome> outcomes = new ArrayList<>();
    for (NewMessage message : messages) {
      Ending ending = message.ending();
      if (ending == null) {
        timers.add(new TimerTable.NewTimer(message.row(), message.dueAt()));
      } else {
        outcomes.add(new OutcomeTable.NewOutcome(message.row(), ending));
      }
    }
    MessageTable.insert(tx, messages.stream().map(NewMessage::row).toList());
    TimerTable.insert(tx, timers, database.lanes());
    OutcomeTable.insert(tx, outcomes, now);
  }

  /** Removes locked messages without a trace. */
  public static void remove(Tx tx, long[] ids) {
    MessageTable.remove(tx, ids);
  }

  /** Tells a message's history of an instruction that lost to it. */
  public static void noteIgnored(Tx tx, List<Ignored> instructions) {
    HistoryTable.add(
        tx,
        instructions.stream()
            .map(one -> new HistoryTable.Entry(one.winnerId(), "ignored", one.by(), one.why()))
            .toList());
  }

  /** An instruction under a key that changed nothing. */
  public record Ignored(long winnerId, String by, String why) {}
}
