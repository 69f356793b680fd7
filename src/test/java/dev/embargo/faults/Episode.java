package dev.embargo.faults;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * One injection of a fault.
 *
 * @param resumedAfter how long until messages flowed again; empty if no traffic was sent
 */
record Episode(Mishap mishap, long began, Optional<Duration> resumedAfter) {
  @Override
  public String toString() {
    return mishap.name() + " at " + Instant.ofEpochMilli(began);
  }
}
