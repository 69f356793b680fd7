package dev.embargo.admission;

import dev.embargo.lifecycle.MessageLocks;
import dev.embargo.message.Fingerprint;
import dev.embargo.message.ScheduleKey;
import dev.embargo.message.State;
import dev.embargo.message.VirtualHost;
import dev.embargo.parsing.Instruction;
import dev.embargo.store.Ids;
import dev.embargo.store.Tx;
import dev.embargo.store.messages.ClosingEventTable;
import dev.embargo.store.messages.EarlierMessages;
import dev.embargo.store.messages.EarlierMessages.Earlier;
import dev.embargo.store.messages.KeyVersionTable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What the store holds that bears on a batch. Keys stay as read until the commit, under a lock. A
 * duplicate that another replica commits meanwhile hits the unique index, and the batch runs again.
 */
final class ExistingMessages {
  /** What makes two messages without a key the same. */
  record Likeness(VirtualHost vhost, @Nullable Fingerprint fingerprint) {}

  final Map<Likeness, ExistingMessage> byFingerprint = new HashMap<>();
  private final Map<ScheduleKey, KeyState> byKey = new HashMap<>();

  KeyState under(ScheduleKey key) {
    return byKey.computeIfAbsent(key, _ -> new KeyState());
  }

  /** Leaves out the rejected message {@code readmitted}, which is not its own predecessor. */
  static ExistingMessages read(Tx tx, List<Instruction> instructions, long readmitted) {
    Set<ScheduleKey> keys = new HashSet<>();
    Set<ScheduleKey> versioned = new HashSet<>();
    Set<ScheduleKey> withoutStart = new HashSet<>();
    List<Fingerprint> fingerprints = new ArrayList<>();
    for (Instruction instruction : instructions) {
      ScheduleKey key = instruction.key();
      if (key != null) {
        keys.add(key);
        if (instruction.version() != null) {
          versioned.add(key);
        }
        if (!(instruction instanceof Instruction.Schedule message
            && message.window().statesStart())) {
          withoutStart.add(key);
        }
      } else if (instruction instanceof Instruction.Reject reject) {
        Optional.ofNullable(reject.keyThroughGateway()).ifPresent(keys::add);
      } else if (instruction instanceof Instruction.Schedule schedule
          && schedule.fingerprint() != null) {
        fingerprints.add(schedule.fingerprint());
      }
    }

    ExistingMessages existing = new ExistingMessages();
    if (!keys.isEmpty()) {
      MessageLocks.instructions(tx);
      KeyVersionTable.of(tx, versioned).forEach((key, version) -> existing.under(key).see(version));
      List<ScheduleKey> used = existing.readLatest(tx, keys);
      ClosingEventTable.waitingUnder(tx, used)
          .forEach(event -> existing.under(event.key()).closingEvents.add(event));
      EarlierMessages.rejectedAfter(
              tx, withoutStart.stream().collect(Collectors.toMap(key -> key, existing::latestId)))
          .stream()
          .filter(rejected -> rejected.id() != readmitted)
          .forEach(rejected -> existing.under(rejected.key()).add(rejected));
    }
    for (Earlier earlier : EarlierMessages.withFingerprints(tx, fingerprints)) {
      existing.byFingerprint.put(
          new Likeness(earlier.vhost(), earlier.fingerprint()), new ExistingMessage(earlier));
    }
    return existing;
  }

  private long latestId(ScheduleKey key) {
    ExistingMessage latest = under(key).latest;
    return latest == null ? 0 : latest.id;
  }

  /** Returns the keys that have a message. */
  private List<ScheduleKey> readLatest(Tx tx, Collection<ScheduleKey> keys) {
    List<Earlier> latest = EarlierMessages.latestUnder(tx, keys);
    latest.forEach(this::setLatest);
    List<Earlier> scheduled =
        latest.stream().filter(one -> one.state() == State.SCHEDULED).toList();
    if (!scheduled.isEmpty()) {
      MessageLocks.timers(tx, Ids.of(scheduled, Earlier::id));
      // Whoever had them locked may have moved or ended them.
      EarlierMessages.latestUnder(tx, keysOf(scheduled)).forEach(this::setLatest);
    }
    return keysOf(latest);
  }

  private void setLatest(Earlier message) {
    KeyState key = under(Objects.requireNonNull(message.key()));
    key.latest = new ExistingMessage(message);
    key.see(message.version());
  }

  private static List<ScheduleKey> keysOf(List<Earlier> messages) {
    return messages.stream().map(message -> Objects.requireNonNull(message.key())).toList();
  }
}
