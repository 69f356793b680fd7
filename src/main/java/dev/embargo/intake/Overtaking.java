package dev.embargo.intake;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.embargo.broker.Priorities;
import dev.embargo.lifecycle.MessageLocks;
import dev.embargo.message.Fingerprint;
import dev.embargo.message.Reason;
import dev.embargo.message.Refusal;
import dev.embargo.message.ScheduleKey;
import dev.embargo.parsing.Instruction;
import dev.embargo.store.Tx;
import dev.embargo.store.intake.KeyOrderTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Applies {@link KeyOrder} to a batch that may have waited in its queue. */
final class Overtaking {
  private Overtaking() {}

  /**
   * The batch's instructions, of which those in doubt can no longer win.
   *
   * @param readUpTo none of the batch was in the queue before this time
   */
  static List<Instruction> settle(
      Tx tx,
      IntakeQueue queue,
      Priorities priorities,
      long readUpTo,
      List<Received.Instructed> reads) {
    long[] keys =
        reads.stream()
            .map(read -> read.instruction().key())
            .filter(Objects::nonNull)
            .mapToLong(key -> digest(queue, key))
            .toArray();
    if (keys.length == 0) {
      return reads.stream().map(Received.Instructed::instruction).toList();
    }
    MessageLocks.instructions(tx);
    KeyOrder order = new KeyOrder(KeyOrderTable.since(tx, keys, readUpTo));
    List<Instruction> instructions = new ArrayList<>();
    int keyed = 0;
    for (Received.Instructed read : reads) {
      Instruction instruction = read.instruction();
      boolean latest =
          instruction.key() == null
              || order.admits(
                  keys[keyed++],
                  new KeyOrderTable.Place(
                      priorities.rank(read.priority()),
                      queue.stage() == IntakeQueue.Stage.DETOUR,
                      instruction instanceof Instruction.Cancel,
                      instruction.version() != null));
      instructions.add(latest ? instruction : inDoubt(instruction));
    }
    KeyOrderTable.put(tx, queue.way(), order.changed());
    return List.copyOf(instructions);
  }

  /** A message in doubt is kept for a person. So is the message that a cancel in doubt stops. */
  static Instruction inDoubt(Instruction instruction) {
    if (instruction instanceof Instruction.Schedule message) {
      Refusal refusal =
          Refusal.invalid(
              Reason.OVERTAKEN,
              "key",
              message.addressing().key(),
              "has another instruction that may have overtaken this one in the broker, by its priority or through a TTL");
      return message.rejected(refusal);
    }
    return instruction instanceof Instruction.Cancel cancel ? cancel.inDoubt() : instruction;
  }

  private static long digest(IntakeQueue queue, ScheduleKey key) {
    return Fingerprint.digest(
            queue.way().getBytes(UTF_8), key.tenant().getBytes(UTF_8), key.name().getBytes(UTF_8))
        .getLong();
  }
}
