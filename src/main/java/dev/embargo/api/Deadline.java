package dev.embargo.api;

import java.time.Duration;

/** A deadline for a transfer, which starts again each time that enough bytes have moved. */
final class Deadline {
  private final long bytes;
  private final long nanos;
  private long bytesAtStart;
  private long startedAt;

  Deadline(long bytes, Duration time, long now) {
    this.bytes = bytes;
    this.nanos = time.toNanos();
    this.startedAt = now;
  }

  void restart(long moved, long now) {
    bytesAtStart = moved;
    startedAt = now;
  }

  /** Takes all the bytes that have moved so far. */
  boolean hasPassed(long moved, long now) {
    if (moved - bytesAtStart >= bytes) {
      restart(moved, now);
    }
    return now - startedAt >= nanos;
  }
}
