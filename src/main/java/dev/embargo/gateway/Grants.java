package dev.embargo.gateway;

import io.netty.buffer.ByteBuf;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;

/** The trials that the broker has lately passed on one connection. */
final class Grants {
  /** How long after a trial a withdrawn right or a deleted exchange can go unnoticed. */
  static final Duration KEPT_FOR = Duration.ofSeconds(1);

  private static final int MOST_BYTES = 32 << 10;

  private Set<ByteBuf> trials = Set.of();
  private int bytes;

  boolean has(ByteBuf trial) {
    return trials.contains(trial);
  }

  void add(ByteBuf trial) {
    if (bytes + trial.capacity() <= MOST_BYTES) {
      trials = trials.isEmpty() ? new HashSet<>() : trials;
      bytes += trials.add(trial) ? trial.capacity() : 0;
    }
  }

  boolean isEmpty() {
    return trials.isEmpty();
  }

  void forget() {
    trials = Set.of();
    bytes = 0;
  }
}
