package dev.embargo.admission;

import dev.embargo.lifecycle.NewMessage;
import dev.embargo.lifecycle.Storing;
import dev.embargo.message.Ending;
import dev.embargo.message.ScheduleKey;
import dev.embargo.store.messages.MessageRow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** What a batch has decided. It holds no connection, so that the decisions can be tested alone. */
final class Changes {
  private final List<ExistingMessage> added = new ArrayList<>();
  final List<Long> replaced = new ArrayList<>();
  final List<Long> setAside = new ArrayList<>();

  /** Delivered messages that have a later one under their key now. */
  final List<Long> corrected = new ArrayList<>();

  final List<Long> repeated = new ArrayList<>();
  final List<Long> retired = new ArrayList<>();
  final List<Storing.Ignored> ignored = new ArrayList<>();
  final Map<String, Set<Long>> cancelledBySender = new HashMap<>();
  final Map<ScheduleKey, Long> newVersions = new HashMap<>();

  ExistingMessage add(NewMessage message) {
    ExistingMessage existing = new ExistingMessage(message);
    added.add(existing);
    return existing;
  }

  List<NewMessage> added() {
    return added.stream().map(message -> Objects.requireNonNull(message.unwritten)).toList();
  }

  void replace(ExistingMessage message) {
    if (!endUnwritten(message, Ending.REPLACED)) {
      replaced.add(message.id);
    }
  }

  void setAside(ExistingMessage message) {
    if (!endUnwritten(message, Ending.CANCEL_IN_DOUBT)) {
      setAside.add(message.id);
    }
  }

  void cancel(ExistingMessage message, String sender) {
    if (!endUnwritten(message, Ending.cancelled(sender, false))) {
      cancel(message.id, sender);
    }
  }

  void cancel(long id, String sender) {
    cancelledBySender.computeIfAbsent(sender, _ -> new HashSet<>()).add(id);
  }

  /** A message of this batch that ends in it never gets a timer. */
  private static boolean endUnwritten(ExistingMessage message, Ending ending) {
    message.state = ending.state();
    NewMessage unwritten = message.unwritten;
    if (unwritten != null) {
      message.unwritten = new NewMessage(unwritten.row(), unwritten.dueAt(), ending);
    }
    return unwritten != null;
  }

  /** From now on the same message again is a new one, and not a repeat of this. */
  void retire(ExistingMessage message) {
    message.keyedDigest = null;
    NewMessage unwritten = message.unwritten;
    if (unwritten == null) {
      retired.add(message.id);
    } else {
      MessageRow row = unwritten.row();
      message.unwritten =
          new NewMessage(
              row.with(MessageRow.Identity.unique(row.content(), true)),
              unwritten.dueAt(),
              unwritten.ending());
    }
  }
}
