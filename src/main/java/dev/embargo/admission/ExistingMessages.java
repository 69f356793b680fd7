package dev.embargo.admission;

import dev.embargo.message.Fingerprint;
import dev.embargo.message.ScheduleKey;
import dev.embargo.message.State;
import dev.embargo.parsing.Instruction;
import dev.embargo.store.ClosingEventTable;
import dev.embargo.store.EarlierMessages;
import dev.embargo.store.EarlierMessages.Earlier;
import dev.embargo.store.Ids;
import dev.embargo.store.Locks;
import dev.embargo.store.TimerRow;
import dev.embargo.store.TimerTable;
import dev.embargo.store.Tx;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * What the store holds that bears on a batch. Keys stay as read until the commit, under a lock. A
 * duplicate that another replica commits meanwhile hits the unique index, and the batch runs again.
 *
 * @param versions the highest version that each key has seen
 * @param takeDowns the closing events under each key that the batch cancels
 * @param rejected what has been rejected under those keys since their latest message
 */
record ExistingMessages(
    Map<Fingerprint, ExistingMessage> byFingerprint,
    Map<ScheduleKey, ExistingMessage> byKey,
    Map<ScheduleKey, Long> versions,
    Map<ScheduleKey, List<ClosingEventTable.Link>> closingEvents,
    Map<ScheduleKey, List<Long>> rejected) {
  static ExistingMessages read(Tx tx, List<Instruction> instructions) {
    Set<ScheduleKey> keys = new HashSet<>();
    Set<ScheduleKey> versioned = new HashSet<>();
    Set<ScheduleKey> cancelled = new HashSet<>();
    LongStream.Builder fingerprints = LongStream.builder();
    for (Instruction instruction : instructions) {
      ScheduleKey key = instruction.key();
      if (key != null) {
        keys.add(key);
        if (instruction.version() != null) {
          versioned.add(key);
        }
        if (instruction instanceof Instruction.Cancel) {
          cancelled.add(key);
        }
      } else if (instruction instanceof Instruction.Schedule schedule
          && schedule.fingerprint() != null) {
        fingerprints.add(schedule.fingerprint().high());
      }
    }
    ExistingMessages existing =
        new ExistingMessages(
            new HashMap<>(), new HashMap<>(), new HashMap<>(), new HashMap<>(), new HashMap<>());
    if (!keys.isEmpty()) {
      Locks.instructions(tx);
      existing.versions.putAll(EarlierMessages.versions(tx, versioned));
      existing.readKeys(tx, keys);
      existing.closingEvents.putAll(ClosingEventTable.waitingUnder(tx, cancelled));
      existing.rejected.putAll(
          EarlierMessages.rejectedAfter(
              tx, cancelled.stream().collect(Collectors.toMap(key -> key, existing::latestId))));
    }
    for (Earlier earlier : EarlierMessages.withFingerprints(tx, fingerprints.build().toArray())) {
      existing.byFingerprint.put(earlier.fingerprint(), ExistingMessage.of(earlier));
    }
    return existing;
  }

  private long latestId(ScheduleKey key) {
    ExistingMessage latest = byKey.get(key);
    return latest == null ? 0 : latest.id;
  }

  private void readKeys(Tx tx, Collection<ScheduleKey> keys) {
    Map<Long, ScheduleKey> scheduled = new HashMap<>();
    for (Earlier latest : EarlierMessages.latestUnder(tx, keys)) {
      ScheduleKey key = Objects.requireNonNull(latest.key());
      byKey.put(key, ExistingMessage.of(latest));
      if (latest.version() != null) {
        versions.merge(key, latest.version(), Math::max);
      }
      if (latest.state() == State.SCHEDULED) {
        scheduled.put(latest.id(), key);
      }
    }
    for (TimerRow timer : TimerTable.lock(tx, Ids.of(scheduled.keySet()))) {
      ExistingMessage known = Objects.requireNonNull(byKey.get(scheduled.remove(timer.id())));
      known.dueAt = timer.dueAt();
      known.wasDue = timer.wasDue();
    }
    // The rest ended while we waited for their locks, so read how.
    if (!scheduled.isEmpty()) {
      EarlierMessages.latestUnder(tx, scheduled.values())
          .forEach(
              ended -> byKey.put(Objects.requireNonNull(ended.key()), ExistingMessage.of(ended)));
    }
  }
}
